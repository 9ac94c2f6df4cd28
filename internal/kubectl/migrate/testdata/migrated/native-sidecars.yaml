# The two sidecars are init containers. The driver's probes share an anchor, and so do the mounts.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: native}
spec:
  selector: {matchLabels: {app: native}}
  template:
    metadata: {labels: {app: native}}
    spec:
      initContainers:
        - name: registrar
          image: registry.example/registrar:v1
          restartPolicy: Always
          args: [--kubelet-registration-path=/var/lib/kubelet/plugins/native/socket, '--http-endpoint=:9808']
          volumeMounts:
            - {name: plugin-dir, mountPath: /run/csi}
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
      containers:
        - name: plugin # the driver
          image: registry.example/native:v1
          livenessProbe:
            httpGet: {path: /healthz/driver, port: 9808}
            periodSeconds: 10
          startupProbe:
            httpGet: {path: /healthz/driver, port: 9808}
            periodSeconds: 1
          volumeMounts:
            - {name: plugin-dir, mountPath: /run/csi}
      volumes: [{name: plugin-dir, hostPath: {path: /var/lib/kubelet/plugins/native}}]
---
# DaemonSet native:
#   registrar: set the image to registry.example/registrar:v1
#   registrar: set --http-endpoint=:9808
#   plugin: pointed the startupProbe at /healthz/driver on port 9808
#   plugin: pointed the livenessProbe at /healthz/driver on port 9808
#   registrar: declared the port 9808 with the name "registrar"
#   removed the container liveness-probe
#   registrar: set the livenessProbe to /healthz on port 9808
#   registrar: set the readinessProbe to /readyz on port 9808
