apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: {{.ID}}
spec:
  devices:
    requests: [{name: card, exactly: {deviceClassName: {{.ID}} }}]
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
