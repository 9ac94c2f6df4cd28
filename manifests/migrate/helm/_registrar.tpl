{{/*
The sidecar, in place of both node-driver-registrar and livenessprobe.

  containers:
    {{- include "registrar.container" .Values.registrar | nindent 8 }}
*/}}
{{- define "registrar.container" -}}
{{- $socket := include "registrar.socketPath" . -}}
{{- /* The old pod of a surge update holds a host port. It would answer the probes, and keep this pod off the node. */ -}}
{{- $sharesPort := and .surge (or .hostNetwork .loopback) -}}
- name: registrar
  image: {{ required "registrar.image must name the image that you pushed" .image | quote }}
  args:
    - --csi-address={{ if .surge }}{{ include "registrar.driverSocket" . }}{{ else }}{{ .csiAddress }}{{ end }}
    {{- if .surge }}
    - --link-endpoint={{ $socket }}
    {{- end }}
    - --kubelet-registration-path={{ required "registrar.kubeletRegistrationPath must be the driver's socket on the host" .kubeletRegistrationPath }}
    - --http-endpoint={{ if .loopback }}localhost{{ end }}:{{ .port }}
    - --probe-timeout={{ .probeTimeout }}
    {{- if .driverInPod }}
    - --driver-in-pod
    {{- end }}
    {{- if hasKey . "shutdownTimeout" }}
    - --shutdown-timeout={{ .shutdownTimeout }}
    {{- end }}
  {{- if .surge }}
  env:
    {{- include "registrar.podUID" . | nindent 4 }}
  {{- end }}
  {{- if not $sharesPort }}
  ports:
    {{- /* The shipped scrape configuration takes every port named registrar. */}}
    - name: {{ if .loopback }}healthz{{ else }}registrar{{ end }}
      containerPort: {{ .port }}
  {{- end }}
  livenessProbe:
    {{- if $sharesPort }}
    exec: {command: [/registrar, check, live]}
    {{- else }}
    httpGet: {path: /healthz, {{ include "registrar.address" . }}}
    {{- end }}
    timeoutSeconds: 5
  {{- /* Without this probe the sidecar would exit on a fault, and take the driver's liveness route with it. */}}
  readinessProbe:
    {{- if $sharesPort }}
    exec: {command: [/registrar, check, ready]}
    {{- else }}
    httpGet: {path: /readyz, {{ include "registrar.address" . }}}
    {{- end }}
    periodSeconds: 5
    timeoutSeconds: 5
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
    - {name: {{ .socketVolume | default "plugin-dir" | quote }}, mountPath: {{ dir $socket }}}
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

{{/*
The driver's socket, and the variable that its name has with surge. Give both to the driver, and to
each other container that uses the socket. They must mount its directory where the sidecar does.

  env:
    {{- include "registrar.podUID" . | nindent 12 }}
    - name: CSI_ENDPOINT
      value: unix://{{ include "registrar.driverSocket" .Values.registrar }}
*/}}
{{- define "registrar.driverSocket" -}}
{{- $socket := include "registrar.socketPath" . -}}
{{ dir $socket }}/{{ if .surge }}$(POD_UID)-{{ end }}{{ base $socket }}
{{- end }}

{{- define "registrar.podUID" -}}
- name: POD_UID
  valueFrom: {fieldRef: {fieldPath: metadata.uid}}
{{- end }}

{{/*
The DaemonSet's update strategy. Without surge it is empty.

  spec:
    {{- include "registrar.updateStrategy" .Values.registrar | nindent 2 }}
*/}}
{{- define "registrar.updateStrategy" -}}
{{ if .surge }}updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}{{ end }}
{{- end }}

{{- define "registrar.socketPath" -}}
{{ .csiAddress | trimPrefix "unix:" | printf "/%s" | clean }}
{{- end }}

{{- define "registrar.address" -}}
{{ if .loopback }}host: localhost, {{ end }}port: {{ .port }}
{{- end }}
