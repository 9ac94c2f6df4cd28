apiVersion: v1
kind: Pod
metadata:
  name: {{.ID}}-user
spec:
  nodeName: node1
  containers:
    - name: user
      image: localhost/pause:local
      volumeMounts: [{name: data, mountPath: /data}]
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: {{.ID}} }}
