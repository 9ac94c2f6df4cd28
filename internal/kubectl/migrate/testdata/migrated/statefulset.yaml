# Controller and node in one pod. Two ports have the same name, and a Service uses it.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: all-in-one}
spec:
  serviceName: all-in-one
  selector: {matchLabels: {app: all-in-one}}
  template:
    metadata: {labels: {app: all-in-one}}
    spec:
      containers:
      - name: plugin
        image: registry.example/local:v1
        livenessProbe: {httpGet: {path: /healthz/driver, port: 9898}}
      - name: node-driver-registrar
        image: registry.example/registrar:v1
        args: [--csi-address=/csi/csi.sock, --kubelet-registration-path=/var/lib/kubelet/plugins/local/csi.sock, '--http-endpoint=:9898']
        ports: [{name: healthz, containerPort: 9898, protocol: TCP}]
        livenessProbe: {httpGet: {path: /healthz, port: 9898}}
        readinessProbe:
          httpGet:
            path: /readyz
            port: 9898
          timeoutSeconds: 5
          periodSeconds: 5
      - name: csi-attacher
        image: registry.example/csi-attacher:v4.10.0
        args: [--v=5, --csi-address=/csi/csi.sock]
---
apiVersion: v1
kind: Service
metadata: {name: all-in-one}
spec:
  selector: {app: all-in-one}
  ports:
  - {name: driver, port: 80, targetPort: healthz}
  - name: registration
    port: 9809
    targetPort: 9898
---
# StatefulSet all-in-one:
#   node-driver-registrar: set the image to registry.example/registrar:v1
#   node-driver-registrar: removed --health-port=9809
#   node-driver-registrar: set --http-endpoint=:9898
#   plugin: pointed the livenessProbe at /healthz/driver on port 9898
#   node-driver-registrar: pointed the livenessProbe at /healthz on port 9898
#   Service all-in-one: changed the target port 9809 to 9898
#   plugin: removed the port 9898
#   node-driver-registrar: removed the port 9809
#   node-driver-registrar: declared the port 9898 with the name "healthz"
#   removed the container liveness-probe
#   node-driver-registrar: set the readinessProbe to /readyz on port 9898
# warning: StatefulSet all-in-one: Service all-in-one leads to port 9898, where the driver's health moves from /healthz to /healthz/driver; update its clients
