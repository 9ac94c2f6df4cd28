apiVersion: v1
kind: ServiceAccount
metadata:
  name: registrar-monitor
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: registrar-monitor
rules:
  - apiGroups: [""]
    resources: [pods, nodes, namespaces, events, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  # This allows reading every pod's log, although the monitor reads only those of drivers and their controllers.
  # To narrow it, remove this rule and grant it with a Role in each driver's namespace.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, storageclasses, volumeattachments]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceclaims]
    verbs: [list, watch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots, volumesnapshotcontents, volumesnapshotclasses]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: registrar-monitor
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: registrar-monitor
subjects:
  - kind: ServiceAccount
    name: registrar-monitor
