# One pod of a plugin's DaemonSet. The fields come from podSpec.
apiVersion: v1
kind: Pod
metadata:
  name: {{.Name}}
spec:
  nodeName: node1
  dnsPolicy: Default
  hostNetwork: {{.HostNetwork}}
  serviceAccountName: {{or .ServiceAccount "default"}}
  automountServiceAccountToken: {{ne .ServiceAccount ""}}
  containers:
    - name: plugin
      image: {{.PluginImage}}
      args: {{json .PluginArgs}}
      env: [{name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}]
      securityContext: {privileged: true, runAsUser: {{.PluginUser}}}
      volumeMounts:
        - {name: plugin, mountPath: /csi}
        - {name: pods, mountPath: {{.KubeletRoot}}/pods, mountPropagation: Bidirectional}
        {{- if .Stages}}
        - {name: staging, mountPath: {{.KubeletRoot}}/plugins/kubernetes.io, mountPropagation: Bidirectional}
        {{- end}}
        {{- if not .SidecarImage}}
        - {name: registry, mountPath: /registration}
        {{- end}}
      {{- if .PluginPreStop}}
      lifecycle: {preStop: {sleep: {seconds: {{.PluginPreStop}} }}}
      {{- end}}
      {{- if .PluginLiveness}}
      livenessProbe: {{.PluginLiveness}}
      {{- end}}
    {{- if .SidecarImage}}
    - name: registrar
      image: {{.SidecarImage}}
      {{- if .SidecarCommand}}
      command: {{json .SidecarCommand}}
      {{- end}}
      args: {{json .SidecarArgs}}
      env:
        - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
        - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        # The node has no kube-proxy.
        - {name: KUBERNETES_SERVICE_HOST, value: 192.0.2.1}
        - {name: KUBERNETES_SERVICE_PORT, value: "{{or .APIPort 6443}}"}
      securityContext:
        runAsUser: {{.SidecarUser}}
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      resources:
        limits: {memory: 30Mi, cpu: 20m}
      {{- if .Liveness}}
      livenessProbe: {{.Liveness}}
      {{- end}}
      {{- if .Readiness}}
      readinessProbe: {{.Readiness}}
      {{- end}}
      volumeMounts:
        - {name: plugin, mountPath: /csi}
        - {name: registry, mountPath: /registration, readOnly: {{.RegistryReadOnly}}}
    {{- end}}
  volumes:
    - {name: plugin, hostPath: {path: {{.PluginDir}}, type: DirectoryOrCreate}}
    - {name: pods, hostPath: {path: {{.KubeletRoot}}/pods}}
    - {name: staging, hostPath: {path: {{.KubeletRoot}}/plugins/kubernetes.io, type: DirectoryOrCreate}}
    {{- if .Registry}}
    - {name: registry, hostPath: {path: {{.Registry}}, type: DirectoryOrCreate}}
    {{- else}}
    - {name: registry, emptyDir: {}}
    {{- end}}
