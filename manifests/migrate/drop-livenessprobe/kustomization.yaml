# Step 2: the sidecar takes over livenessprobe's job and its port.
# Copy this directory, and edit the lines that have a capitalised comment.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: &daemonset
      kind: DaemonSet
      name: csi-node # Your DaemonSet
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
                ports: # moves to the sidecar: a hostNetwork pod may declare a port only once
                  - containerPort: &port 9808 # The port of livenessprobe
                    $patch: delete
                # Delete the probes that the driver does not have. Keep all that it has:
                # one left on /healthz would pass with the driver dead.
                startupProbe: {httpGet: {path: /healthz/driver, port: *port}}
                readinessProbe: {httpGet: {path: /healthz/driver, port: *port}}
                livenessProbe: {httpGet: {path: /healthz/driver, port: *port}}

              - name: node-driver-registrar # Your registrar's container
                ports:
                  - name: registrar # Another name on loopback, where Prometheus would scrape it in vain
                    containerPort: *port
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

              - name: liveness-probe # Your livenessprobe's container
                $patch: delete

  # Flags can only be appended by position. Of two equal flags the last one wins.
  - target: *daemonset
    patch: |
      - op: test # that the patch above has left the registrar second in the list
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
