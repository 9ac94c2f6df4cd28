# A pod with an inline volume that takes 10 s to stop.
apiVersion: v1
kind: Pod
metadata:
  name: {{.ID}}-workload
spec:
  nodeName: node1
  dnsPolicy: Default
  automountServiceAccountToken: false
  containers:
    - name: workload
      image: localhost/pause:local
      lifecycle: {preStop: {sleep: {seconds: 10}}}
      volumeMounts: [{name: data, mountPath: /data}]
  volumes:
    - {name: data, csi: {driver: {{.Name}} }}
