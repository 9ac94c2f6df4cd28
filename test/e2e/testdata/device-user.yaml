apiVersion: v1
kind: Pod
metadata:
  name: {{.Pod}}
spec:
  restartPolicy: Never
  dnsPolicy: Default
  containers:
    - name: user
      image: localhost/busybox:local
      command: [env]
      resources: {limits: { {{.Resource}}: 1 }}
