apiVersion: resource.k8s.io/{{.DRAVersion}}
kind: ResourceClaim
metadata:
  name: {{.ID}}
spec:
  devices:
    {{- if eq .DRAVersion "v1beta1"}}
    requests: [{name: card, deviceClassName: {{.ID}} }]
    {{- else}}
    requests: [{name: card, exactly: {deviceClassName: {{.ID}} }}]
    {{- end}}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{.ID}}-user
spec:
  restartPolicy: Never
  dnsPolicy: Default
  resourceClaims: [{name: card, resourceClaimName: {{.ID}}}]
  containers:
    - name: user
      image: localhost/busybox:local
      command: ["true"]
      resources: {claims: [{name: card}]}
