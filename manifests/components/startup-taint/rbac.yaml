# RBAC can only allow patching every Node. policy.yaml limits that, so always apply the two together.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sample-csi-startup-taint
rules:
  - apiGroups: [""]
    resources: [nodes]
    # The last verb grants nothing. It tells the policy to limit whoever has this role.
    verbs: [get, list, watch, patch, only-remove-taints]
  # Only the policy asks for this. List the same keys as in --startup-taint.
  - apiGroups: [""]
    resources: [nodes/taints]
    resourceNames: [sample.example.com/agent-not-ready]
    verbs: [remove]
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
