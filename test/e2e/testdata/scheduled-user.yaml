# A driver that keeps pods off a node where it is missing, and a pod that goes through the scheduler.
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: {{.Name}}
spec:
  attachRequired: false
  preventPodSchedulingIfMissing: true
---
apiVersion: v1
kind: Pod
metadata:
  name: {{.ID}}-user
spec:
  dnsPolicy: Default
  automountServiceAccountToken: false
  containers:
    - name: user
      image: localhost/pause:local
      volumeMounts: [{name: data, mountPath: /data}]
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: {{.ID}} }}
