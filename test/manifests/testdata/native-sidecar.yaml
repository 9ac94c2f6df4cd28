apiVersion: apps/v1
kind: DaemonSet
metadata: {name: native, namespace: kube-system}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: native}}
  template:
    metadata: {labels: {app.kubernetes.io/name: native}}
    spec:
      initContainers:
        - name: registrar
          image: registry.example/driver-with-sidecars:v1
          restartPolicy: Always
          command: [/usr/bin/csi-node-driver-registrar, -csi-address, /csi/csi.sock, -kubelet-registration-path, /var/lib/kubelet/plugins/native/csi.sock, -logtostderr]
          securityContext: {readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: socket-dir, mountPath: /csi}
            - {name: registration-dir, mountPath: /registration}
      containers:
        - name: driver
          image: localhost/sample-plugin:local
          args: [--name=native.example.com]
          securityContext: {privileged: true}
          volumeMounts:
            - {name: socket-dir, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: socket-dir, hostPath: {path: /var/lib/kubelet/plugins/native, type: DirectoryOrCreate}}
        - {name: registration-dir, hostPath: {path: /var/lib/kubelet/plugins_registry}}
