apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: sample.example.com
spec:
  # With true, or with no CSIDriver object at all, pods wait until an attacher answers.
  attachRequired: false
  volumeLifecycleModes: [Persistent, Ephemeral]
