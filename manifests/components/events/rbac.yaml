apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sample-csi-events
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sample-csi-events
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sample-csi-events
subjects:
  - kind: ServiceAccount
    name: sample-csi
    namespace: kube-system
