apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: {{ .Release.Name }}.example.com}
spec:
  attachRequired: false
  volumeLifecycleModes: [Ephemeral]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{ .Release.Name }}, namespace: kube-system}
spec:
  selector: {matchLabels: {app.kubernetes.io/name: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app.kubernetes.io/name: {{ .Release.Name }}}}
    spec:
      hostNetwork: {{ .Values.hostNetwork }}
      containers:
        - name: liveness-probe
          image: {{ .Values.livenessprobeImage }}
          args:
            - --csi-address=/csi/csi.sock
            - --probe-timeout=2s
            {{- if .Values.host }}
            - --http-endpoint={{ .Values.host }}:{{ .Values.port }}
            {{- else }}
            - --health-port={{ .Values.port }}
            {{- end }}
          volumeMounts: [{name: socket-dir, mountPath: /csi}]
        - name: node-driver-registrar
          image: {{ .Values.registrarImage }}
          args:
            - --csi-address=$(ADDRESS)
            - --kubelet-registration-path=/var/lib/kubelet/plugins/{{ .Release.Name }}/csi.sock
            - --http-endpoint=:{{ add1 .Values.port }}
          env:
            - {name: ADDRESS, value: /csi/csi.sock}
            # The test's node has no kube-proxy.
            - {name: KUBERNETES_SERVICE_HOST, value: 192.0.2.1}
            - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
          ports: [{name: healthz-reg, containerPort: {{ add1 .Values.port }}}]
          livenessProbe: {httpGet: {path: /healthz, port: healthz-reg}, timeoutSeconds: 10}
          lifecycle:
            preStop:
              exec: {command: [/bin/sh, -c, rm -rf /registration/{{ .Release.Name }}.example.com-reg.sock]}
          volumeMounts:
            - {name: socket-dir, mountPath: /csi}
            - {name: registration-dir, mountPath: /registration}
        - name: csi-driver
          image: localhost/sample-plugin:local
          args: [--name={{ .Release.Name }}.example.com, --overrides=/csi/overrides, --endpoint=$(CSI_ENDPOINT)]
          env:
            - {name: CSI_ENDPOINT, value: "unix:///csi/csi.sock"}
          securityContext: {privileged: true}
          ports: [{name: healthz, containerPort: {{ .Values.port }}, protocol: TCP}]
          {{- if .Values.startupProbe }}
          startupProbe:
            httpGet: {host: "{{ .Values.host }}", path: /healthz, port: healthz}
            periodSeconds: 1
            timeoutSeconds: 10
            failureThreshold: 100
          {{- end }}
          readinessProbe:
            httpGet: {host: "{{ .Values.host }}", path: /healthz, port: {{ .Values.port }}}
            periodSeconds: 1
            timeoutSeconds: 10
            failureThreshold: 1
          livenessProbe:
            httpGet: {host: "{{ .Values.host }}", path: /healthz, port: healthz}
            timeoutSeconds: 10
            failureThreshold: 20
          volumeMounts:
            - {name: socket-dir, mountPath: /csi}
            - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: socket-dir, hostPath: {path: /var/lib/kubelet/plugins/{{ .Release.Name }}, type: DirectoryOrCreate}}
        - {name: registration-dir, hostPath: {path: /var/lib/kubelet/plugins_registry}}
