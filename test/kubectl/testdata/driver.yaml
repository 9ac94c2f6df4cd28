# A node plugin. The fields come from the type driver.
{{- if .CSIDriver}}
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: {{.Name}}
spec:
  attachRequired: false
  volumeLifecycleModes: [Persistent, Ephemeral]
  fsGroupPolicy: File
  {{- if .Gated}}
  preventPodSchedulingIfMissing: true
  {{- end}}
---
{{- end}}
apiVersion: apps/v1
kind: {{.Kind}}
metadata:
  name: {{.ID}}
  namespace: kube-system
spec:
  {{- if .Surge}}
  updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  {{- end}}
  selector:
    matchLabels: {app: {{.ID}} }
  template:
    metadata:
      labels: {app: {{.ID}} }
    spec:
      dnsPolicy: Default
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 2
      nodeSelector: {{.NodeSelector}}
      tolerations: {{.Tolerations}}
      containers:
        - name: plugin
          image: {{.Image}}
          imagePullPolicy: Never
          args: {{json .Args}}
          env: [{name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}]
          securityContext: {privileged: {{.Privileged}} }
          volumeMounts:
            - {name: socket-dir, mountPath: /csi}
            {{- if .Privileged}}
            - {name: pods, mountPath: /var/lib/kubelet/pods, mountPropagation: Bidirectional}
            - {name: staging, mountPath: /var/lib/kubelet/plugins/kubernetes.io, mountPropagation: Bidirectional}
            {{- end}}
            {{- if not .Sidecar}}
            - {name: registry, mountPath: /registration}
            {{- end}}
        {{- if .Sidecar}}
        - name: helper
          image: {{.Sidecar}}
          args: {{json .SidecarArgs}}
          {{- if or .Surge .Probed}}
          readinessProbe: {httpGet: {path: /readyz, port: 9808}, periodSeconds: 1, timeoutSeconds: 5}
          {{- end}}
          env:
            - {name: DRIVER_REG_SOCK_PATH, value: {{.Endpoint}} }
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
          volumeMounts:
            - {name: socket-dir, mountPath: /csi}
            - {name: registry, mountPath: /registration}
        {{- end}}
      volumes:
        - {name: socket-dir, hostPath: {path: {{.Dir}}, type: DirectoryOrCreate}}
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
        - {name: staging, hostPath: {path: /var/lib/kubelet/plugins/kubernetes.io, type: DirectoryOrCreate}}
        - {name: registry, hostPath: {path: {{.Registry}}, type: {{.RegistryType}} }}
