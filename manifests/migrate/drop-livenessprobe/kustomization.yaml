# Deprecated: generate patches instead, with kubectl registrar migrate -o kustomize (docs/migration.md).
#
# The sidecar takes over livenessprobe's job and its port. Use it after swap-image.
# Copy this directory, and edit the lines that have a capitalized comment.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: &workload
      group: apps
      name: csi-node # Your workload
    patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: any
      spec:
        template:
          spec:
            containers:
              - name: liveness-probe # Your livenessprobe's container

              - name: node-driver-registrar # Your registrar's container
                ports:
                  - name: registrar # Another name on loopback, where Prometheus would scrape it in vain
                    containerPort: &port 9808 # The port of livenessprobe
                    protocol: TCP
                livenessProbe:
                  exec: null
                  httpGet:
                    path: /healthz
                    port: *port
                    host: &host null # Or localhost, if the listen address below is a loopback one
                  timeoutSeconds: 5
                readinessProbe: # makes a rollout wait on each node until the kubelet has accepted the driver
                  httpGet: {path: /readyz, port: *port, host: *host}
                  periodSeconds: 5
                  timeoutSeconds: 5

              - name: csi-driver # Your driver's container
                # Delete the probes that the driver does not have. Keep all that it has:
                # one left on /healthz would pass with the driver dead.
                startupProbe: {httpGet: {path: /healthz/driver, port: *port}}
                readinessProbe: {httpGet: {path: /healthz/driver, port: *port}}
                livenessProbe: {httpGet: {path: /healthz/driver, port: *port}}

  # The patch above has put the three containers first, in its order. Of two equal flags the last one wins.
  - target: *workload
    patch: |
      - op: remove # fails if livenessprobe has another name, since it would keep the port
        path: /spec/template/spec/containers/0/image
      - op: remove
        path: /spec/template/spec/containers/0
      - op: move # the driver comes first, as the default for kubectl logs
        from: /spec/template/spec/containers/1
        path: /spec/template/spec/containers/0
      - op: test
        path: /spec/template/spec/containers/1/livenessProbe/httpGet/path
        value: /healthz
      - op: add
        path: /spec/template/spec/containers/1/args/-
        value: --http-endpoint=:9808 # The listen address of livenessprobe
      - op: add
        path: /spec/template/spec/containers/1/args/-
        value: --probe-timeout=3s # The --probe-timeout of livenessprobe, if it has one
      - op: add # Delete this unless the registrar has a --health-port, which it cancels
        path: /spec/template/spec/containers/1/args/-
        value: --health-port=0

# The driver's declaration of the port must go: a hostNetwork pod may declare a port only once.
# Kustomize deletes a port only if the protocol matches too, so the protocol is set first.
# This also fails if the workload has another name.
replacements:
  - source:
      group: apps
      name: csi-node # Your workload
      fieldPath: spec.template.spec.containers.1.ports.[containerPort=9808].protocol # The port of livenessprobe
    targets:
      - select: *workload
        fieldPaths:
          - spec.template.spec.containers.0.ports.[containerPort=9808].protocol # The port of livenessprobe
        options: {create: true}
transformers:
  - |
    apiVersion: builtin
    kind: PatchTransformer
    metadata:
      name: delete-port
    target:
      group: apps
      name: csi-node # Your workload
    patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: any
      spec:
        template:
          spec:
            containers:
              - name: csi-driver # Your driver's container
                ports:
                  - containerPort: 9808 # The port of livenessprobe
                    protocol: TCP
                    $patch: delete
