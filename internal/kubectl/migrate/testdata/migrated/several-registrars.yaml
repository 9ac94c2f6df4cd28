# Two registrars, and no livenessprobe: the driver serves /healthz itself, and the container
# that is named for liveness is another program.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: several}
spec:
  selector: {matchLabels: {app: several}}
  template:
    metadata: {labels: {app: several}}
    spec:
      hostNetwork: true
      containers:
        - name: plugin
          image: registry.example/cloud:v1
          ports: [{name: healthz, containerPort: 9808}]
          livenessProbe: {httpGet: {path: /healthz, port: healthz}}
        - name: disk-registrar
          image: registry.example/registrar:v1
          args: [--csi-address=/csi/disk/csi.sock, --kubelet-registration-path=/var/lib/kubelet/csi-plugins/disk.example.com/csi.sock, --track-volume-limit=false, --probe-timeout=2m]
          livenessProbe:
            exec:
              command: [/registrar, check, live]
            timeoutSeconds: 5
          readinessProbe:
            exec:
              command: [/registrar, check, ready]
            timeoutSeconds: 5
            periodSeconds: 5
        - name: nas-registrar
          image: registry.example/registrar:v1
          args: [--csi-address=/csi/nas/csi.sock, --kubelet-registration-path=/var/lib/kubelet/csi-plugins/nas.example.com/csi.sock, --probe-timeout=2m]
          livenessProbe:
            exec:
              command: [/registrar, check, live]
            timeoutSeconds: 5
          readinessProbe:
            exec:
              command: [/registrar, check, ready]
            timeoutSeconds: 5
            periodSeconds: 5
        - name: liveness-prometheus
          image: registry.example/cloud:v1
          args: [--type=liveness, --endpoint=unix:///csi/disk/csi.sock, --metricsport=8680, --timeout=3s]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec: {nodeAllocatableUpdatePeriodSeconds: 60}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: nas.example.com}
spec: {}
---
# DaemonSet several:
#   disk-registrar: set the image to registry.example/registrar:v1
#   disk-registrar: set --track-volume-limit=false
#   disk-registrar: set the livenessProbe to run /registrar check live
#   disk-registrar: set --probe-timeout=2m
#   disk-registrar: set the readinessProbe to run /registrar check ready
#   nas-registrar: set the image to registry.example/registrar:v1
#   nas-registrar: set the livenessProbe to run /registrar check live
#   nas-registrar: set --probe-timeout=2m
#   nas-registrar: set the readinessProbe to run /registrar check ready
