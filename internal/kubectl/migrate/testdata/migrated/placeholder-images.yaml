# The images are set later. livenessprobe declares its own port and probes itself, and the
# driver's probe names a port that only another container declares.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: placeholders}
spec:
  selector: {matchLabels: {app: placeholders}}
  template:
    metadata: {labels: {app: placeholders}}
    spec:
      containers:
        - name: plugin
          image: TO_BE_SET
          livenessProbe: {httpGet: {path: /healthz, port: health}}
        - name: driver-registrar
          image: registry.example/registrar:v1
          args: [--csi-address=$(ADDRESS), --kubelet-registration-path=$(REGISTRATION_PATH), '--http-endpoint=$(POD_IP):9808']
          env: [{name: ADDRESS, value: /csi/csi.sock}, {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
          envFrom: [{configMapRef: {name: settings}}]
          ports:
            - name: registrar
              containerPort: 9808
          livenessProbe:
            httpGet:
              path: /healthz
              port: 9808
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: 9808
            timeoutSeconds: 5
            periodSeconds: 5
---
# DaemonSet placeholders:
#   driver-registrar: set the image to registry.example/registrar:v1
#   driver-registrar: added the variable POD_IP
#   driver-registrar: set --http-endpoint=$(POD_IP):9808
#   csi-liveness-probe: removed the port 9808
#   driver-registrar: declared the port 9808 with the name "registrar"
#   removed the container csi-liveness-probe
#   driver-registrar: set the livenessProbe to /healthz on port 9808
#   driver-registrar: set the readinessProbe to /readyz on port 9808
# warning: DaemonSet placeholders: the livenessProbe of plugin uses the port "health", which that container does not declare; the kubelet cannot run it, and it stays as it is
# warning: DaemonSet placeholders: found no probe that uses csi-liveness-probe; a script or client that calls port 9808 must use /healthz/driver in place of /healthz
