# RBAC can only allow patching every Node. policy.yaml limits that, so always apply the two together.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sample-csi-startup-taint
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sample-csi-startup-taint
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: sample-csi-startup-taint
subjects:
  - kind: ServiceAccount
    name: sample-csi
    namespace: kube-system
