apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: {{.Name}}
spec:
  attachRequired: false
  volumeLifecycleModes: [Persistent, Ephemeral]
