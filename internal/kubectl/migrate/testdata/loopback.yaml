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
        - name: liveness-probe
          image: registry.example/livenessprobe:v2.19.0
          args: ["--http-endpoint=localhost:29653"]
        - name: registrar
          image: registry.example/csi-node-driver-registrar:v2.8.0
          args:
            - --kubelet-registration-path=/var/lib/kubelet/plugins/files/socket
          livenessProbe:
            exec:
              command:
                - /csi-node-driver-registrar
                - --kubelet-registration-path=/var/lib/kubelet/plugins/files/socket
                - --mode=kubelet-registration-probe
            initialDelaySeconds: 3
        - name: files
          image: registry.example/files:v1
          livenessProbe:
            httpGet:
              host: localhost
              path: /healthz
              port: 29653
