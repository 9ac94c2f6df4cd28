# A plugin's DaemonSet. Spec is a podSpec, and Pod is built from it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{.ID}}
spec:
  selector: {matchLabels: {app: {{.ID}} }}
  minReadySeconds: {{.Spec.MinReadySeconds}}
  updateStrategy:
    {{- if .Spec.Surge}}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else}}
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- end}}
  template:
    metadata:
      labels: {app: {{.ID}}, version: {{.Version}} }
    spec: {{json .Pod.Spec}}
