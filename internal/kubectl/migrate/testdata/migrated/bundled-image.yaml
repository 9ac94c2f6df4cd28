# Both sidecars come from the driver's own image, which has a shell. Their flags are in command.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: bundled}
spec:
  selector: {matchLabels: {app: bundled}}
  template:
    metadata: {labels: {app: bundled}}
    spec:
      containers:
        - name: node
          image: registry.example/lvm-with-sidecars:v1
          command: [/lvm-node, --csi-socket=/run/lvm/csi.sock]
          startupProbe:
            httpGet:
              path: /healthz/driver
              port: 9808
          livenessProbe:
            exec:
              command: [sh, -c, "curl -f http://localhost:9808/healthz/driver || exit 1"]
        - name: csi-registrar
          image: registry.example/registrar:v1
          command:
            - /registrar
            - -csi-address
            - /run/lvm/csi.sock
            - -kubelet-registration-path
            - /var/lib/kubelet/plugins/lvm/csi.sock
            - -http-endpoint
            - :9808
            - -v=5
          livenessProbe:
            periodSeconds: 60
            httpGet:
              path: /healthz
              port: 9808
            timeoutSeconds: 5
          ports:
            - name: registrar
              containerPort: 9808
          readinessProbe:
            httpGet:
              path: /readyz
              port: 9808
            timeoutSeconds: 5
            periodSeconds: 5
---
# DaemonSet bundled:
#   csi-registrar: set the image to registry.example/registrar:v1
#   csi-registrar: replaced the command /usr/bin/node-driver-registrar with /registrar
#   csi-registrar: removed the preStop hook "/bin/sh -c rm -rf /registration/lvm-reg.sock /run/lvm/csi.sock\n"
#   csi-registrar: removed --v=2
#   csi-registrar: removed --logtostderr=true
#   csi-registrar: set --http-endpoint=:9808
#   node: pointed the startupProbe at /healthz/driver on port 9808
#   node: pointed the command of the livenessProbe at /healthz/driver
#   csi-registrar: declared the port 9808 with the name "registrar"
#   removed the container health
#   csi-registrar: set the livenessProbe to /healthz on port 9808
#   csi-registrar: set the readinessProbe to /readyz on port 9808
