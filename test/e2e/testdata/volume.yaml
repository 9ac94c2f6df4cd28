apiVersion: v1
kind: PersistentVolume
metadata:
  name: {{.ID}}
spec:
  capacity: {storage: 1Mi}
  accessModes: [ReadWriteOnce]
  csi: {driver: {{.Name}}, volumeHandle: {{.ID}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{.ID}}
spec:
  volumeName: {{.ID}}
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Mi}}
