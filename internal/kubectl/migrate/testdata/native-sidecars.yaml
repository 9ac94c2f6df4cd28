# The two sidecars are init containers. The driver's probes share an anchor, and so do the mounts.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: native}
spec:
  selector: {matchLabels: &labels {app: native}}
  template:
    metadata: {labels: *labels}
    spec:
      initContainers:
        - name: liveness-probe
          image: registry.example/livenessprobe:v2.19.0
          restartPolicy: Always
          volumeMounts: &mounts
            - {name: plugin-dir, mountPath: /run/csi}
        - name: registrar
          image: registry.example/csi-node-driver-registrar:v2.17.0
          restartPolicy: Always
          args: [--kubelet-registration-path=/var/lib/kubelet/plugins/native/socket]
          volumeMounts: *mounts
      containers:
        - name: plugin # the driver
          image: registry.example/native:v1
          livenessProbe: &probe
            httpGet: {path: /healthz, port: 9808}
            periodSeconds: 10
          startupProbe:
            <<: *probe
            periodSeconds: 1
          volumeMounts: *mounts
      volumes: [{name: plugin-dir, hostPath: {path: /var/lib/kubelet/plugins/native}}]
