# On the host network and behind loopback, with the driver last and an exec probe on the registrar.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: loopback, namespace: kube-system}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: loopback}}
  template:
    metadata: {labels: {app.kubernetes.io/name: loopback}}
    spec:
      hostNetwork: true
      containers:
        - name: livenessprobe
          image: registry.example/sig-storage/livenessprobe:v2.19.0
          args: [--csi-address=/csi/csi.sock, --probe-timeout=5s, "--http-endpoint=localhost:29603"]
          volumeMounts: [{name: plugin-dir, mountPath: /csi}]
        - name: driver-registrar
          image: registry.example/kubernetes-csi/node-driver-registrar:v2.8.0-patch.1
          args:
            - --csi-address=unix:///csi/csi.sock
            - --kubelet-registration-path=/var/lib/kubelet/plugins/loopback/csi.sock
          livenessProbe:
            exec:
              command: [/csi-node-driver-registrar, --mode=kubelet-registration-probe]
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: registration-dir, mountPath: /registration}
        - name: disk
          image: localhost/sample-plugin:local
          args: [--name=loopback.example.com]
          securityContext: {privileged: true}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
          ports: [{name: healthz, containerPort: 29603}]
          livenessProbe: {httpGet: {host: localhost, path: /healthz, port: 29603}, timeoutSeconds: 10}
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: plugin-dir, hostPath: {path: /var/lib/kubelet/plugins/loopback, type: DirectoryOrCreate}}
        - {name: registration-dir, hostPath: {path: /var/lib/kubelet/plugins_registry}}
