# A real DRA driver publishes its ResourceSlice itself.
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata:
  name: {{.ID}}
spec:
  driver: {{.Name}}
  nodeName: node1
  pool: {name: node1, generation: 1, resourceSliceCount: 1}
  devices: [{name: card}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: {{.ID}}
spec:
  selectors: [{cel: {expression: 'device.driver == "{{.Name}}"'}}]
