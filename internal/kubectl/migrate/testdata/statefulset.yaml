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
        ports:
        - containerPort: 9898
          name: healthz
          protocol: TCP
        livenessProbe: {httpGet: {path: /healthz, port: healthz}}
      - name: node-driver-registrar
        image: registry.example/csi-node-driver-registrar:v2.17.0
        args: [--csi-address=/csi/csi.sock, --kubelet-registration-path=/var/lib/kubelet/plugins/local/csi.sock, --health-port=9809]
        ports: [{containerPort: 9809, name: healthz}]
        livenessProbe: {httpGet: {path: /healthz, port: healthz}}
      - name: liveness-probe
        image: registry.example/livenessprobe:v2.19.0
        args: [--csi-address=/csi/csi.sock, --health-port=$(HEALTH_PORT)]
        env: [{name: HEALTH_PORT, value: "9898"}]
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
