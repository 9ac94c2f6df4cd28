# The registrar comes first, with a command, one-dash flags, the deprecated port flag, a digest
# and a hook that needs a shell.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: prestop-hook, namespace: kube-system}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: prestop-hook}}
  template:
    metadata: {labels: {app.kubernetes.io/name: prestop-hook}}
    spec:
      containers:
        - name: registrar
          image: registry.example/csi-node-driver-registrar:v2.17.0@sha256:0000000000000000000000000000000000000000000000000000000000000000
          command: [/csi-node-driver-registrar]
          args: [-csi-address, /csi/csi.sock, -kubelet-registration-path, /var/lib/kubelet/plugins/prestop-hook/csi.sock, -health-port, "9810"]
          lifecycle:
            preStop:
              exec:
                command: [/bin/sh, -c, rm -rf /registration/prestop-hook.example.com-reg.sock /csi/csi.sock]
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: registration-dir, mountPath: /registration}
        - name: probe
          image: registry.example/sig-storage/livenessprobe:v2.19.0
          args: [--csi-address=/csi/csi.sock, --health-port=9809, --probe-timeout=4s]
          volumeMounts: [{name: plugin-dir, mountPath: /csi}]
        - name: csi-plugin
          image: localhost/sample-plugin:local
          args: [--name=prestop-hook.example.com]
          securityContext: {privileged: true}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
          startupProbe: {httpGet: {path: /healthz, port: 9809}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: 9809}, timeoutSeconds: 10}
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: plugin-dir, hostPath: {path: /var/lib/kubelet/plugins/prestop-hook, type: DirectoryOrCreate}}
        - {name: registration-dir, hostPath: {path: /var/lib/kubelet/plugins_registry}}
