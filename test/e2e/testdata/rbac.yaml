# What --watch-csinode and doctor need, and no more.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{.ID}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{.ID}}
rules:
  - {apiGroups: [storage.k8s.io], resources: [csinodes], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments, csidrivers], verbs: [get]}
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{.ID}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{.ID}}}
subjects: [{kind: ServiceAccount, name: {{.ID}}, namespace: default}]
