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
          image: TO_BE_SET
          args: [--csi-address=$(ADDRESS), --kubelet-registration-path=$(REGISTRATION_PATH)]
          env: [{name: ADDRESS, value: /csi/csi.sock}]
          envFrom: [{configMapRef: {name: settings}}]
        - name: csi-liveness-probe
          image: TO_BE_SET
          args: [--csi-address=/csi/csi.sock, "--http-endpoint=$(POD_IP):9808"]
          env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
          ports: [{name: health, containerPort: 9808}]
          livenessProbe: {httpGet: {path: /healthz, port: 9808}}
