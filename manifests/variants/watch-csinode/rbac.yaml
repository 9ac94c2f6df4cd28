apiVersion: v1
kind: ServiceAccount
metadata:
  name: sample-csi
  namespace: kube-system
---
# The sidecar asks only about its own node, but RBAC has no way to say so.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sample-csi-registrar
rules:
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get]
  # The rest is for doctor alone.
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [get]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers]
    resourceNames: [sample.example.com]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sample-csi-registrar
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sample-csi-registrar
subjects:
  - kind: ServiceAccount
    name: sample-csi
    namespace: kube-system
