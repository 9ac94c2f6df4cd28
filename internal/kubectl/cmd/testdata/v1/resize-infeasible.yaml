apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  namespace: default
  reads:
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: 831c54d9-e195-44a4-a6ce-1426f4fb93da
  - name: growing
    namespace: default
    resource: persistentvolumeclaims
  - name: pv-growing
    resource: persistentvolumes
  time: "2026-12-27T12:51:16.497496551Z"
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:09Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: growing
    namespace: default
    uid: 831c54d9-e195-44a4-a6ce-1426f4fb93da
  kind: Event
  lastTimestamp: "2026-12-27T12:51:09Z"
  message: waiting for an external controller to expand this PVC
  metadata:
    name: growing.18f51d5330ac54c9
    namespace: default
  reason: ExternalExpanding
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2026-12-27T12:50:48Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: pv-growing
    uid: 3686a988-bc8c-4391-8fd0-0ef71db7cfbb
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 2Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: growing
      namespace: default
      resourceVersion: "1302"
      uid: 831c54d9-e195-44a4-a6ce-1426f4fb93da
    csi:
      driver: faulty.example.com
      volumeHandle: growing-0001
    persistentVolumeReclaimPolicy: Retain
    storageClassName: growing
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-27T12:50:55Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-12-27T12:50:48Z"
    finalizers:
    - kubernetes.io/pvc-protection
    name: growing
    namespace: default
    uid: 831c54d9-e195-44a4-a6ce-1426f4fb93da
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 2Mi
    storageClassName: growing
    volumeMode: Filesystem
    volumeName: pv-growing
  status:
    accessModes:
    - ReadWriteOnce
    allocatedResourceStatuses:
      storage: NodeResizeInfeasible
    allocatedResources:
      storage: 2Mi
    capacity:
      storage: 1Mi
    conditions:
    - lastProbeTime: null
      lastTransitionTime: null
      status: "True"
      type: FileSystemResizePending
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:55Z"
      message: A pod is currently referencing this PVC
      reason: PodUsingPVC
      status: "False"
      type: Unused
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:12Z"
      message: 'failed to expand pvc with Expander.NodeExpand failed to expand the
        volume rpc error: code = InvalidArgument desc = this file system cannot be
        grown'
      status: "True"
      type: NodeResizeError
    phase: Bound
kind: List
