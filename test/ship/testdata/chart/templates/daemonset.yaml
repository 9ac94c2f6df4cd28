apiVersion: apps/v1
kind: DaemonSet
metadata: {name: helm, namespace: kube-system}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: helm}}
  template:
    metadata: {labels: {app.kubernetes.io/name: helm}}
    spec:
      containers:
        - name: driver
          image: localhost/sample-plugin:local
          args: [--name=helm.example.com]
          securityContext: {privileged: true}
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
          startupProbe:
            {{- include "registrar.driverProbe" .Values.registrar | nindent 12 }}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            {{- include "registrar.driverProbe" .Values.registrar | nindent 12 }}
            timeoutSeconds: 10
        {{- include "registrar.container" .Values.registrar | nindent 8 }}
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: plugin-dir, hostPath: {path: /var/lib/kubelet/plugins/helm, type: DirectoryOrCreate}}
        - {name: registration-dir, hostPath: {path: /var/lib/kubelet/plugins_registry}}
