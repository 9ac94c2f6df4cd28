# A plugin's DaemonSet with surge. PodSpec is the spec in pod.yaml, indented.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{.ID}}
spec:
  selector: {matchLabels: {app: {{.ID}} }}
  updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template:
    metadata:
      labels: {app: {{.ID}}, version: {{.Version}} }
    spec:
      {{- .PodSpec}}
