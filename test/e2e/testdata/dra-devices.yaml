# A real DRA driver creates its ResourceSlice itself.
apiVersion: resource.k8s.io/{{.DRAVersion}}
kind: ResourceSlice
metadata:
  name: {{.ID}}
spec:
  driver: {{.Name}}
  nodeName: node1
  pool: {name: node1, generation: 1, resourceSliceCount: 1}
  devices: [{name: card{{if eq .DRAVersion "v1beta1"}}, basic: {}{{end}}}]
---
apiVersion: resource.k8s.io/{{.DRAVersion}}
kind: DeviceClass
metadata:
  name: {{.ID}}
spec:
  selectors: [{cel: {expression: 'device.driver == "{{.Name}}"'}}]
