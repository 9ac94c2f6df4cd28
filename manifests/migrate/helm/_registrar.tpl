{{/*
The sidecar, in place of both node-driver-registrar and livenessprobe.

  containers:
    {{- include "registrar.container" .Values.registrar | nindent 8 }}
*/}}
{{- define "registrar.container" -}}
- name: registrar
  image: {{ required "registrar.image must name the image that you pushed" .image | quote }}
  args:
    - --csi-address={{ .csiAddress }}
    - --kubelet-registration-path={{ required "registrar.kubeletRegistrationPath must be the driver's socket on the host" .kubeletRegistrationPath }}
    - --http-endpoint={{ if .loopback }}localhost{{ end }}:{{ .port }}
    - --probe-timeout={{ .probeTimeout }}
    {{- if .driverInPod }}
    - --driver-in-pod
    {{- end }}
    {{- if hasKey . "shutdownTimeout" }}
    - --shutdown-timeout={{ .shutdownTimeout }}
    {{- end }}
  ports:
    {{- /* The shipped scrape configuration takes every port named registrar. */}}
    - name: {{ if .loopback }}healthz{{ else }}registrar{{ end }}
      containerPort: {{ .port }}
  livenessProbe:
    httpGet: {path: /healthz, {{ include "registrar.address" . }}}
    timeoutSeconds: 5
  {{- if .readinessProbe }}
  readinessProbe:
    httpGet: {path: /readyz, {{ include "registrar.address" . }}}
    periodSeconds: 5
    timeoutSeconds: 5
  {{- end }}
  resources:
    {{- toYaml .resources | nindent 4 }}
  securityContext:
    {{- with .securityContext }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
    seccompProfile: {type: RuntimeDefault}
    {{- end }}
  volumeMounts:
    - {name: {{ .socketVolume | default "plugin-dir" | quote }}, mountPath: {{ dir .csiAddress }}}
    - {name: {{ .registrationVolume | default "registration-dir" | quote }}, mountPath: /registration}
{{- end }}

{{/*
The target of every probe on the driver's container.

  livenessProbe:
    {{- include "registrar.driverProbe" .Values.registrar | nindent 12 }}
*/}}
{{- define "registrar.driverProbe" -}}
httpGet: {path: /healthz/driver, {{ include "registrar.address" . }}}
{{- end }}

{{- define "registrar.address" -}}
{{ if .loopback }}host: localhost, {{ end }}port: {{ .port }}
{{- end }}
