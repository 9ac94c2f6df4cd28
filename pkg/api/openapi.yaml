openapi: 3.0.3
info:
  title: registrar
  version: v1
  description: >-
    The TCP port serves only GET and HEAD. Routes tagged "control" exist only on the
    control socket. Later releases may add fields, states, reasons and problem codes.
paths:
  /healthz:
    get:
      summary: The same as /livez
      parameters: [{$ref: "#/components/parameters/Verbose"}]
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "500": {$ref: "#/components/responses/Probe"}
  /livez:
    get:
      summary: Fails only if restarting this container would help
      parameters: [{$ref: "#/components/parameters/Verbose"}]
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "500": {$ref: "#/components/responses/Probe"}
  /readyz:
    get:
      summary: Passes while the driver is registered and ready
      parameters: [{$ref: "#/components/parameters/Verbose"}, {$ref: "#/components/parameters/Probe"}]
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "503": {$ref: "#/components/responses/Probe"}
  /healthz/driver:
    get:
      summary: Probes the driver, as livenessprobe's /healthz does
      parameters: [{$ref: "#/components/parameters/Verbose"}]
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        "500": {$ref: "#/components/responses/Probe"}
  /metrics:
    get:
      summary: Prometheus metrics
      parameters: [{$ref: "#/components/parameters/Probe"}]
      responses:
        "200": {$ref: "#/components/responses/Text"}
  /:
    get:
      summary: The status page
      responses:
        "200": {description: The page, content: {text/html: {}}}
        "403": {$ref: "#/components/responses/Failure"}
  /api/v1/openapi.yaml:
    get:
      summary: This document
      responses:
        "200": {description: The document, content: {application/yaml: {}}}
        "403": {$ref: "#/components/responses/Failure"}
  /api/v1/registrations:
    get:
      summary: The registration, as a list of one
      parameters: [{$ref: "#/components/parameters/Probe"}]
      responses:
        "200":
          description: The current snapshot
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Registration"}}
        "403": {$ref: "#/components/responses/Failure"}
  /api/v1/events:
    get:
      summary: The history, with at most 100 entries, oldest first
      responses:
        "200":
          description: The events
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Event"}}
        "403": {$ref: "#/components/responses/Failure"}
  /api/v1/plugins:
    get:
      tags: [control]
      summary: Every plugin socket in the registry directory
      responses:
        "200":
          description: The sockets, by path
          content:
            application/json:
              schema:
                type: object
                required: [items, problems]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Plugin"}}
                  problems: {$ref: "#/components/schemas/Problems"}
        "500": {$ref: "#/components/responses/Failure"}
  /api/v1/reregister:
    post:
      tags: [control]
      summary: Registers again, and waits for the kubelet's result
      description: 409 means that the kubelet rejected the plugin, or that it cannot be tried now. 504 means no result within 150 s.
      responses:
        "200":
          description: The kubelet accepted the plugin
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Registration"}
        "409": {$ref: "#/components/responses/Failure"}
        "504": {$ref: "#/components/responses/Failure"}
  /api/v1/doctor:
    post:
      tags: [control]
      summary: Runs every check
      responses:
        "200":
          description: The report, also when checks fail
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DoctorReport"}
  /debug/flags/v:
    put:
      tags: [control]
      summary: Sets the log's verbosity
      requestBody:
        required: true
        content:
          text/plain:
            schema: {type: string, example: "4"}
      responses:
        "200":
          description: The new level
          content:
            application/json:
              schema:
                type: object
                required: [v]
                properties:
                  v: {type: integer}
        "400": {$ref: "#/components/responses/Failure"}
components:
  parameters:
    Verbose:
      name: verbose
      in: query
      description: Names the driver in the first line, and lists the checks even if all pass
      allowEmptyValue: true
      schema: {type: string}
    Probe:
      name: probe
      in: query
      description: A value of false stops the sidecar from probing the driver to refresh an old result
      schema: {type: boolean, default: true}
  responses:
    Probe:
      description: ok, or what failed
      headers:
        Registrar-Driver:
          description: The driver's name, or unknown-driver until it has given one
          required: true
          schema: {type: string}
      content:
        text/plain:
          schema: {type: string}
    Text:
      description: Plain text
      content:
        text/plain:
          schema: {type: string}
    Failure:
      description: An error. Unknown routes and methods get one too, with 404 and 405.
      content:
        application/json:
          schema:
            type: object
            required: [code, error]
            properties:
              code: {type: integer, description: The HTTP status}
              error: {type: string}
  schemas:
    Registration:
      type: object
      required: [name, type, state, since, registered, ready, readySince, live, registryDir, socket, endpoint, supportedVersions, attempts, kubelet, driver, problems]
      properties:
        name: {type: string, description: Empty until the driver gives one}
        type: {type: string, enum: [CSIPlugin, DRAPlugin, DevicePlugin]}
        state: {type: string, enum: [WaitingForDriver, WaitingForKubelet, Registering, Registered, Rejected, Standby, Stopping]}
        since: {type: string, format: date-time, description: When the state last changed. A retry with the same result is not a change.}
        registered: {type: boolean, description: "The kubelet accepted the plugin, from this sidecar or from the owner of the socket"}
        ready: {type: boolean, description: What /readyz says}
        readySince: {type: string, format: date-time, description: "When a change of ready was last noticed, or else when this sidecar started"}
        live: {type: boolean, description: What /livez says}
        stopping:
          type: object
          description: Present while the sidecar waits for its driver after SIGTERM
          required: [since, until]
          properties:
            since: {type: string, format: date-time, description: When the signal came}
            until: {type: string, format: date-time, description: When the sidecar stops at the latest}
        pod: {type: string, description: "This sidecar's pod, if known: NAMESPACE/NAME, or the name alone"}
        nodeName: {type: string, description: "This sidecar's node, if known"}
        ownerPod: {type: string, description: "In Standby, the pod of the sidecar that owns the socket, if it tells"}
        registryDir: {type: string}
        socket: {type: string, description: "The registration socket, once the name is known"}
        endpoint: {type: string, description: The advertised path}
        supportedVersions: {type: array, items: {type: string}}
        attempts: {type: integer, description: The number of results that the kubelet has sent since this sidecar started}
        kubelet:
          type: object
          properties:
            lastContact: {type: string, format: date-time}
            calledPod: {type: string, description: "Set if that call went to the sidecar of another pod, and that sidecar told its name"}
            lastError: {type: string, description: "The latest rejection, verbatim. One of over 4 KiB is cut, and says so. An acceptance clears it."}
            withdrawn: {type: boolean, description: "True while the registration socket is kept away, because the kubelet would reject the plugin again"}
            nextAttempt: {type: string, format: date-time, description: "About when the kubelet will retry a rejection. While withdrawn, when the socket comes back at the latest."}
        driver:
          type: object
          required: [reachable, ready]
          properties:
            address: {type: string}
            reachable: {type: boolean}
            ready: {type: boolean}
            vendorVersion: {type: string}
            nodeID: {type: string}
            maxVolumes: {type: integer}
            topology: {type: object, additionalProperties: {type: string}}
        startupTaints:
          type: array
          description: One entry for each key in --startup-taint
          items:
            type: object
            required: [key, state]
            properties:
              key: {type: string}
              state: {type: string, enum: [Unknown, Present, Absent], description: Unknown while the Node cannot be read}
        problems: {$ref: "#/components/schemas/Problems"}
    Problems:
      type: array
      items:
        type: object
        required: [code, since, message, fix]
        properties:
          code: {type: string, description: See docs/troubleshooting.md}
          since: {type: string, format: date-time}
          message: {type: string}
          fix: {type: string}
          command: {type: string, description: The shell command that the fix refers to}
          area: {type: string, enum: [driver, registry, endpoint, plugins, port, cluster, taint, registration], description: Absent for a code that a library user defined}
          severity: {type: string, enum: [error, warning], description: Absent for a code that a library user defined}
    Event:
      type: object
      description: Repeats during one outage share an entry, so an entry can change. Its time and reason never change.
      required: [time, reason, message]
      properties:
        time: {type: string, format: date-time, description: When it first happened}
        reason: {type: string, enum: [StateChanged, Published, Withdrawn, Inherited, GaveBack, Linked, Removed, ProblemFound, ProblemChanged, ProblemCleared]}
        message: {type: string}
        code: {type: string, description: Set if the entry is about a problem}
        lastTime: {type: string, format: date-time, description: "When it last happened. For a problem that has ended, it is the end."}
        count: {type: integer, minimum: 1, description: "How often it happened. For a rejection, it counts the kubelet's attempts with this sidecar."}
        ongoing: {type: boolean, description: True while the problem lasts with this message}
    Plugin:
      type: object
      required: [socket, state, type, name, endpoint, supportedVersions, error]
      properties:
        socket: {type: string}
        state: {type: string, enum: [live, dead, hung, foreign, denied], description: foreign is not a registration service}
        type: {type: string}
        name: {type: string}
        endpoint: {type: string}
        supportedVersions: {type: array, items: {type: string}}
        error: {type: string}
    DoctorReport:
      type: object
      required: [ok, checks]
      properties:
        ok: {type: boolean, description: True if no check failed. A warning is not a failure.}
        kubeletError: {type: string}
        checks:
          type: array
          items:
            type: object
            required: [name, result, detail, problems]
            properties:
              name: {type: string}
              result: {type: string, enum: [pass, warn, fail, skip]}
              detail: {type: string}
              problems: {$ref: "#/components/schemas/Problems"}
