# Both sidecars serve a /healthz, each on a port of its own. The flags come from variables.
# The first container has no part in the migration.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: two-ports, namespace: kube-system}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: two-ports}}
  template:
    metadata: {labels: {app.kubernetes.io/name: two-ports}}
    spec:
      containers:
        - name: bystander
          image: localhost/busybox:local
          args: [sh, -c, "trap exit TERM; sleep 600 & wait"]
        - name: plugin
          image: localhost/sample-plugin:local
          args: [--name=two-ports.example.com]
          securityContext: {privileged: true}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
          ports: [{name: healthz, containerPort: 9808}]
          livenessProbe: {httpGet: {path: /healthz, port: healthz}, timeoutSeconds: 3}
          readinessProbe: {httpGet: {path: /healthz, port: healthz}, timeoutSeconds: 3, periodSeconds: 5}
        - name: node-driver-registrar
          image: registry.example/sig-storage/csi-node-driver-registrar:v2.17.0
          args:
            - --csi-address=$(ADDRESS)
            - --kubelet-registration-path=$(DRIVER_REG_SOCK_PATH)
            - --http-endpoint=0.0.0.0:9809
            - --v=2
          env:
            - {name: ADDRESS, value: /csi/csi.sock}
            - {name: DRIVER_REG_SOCK_PATH, value: /var/lib/kubelet/plugins/two-ports/csi.sock}
          ports: [{name: healthz-reg, containerPort: 9809}]
          livenessProbe: {httpGet: {path: /healthz, port: healthz-reg}}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: registration-dir, mountPath: /registration}
        - name: liveness-probe
          image: registry.example/sig-storage/livenessprobe:v2.19.0
          args: [--csi-address=/csi/csi.sock]
          volumeMounts: [{name: plugin-dir, mountPath: /csi}]
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: plugin-dir, hostPath: {path: /var/lib/kubelet/plugins/two-ports, type: DirectoryOrCreate}}
        - {name: registration-dir, hostPath: {path: /var/lib/kubelet/plugins_registry}}
