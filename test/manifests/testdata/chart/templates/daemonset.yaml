apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{ .Release.Name }}, namespace: kube-system}
spec:
  {{- include "registrar.updateStrategy" .Values.registrar | nindent 2 }}
  selector: {matchLabels: {app.kubernetes.io/name: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app.kubernetes.io/name: {{ .Release.Name }}}}
    spec:
      hostNetwork: {{ .Values.registrar.loopback }}
      containers:
        - name: driver
          image: localhost/sample-plugin:local
          args: [--name={{ .Release.Name }}.example.com, --endpoint={{ include "registrar.driverSocket" .Values.registrar }}]
          env:
            {{- include "registrar.podUID" . | nindent 12 }}
          securityContext: {privileged: true}
          volumeMounts:
            - {name: {{ .Values.registrar.socketVolume }}, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
          {{- if not .Values.registrar.surge }}
          startupProbe:
            {{- include "registrar.driverProbe" .Values.registrar | nindent 12 }}
            periodSeconds: 2
            failureThreshold: 60
          {{- end }}
          livenessProbe:
            {{- include "registrar.driverProbe" .Values.registrar | nindent 12 }}
            timeoutSeconds: 10
        {{- include "registrar.container" .Values.registrar | nindent 8 }}
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: {{ .Values.registrar.socketVolume }}, hostPath: {path: /var/lib/kubelet/plugins/{{ .Release.Name }}, type: DirectoryOrCreate}}
        - {name: {{ .Values.registrar.registrationVolume }}, hostPath: {path: /var/lib/kubelet/plugins_registry}}
