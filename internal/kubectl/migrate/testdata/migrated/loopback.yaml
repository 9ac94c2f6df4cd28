# livenessprobe comes first, listens on loopback, and its port is not declared. Both sidecars use
# the default socket.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: loopback}
spec:
  selector: {matchLabels: {app: loopback}}
  template:
    metadata: {labels: {app: loopback}}
    spec:
      hostNetwork: true
      containers:
        - name: registrar
          image: registry.example/registrar:v1
          args:
            - --kubelet-registration-path=/var/lib/kubelet/plugins/files/socket
            - --http-endpoint=localhost:29653
          livenessProbe:
            initialDelaySeconds: 3
            httpGet:
              host: localhost
              path: /healthz
              port: 29653
            timeoutSeconds: 5
          ports:
            - name: healthz
              containerPort: 29653
          readinessProbe:
            httpGet:
              host: localhost
              path: /readyz
              port: 29653
            timeoutSeconds: 5
            periodSeconds: 5
        - name: files
          image: registry.example/files:v1
          livenessProbe:
            httpGet:
              host: localhost
              path: /healthz/driver
              port: 29653
---
# DaemonSet loopback:
#   registrar: set the image to registry.example/registrar:v1
#   registrar: set --http-endpoint=localhost:29653
#   files: pointed the livenessProbe at /healthz/driver on port 29653
#   registrar: declared the port 29653 with the name "healthz"
#   removed the container liveness-probe
#   registrar: set the livenessProbe to /healthz on port 29653
#   registrar: set the readinessProbe to /readyz on port 29653
