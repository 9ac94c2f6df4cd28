apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  logs:
  - container: csi-attacher
    lines:
    - 2026-12-31T05:19:07.476749020Z E1231 05:19:07.472651       1 csi_handler.go:715]
      "Failed to remove finalizer from PersistentVolume" err="the server rejected
      our request due to an error in our request" PersistentVolume="pvc-e2511712-ed0c-4216-bade-0c7950387111"
    - 2026-12-31T05:19:27.562162959Z E1231 05:19:27.562018       1 csi_handler.go:715]
      "Failed to remove finalizer from PersistentVolume" err="the server rejected
      our request due to an error in our request" PersistentVolume="pvc-b7cf8f49-bd45-4445-b5e9-8819b1a99b85"
    - 2026-12-31T05:19:27.568890551Z E1231 05:19:27.568665       1 csi_handler.go:715]
      "Failed to remove finalizer from PersistentVolume" err="the server rejected
      our request due to an error in our request" PersistentVolume="pvc-b7cf8f49-bd45-4445-b5e9-8819b1a99b85"
    namespace: kube-system
    pod: csi-hostpathplugin-0
  - container: csi-provisioner
    lines:
    - '2026-12-31T05:19:30.836155051Z I1231 05:19:30.835859       1 event.go:395]
      "Event occurred" object="shop/restored" fieldPath="" kind="PersistentVolumeClaim"
      apiVersion="v1" type="Warning" reason="ProvisioningFailed" message="error getting
      handle for DataSource Type VolumeSnapshot by Name backup: snapshot backup is
      not Ready"'
    - '2026-12-31T05:19:46.853984722Z I1231 05:19:46.852553       1 event.go:395]
      "Event occurred" object="shop/restored" fieldPath="" kind="PersistentVolumeClaim"
      apiVersion="v1" type="Warning" reason="ProvisioningFailed" message="error getting
      handle for DataSource Type VolumeSnapshot by Name backup: snapshot backup is
      not Ready"'
    - '2026-12-31T05:20:18.868826377Z I1231 05:20:18.868598       1 event.go:395]
      "Event occurred" object="shop/restored" fieldPath="" kind="PersistentVolumeClaim"
      apiVersion="v1" type="Warning" reason="ProvisioningFailed" message="error getting
      handle for DataSource Type VolumeSnapshot by Name backup: snapshot backup is
      not Ready"'
    namespace: kube-system
    pod: csi-hostpathplugin-0
  - container: csi-resizer
    lines:
    - '2026-12-31T05:19:16.095922810Z E1231 05:19:16.094601       1 controller.go:328]
      "Error syncing PVC" err="resize volume \"pvc-65efbeca-b216-4730-94c7-7ed7b5988456\"
      by resizer \"hostpath.csi.k8s.io\" failed: rpc error: code = OutOfRange desc
      = Requested capacity 5368709120 exceeds maximum allowed 1073741824"'
    - '2026-12-31T05:19:16.114955605Z E1231 05:19:16.114644       1 controller.go:328]
      "Error syncing PVC" err="resize volume \"pvc-65efbeca-b216-4730-94c7-7ed7b5988456\"
      by resizer \"hostpath.csi.k8s.io\" failed: rpc error: code = OutOfRange desc
      = Requested capacity 5368709120 exceeds maximum allowed 1073741824"'
    namespace: kube-system
    pod: csi-hostpathplugin-0
  - container: csi-snapshotter
    lines:
    - '2026-12-31T05:19:30.700759059Z E1231 05:19:30.699605       1 snapshot_controller_base.go:299]
      could not sync content "snapcontent-5de658a1-9494-4909-ae75-d9b68144f952": failed
      to take snapshot of the volume b8693061-04d9-11f2-b836-42f14baf3c6b: "rpc error:
      code = Unknown desc = failed create snapshot: exit status 1: tar: can''t change
      directory to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'': No such
      file or directory\n"'
    - '2026-12-31T05:19:46.728464926Z E1231 05:19:46.726375       1 snapshot_controller_base.go:299]
      could not sync content "snapcontent-5de658a1-9494-4909-ae75-d9b68144f952": failed
      to take snapshot of the volume b8693061-04d9-11f2-b836-42f14baf3c6b: "rpc error:
      code = Unknown desc = failed create snapshot: exit status 1: tar: can''t change
      directory to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'': No such
      file or directory\n"'
    - '2026-12-31T05:20:18.744315810Z E1231 05:20:18.744231       1 snapshot_controller_base.go:299]
      could not sync content "snapcontent-5de658a1-9494-4909-ae75-d9b68144f952": failed
      to take snapshot of the volume b8693061-04d9-11f2-b836-42f14baf3c6b: "rpc error:
      code = Unknown desc = failed create snapshot: exit status 1: tar: can''t change
      directory to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'': No such
      file or directory\n"'
    namespace: kube-system
    pod: csi-hostpathplugin-0
  - container: hostpath
    lines:
    - '2026-12-31T05:19:30.678060442Z E1231 05:19:30.676903       1 server.go:107]
      GRPC error: failed create snapshot: exit status 1: tar: can''t change directory
      to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'': No such file or directory'
    - '2026-12-31T05:19:46.716511181Z E1231 05:19:46.715694       1 server.go:107]
      GRPC error: failed create snapshot: exit status 1: tar: can''t change directory
      to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'': No such file or directory'
    - '2026-12-31T05:20:18.735828133Z E1231 05:20:18.735294       1 server.go:107]
      GRPC error: failed create snapshot: exit status 1: tar: can''t change directory
      to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'': No such file or directory'
    namespace: kube-system
    pod: csi-hostpathplugin-0
  - container: liveness-probe
    namespace: kube-system
    pod: csi-hostpathplugin-0
  - container: node-driver-registrar
    namespace: kube-system
    pod: csi-hostpathplugin-0
  namespace: shop
  reads:
  - resource: csidrivers.storage.k8s.io
  - name: node1
    resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: b9e9abb6-7b80-45dc-8173-f6676f309718
  - field: involvedObject.uid
    namespace: kube-system
    resource: events
    value: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  - field: involvedObject.uid
    namespace: shop
    resource: events
    value: 30b67580-74e4-43a1-a93c-392fc2f14f88
  - name: node1
    resource: nodes
  - name: c
    namespace: shop
    resource: persistentvolumeclaims
  - name: pvc-af2349e1-8ddd-489a-8235-86eaf8367498
    resource: persistentvolumes
  - field: spec.nodeName
    resource: pods
    value: node1
  - labels: '!pod-template-generation'
    namespace: kube-system
    resource: pods
  - name: c
    namespace: shop
    resource: pods
  - resource: statefulsets.apps
  - resource: volumeattachments.storage.k8s.io
  - name: csi-97f5cd6df1294b434eefcf1a6b5cd1b4a0e116734901d8bd8deb1ddb1177f0ce
    resource: volumeattachments.storage.k8s.io
  time: "2026-12-31T05:20:53.331737054Z"
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata:
    creationTimestamp: "2026-12-31T05:17:01Z"
    labels:
      app.kubernetes.io/component: csi-driver
      app.kubernetes.io/instance: hostpath.csi.k8s.io
      app.kubernetes.io/name: hostpath.csi.k8s.io
      app.kubernetes.io/part-of: csi-driver-host-path
    name: hostpath.csi.k8s.io
    uid: b8b005ff-d29a-4e12-bb77-b6e9294ac5ae
  spec:
    attachRequired: true
    fsGroupPolicy: File
    podInfoOnMount: true
    preventPodSchedulingIfMissing: false
    requiresRepublish: false
    seLinuxMount: false
    storageCapacity: false
    volumeLifecycleModes:
    - Persistent
    - Ephemeral
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    managedFields:
    - time: "2026-12-31T05:17:05Z"
    name: node1
  spec:
    drivers:
    - allocatable:
        count: 3
      name: hostpath.csi.k8s.io
      nodeID: node1
      topologyKeys:
      - topology.hostpath.csi/node
  status: {}
- apiVersion: v1
  eventTime: "2026-12-31T05:17:03.866519Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/csi-hostpathplugin-0 to node1
  metadata:
    name: csi-hostpathplugin-0.18f63edde11c8c81
    namespace: kube-system
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:04Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:04Z"
  message: Container image "localhost/hostpathplugin:v1" already present on machine
    and can be accessed by the pod
  metadata:
    name: csi-hostpathplugin-0.18f63ede08f3de93
    namespace: kube-system
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:04Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:04Z"
  message: Container created
  metadata:
    name: csi-hostpathplugin-0.18f63ede095fe898
    namespace: kube-system
  reason: Created
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:04Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:04Z"
  message: Container started
  metadata:
    name: csi-hostpathplugin-0.18f63ede1d00c866
    namespace: kube-system
  reason: Started
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:04Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:04Z"
  message: Container image "localhost/csi-node-driver-registrar:v1" already present
    on machine and can be accessed by the pod
  metadata:
    name: csi-hostpathplugin-0.18f63ede1d6d32bc
    namespace: kube-system
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:04Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:04Z"
  message: Container created
  metadata:
    name: csi-hostpathplugin-0.18f63ede21f59d3f
    namespace: kube-system
  reason: Created
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:05Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:05Z"
  message: Container started
  metadata:
    name: csi-hostpathplugin-0.18f63ede3cffc27c
    namespace: kube-system
  reason: Started
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:05Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:05Z"
  message: Container image "localhost/livenessprobe:v1" already present on machine
    and can be accessed by the pod
  metadata:
    name: csi-hostpathplugin-0.18f63ede3d6a6f9c
    namespace: kube-system
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:05Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:05Z"
  message: Container created
  metadata:
    name: csi-hostpathplugin-0.18f63ede41337ac6
    namespace: kube-system
  reason: Created
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:05Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:05Z"
  message: Container started
  metadata:
    name: csi-hostpathplugin-0.18f63ede5a8ff542
    namespace: kube-system
  reason: Started
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:05Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:05Z"
  message: Container image "localhost/csi-attacher:v1" already present on machine
    and can be accessed by the pod
  metadata:
    name: csi-hostpathplugin-0.18f63ede5af1790f
    namespace: kube-system
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:06Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:06Z"
  message: Container created
  metadata:
    name: csi-hostpathplugin-0.18f63ede61a8dce9
    namespace: kube-system
  reason: Created
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:06Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:06Z"
  message: Container started
  metadata:
    name: csi-hostpathplugin-0.18f63ede739e43ad
    namespace: kube-system
  reason: Started
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:06Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:06Z"
  message: Container image "localhost/csi-provisioner:v1" already present on machine
    and can be accessed by the pod
  metadata:
    name: csi-hostpathplugin-0.18f63ede7432fc27
    namespace: kube-system
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:06Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:06Z"
  message: Container created
  metadata:
    name: csi-hostpathplugin-0.18f63ede7c3225af
    namespace: kube-system
  reason: Created
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:06Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:06Z"
  message: Container started
  metadata:
    name: csi-hostpathplugin-0.18f63ede8c37aebe
    namespace: kube-system
  reason: Started
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:06Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:06Z"
  message: Container image "localhost/csi-resizer:v1" already present on machine and
    can be accessed by the pod
  metadata:
    name: csi-hostpathplugin-0.18f63ede8c747a2b
    namespace: kube-system
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:06Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:06Z"
  message: Container created
  metadata:
    name: csi-hostpathplugin-0.18f63ede900028b6
    namespace: kube-system
  reason: Created
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:07Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:07Z"
  message: Container started
  metadata:
    name: csi-hostpathplugin-0.18f63ede9c97d693
    namespace: kube-system
  reason: Started
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:07Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:07Z"
  message: Container image "localhost/csi-snapshotter:v1" already present on machine
    and can be accessed by the pod
  metadata:
    name: csi-hostpathplugin-0.18f63ede9d33907c
    namespace: kube-system
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:07Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:07Z"
  message: Container created
  metadata:
    name: csi-hostpathplugin-0.18f63edea185dbe2
    namespace: kube-system
  reason: Created
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:07Z"
  involvedObject:
    kind: Pod
    name: csi-hostpathplugin-0
    namespace: kube-system
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  kind: Event
  lastTimestamp: "2026-12-31T05:17:07Z"
  message: Container started
  metadata:
    name: csi-hostpathplugin-0.18f63edeafb8a561
    namespace: kube-system
  reason: Started
  reportingComponent: kubelet
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:33Z"
  involvedObject:
    kind: Pod
    name: c
    namespace: shop
    uid: 30b67580-74e4-43a1-a93c-392fc2f14f88
  kind: Event
  lastTimestamp: "2026-12-31T05:20:40Z"
  message: 'AttachVolume.Attach failed for volume "pvc-af2349e1-8ddd-489a-8235-86eaf8367498"
    : rpc error: code = ResourceExhausted desc = Cannot attach any more volumes to
    this node (''node1'')'
  metadata:
    name: c.18f63f00ad44dd2e
    namespace: shop
  reason: FailedAttachVolume
  reportingComponent: attachdetach-controller
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-31T05:16:46Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node1
      kubernetes.io/os: linux
      topology.hostpath.csi/node: node1
    name: node1
    uid: 7499ab93-0441-43d2-a956-a054000559f4
  spec: {}
  status:
    allocatable:
      cpu: "2"
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681188Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-31T05:19:41Z"
      lastTransitionTime: "2026-12-31T05:16:47Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.37.3
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
    volumesInUse:
    - kubernetes.io/csi/hostpath.csi.k8s.io^8083c3bb-04d9-11f2-b836-42f14baf3c6b
    - kubernetes.io/csi/hostpath.csi.k8s.io^b9275320-04d9-11f2-b836-42f14baf3c6b
    - kubernetes.io/csi/hostpath.csi.k8s.io^bc843367-04d9-11f2-b836-42f14baf3c6b
    - kubernetes.io/csi/hostpath.csi.k8s.io^c2c36fe2-04d9-11f2-b836-42f14baf3c6b
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2026-12-31T05:19:32Z"
    finalizers:
    - external-provisioner.volume.kubernetes.io/finalizer
    - kubernetes.io/pv-protection
    - external-attacher/hostpath-csi-k8s-io
    name: pvc-af2349e1-8ddd-489a-8235-86eaf8367498
    uid: ac15e4c5-8fb2-48d0-ac17-57b180dad31e
  spec:
    accessModes:
    - ReadWriteOnce
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: c
      namespace: shop
      resourceVersion: "1629"
      uid: af2349e1-8ddd-489a-8235-86eaf8367498
    csi:
      driver: hostpath.csi.k8s.io
      volumeHandle: c2c36fe2-04d9-11f2-b836-42f14baf3c6b
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: topology.hostpath.csi/node
            operator: In
            values:
            - node1
    persistentVolumeReclaimPolicy: Delete
    storageClassName: hostpath
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-31T05:19:32Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      volume.beta.kubernetes.io/storage-provisioner: hostpath.csi.k8s.io
      volume.kubernetes.io/storage-provisioner: hostpath.csi.k8s.io
    creationTimestamp: "2026-12-31T05:19:32Z"
    finalizers:
    - kubernetes.io/pvc-protection
    name: c
    namespace: shop
    uid: af2349e1-8ddd-489a-8235-86eaf8367498
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 10Mi
    storageClassName: hostpath
    volumeMode: Filesystem
    volumeName: pvc-af2349e1-8ddd-489a-8235-86eaf8367498
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 10Mi
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:32Z"
      message: A pod is currently referencing this PVC
      reason: PodUsingPVC
      status: "False"
      type: Unused
    phase: Bound
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T05:17:03Z"
    generation: 1
    labels:
      app.kubernetes.io/component: plugin
      app.kubernetes.io/instance: hostpath.csi.k8s.io
      app.kubernetes.io/name: csi-hostpathplugin
      app.kubernetes.io/part-of: csi-driver-host-path
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: csi-hostpathplugin-6595d8c69c
      statefulset.kubernetes.io/pod-name: csi-hostpathplugin-0
    name: csi-hostpathplugin-0
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: csi-hostpathplugin
      uid: 0442c1fb-344f-46c7-8d25-67418c3f05da
    uid: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  spec:
    containers:
    - args:
      - --driver-name=hostpath.csi.k8s.io
      - hostpath.csi.k8s.io
      image: localhost/hostpathplugin:v1
      name: hostpath
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /var/lib/kubelet/pods
        mountPropagation: Bidirectional
        name: mountpoint-dir
      - mountPath: /var/lib/kubelet/plugins
        mountPropagation: Bidirectional
        name: plugins-dir
      - mountPath: /csi-data-dir
        name: csi-data-dir
      - mountPath: /dev
        name: dev-dir
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nmmg5
        readOnly: true
    - args:
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-hostpath/csi.sock
      - --csi-address=/csi/csi.sock
      image: localhost/csi-node-driver-registrar:v1
      name: node-driver-registrar
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /registration
        name: registration-dir
      - mountPath: /csi-data-dir
        name: csi-data-dir
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nmmg5
        readOnly: true
    - args:
      - --csi-address=/csi/csi.sock
      image: localhost/livenessprobe:v1
      name: liveness-probe
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nmmg5
        readOnly: true
    - args:
      - --csi-address=/csi/csi.sock
      image: localhost/csi-attacher:v1
      name: csi-attacher
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nmmg5
        readOnly: true
    - args:
      - --csi-address=/csi/csi.sock
      image: localhost/csi-provisioner:v1
      name: csi-provisioner
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nmmg5
        readOnly: true
    - args:
      - --csi-address=/csi/csi.sock
      image: localhost/csi-resizer:v1
      name: csi-resizer
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nmmg5
        readOnly: true
    - args:
      - --csi-address=/csi/csi.sock
      image: localhost/csi-snapshotter:v1
      name: csi-snapshotter
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-nmmg5
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - hostPath:
        path: /var/lib/kubelet/plugins/csi-hostpath
        type: DirectoryOrCreate
      name: socket-dir
    - hostPath:
        path: /var/lib/kubelet/pods
        type: DirectoryOrCreate
      name: mountpoint-dir
    - hostPath:
        path: /var/lib/kubelet/plugins_registry
        type: Directory
      name: registration-dir
    - hostPath:
        path: /var/lib/kubelet/plugins
        type: Directory
      name: plugins-dir
    - hostPath:
        path: /var/lib/scratch/csi-hostpath-data/
        type: DirectoryOrCreate
      name: csi-data-dir
    - hostPath:
        path: /dev
        type: Directory
      name: dev-dir
    - name: kube-api-access-nmmg5
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:04Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:03Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: csi-attacher
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:06Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: csi-provisioner
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:06Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: csi-resizer
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:07Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: csi-snapshotter
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:07Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: hostpath
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:04Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: liveness-probe
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:05Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: node-driver-registrar
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:05Z"
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T05:17:04Z"
    generation: 1
    labels:
      app.kubernetes.io/name: snapshot-controller
      pod-template-hash: 6d5574d48d
    name: snapshot-controller-6d5574d48d-lcm4l
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: snapshot-controller-6d5574d48d
      uid: 2c0f2612-c50d-4ffc-addd-014bbdfd3681
    uid: cf971b13-1354-448a-8aeb-8983c4db9abe
  spec:
    containers:
    - image: localhost/snapshot-controller:v1
      name: snapshot-controller
      resources: {}
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-frt5f
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - name: kube-api-access-frt5f
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:05Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:06Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:04Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: snapshot-controller
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:06Z"
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T05:17:04Z"
    generation: 1
    labels:
      app.kubernetes.io/name: snapshot-controller
      pod-template-hash: 6d5574d48d
    name: snapshot-controller-6d5574d48d-x72s5
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: snapshot-controller-6d5574d48d
      uid: 2c0f2612-c50d-4ffc-addd-014bbdfd3681
    uid: 54d2130b-0867-4f38-9c5d-8e009f25f2ee
  spec:
    containers:
    - image: localhost/snapshot-controller:v1
      name: snapshot-controller
      resources: {}
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-b7gc2
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - name: kube-api-access-b7gc2
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:05Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:05Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:04Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: snapshot-controller
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:05Z"
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T05:19:16Z"
    generation: 1
    name: a
    namespace: shop
    uid: acd8e665-66bb-40fb-aad3-1b2b36afed2b
  spec:
    containers:
    - image: localhost/busybox:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-x9h8s
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: a
    - name: kube-api-access-x9h8s
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:21Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:21Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:16Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: app
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:19:21Z"
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T05:19:22Z"
    generation: 1
    name: b
    namespace: shop
    uid: 3ffa40ba-285b-472e-9251-fab48027c033
  spec:
    containers:
    - image: localhost/busybox:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-65fck
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: b
    - name: kube-api-access-65fck
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:32Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:32Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:22Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: app
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:19:32Z"
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T05:19:32Z"
    generation: 1
    name: c
    namespace: shop
    uid: 30b67580-74e4-43a1-a93c-392fc2f14f88
  spec:
    containers:
    - image: localhost/busybox:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-77wrz
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: c
    - name: kube-api-access-77wrz
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:32Z"
      message: no pod sandbox exists
      observedGeneration: 1
      reason: PodSandboxNotReady
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:32Z"
      message: 'containers with unready status: [app]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:32Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: app
      ready: false
      restartCount: 0
      state:
        waiting:
          reason: ContainerCreating
    phase: Pending
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T05:17:41Z"
    generation: 1
    name: db
    namespace: shop
    uid: ca3f25b5-8f5a-41ac-827a-a7a00fb0df5a
  spec:
    containers:
    - image: localhost/busybox:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-ltfnr
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: data
    - name: kube-api-access-ltfnr
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:49Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:49Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:41Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: app
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-31T05:17:49Z"
    phase: Running
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-31T05:17:03Z"
    generation: 1
    labels:
      app.kubernetes.io/component: plugin
      app.kubernetes.io/instance: hostpath.csi.k8s.io
      app.kubernetes.io/name: csi-hostpathplugin
      app.kubernetes.io/part-of: csi-driver-host-path
    managedFields:
    - time: "2026-12-31T05:17:03Z"
    - subresource: status
      time: "2026-12-31T05:17:07Z"
    name: csi-hostpathplugin
    namespace: kube-system
    uid: 0442c1fb-344f-46c7-8d25-67418c3f05da
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: plugin
        app.kubernetes.io/instance: hostpath.csi.k8s.io
        app.kubernetes.io/name: csi-hostpathplugin
        app.kubernetes.io/part-of: csi-driver-host-path
    serviceName: ""
    template:
      metadata: {}
      spec:
        containers:
        - args:
          - --driver-name=hostpath.csi.k8s.io
          - hostpath.csi.k8s.io
          image: localhost/hostpathplugin:v1
          name: hostpath
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
          - mountPath: /var/lib/kubelet/pods
            mountPropagation: Bidirectional
            name: mountpoint-dir
          - mountPath: /var/lib/kubelet/plugins
            mountPropagation: Bidirectional
            name: plugins-dir
          - mountPath: /csi-data-dir
            name: csi-data-dir
          - mountPath: /dev
            name: dev-dir
        - args:
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-hostpath/csi.sock
          - --csi-address=/csi/csi.sock
          image: localhost/csi-node-driver-registrar:v1
          name: node-driver-registrar
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
          - mountPath: /registration
            name: registration-dir
          - mountPath: /csi-data-dir
            name: csi-data-dir
        - args:
          - --csi-address=/csi/csi.sock
          image: localhost/livenessprobe:v1
          name: liveness-probe
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
        - args:
          - --csi-address=/csi/csi.sock
          image: localhost/csi-attacher:v1
          name: csi-attacher
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
        - args:
          - --csi-address=/csi/csi.sock
          image: localhost/csi-provisioner:v1
          name: csi-provisioner
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
        - args:
          - --csi-address=/csi/csi.sock
          image: localhost/csi-resizer:v1
          name: csi-resizer
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
        - args:
          - --csi-address=/csi/csi.sock
          image: localhost/csi-snapshotter:v1
          name: csi-snapshotter
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
        nodeSelector:
          kubernetes.io/hostname: node1
        schedulerName: default-scheduler
        volumes:
        - hostPath:
            path: /var/lib/kubelet/plugins/csi-hostpath
            type: DirectoryOrCreate
          name: socket-dir
        - hostPath:
            path: /var/lib/kubelet/pods
            type: DirectoryOrCreate
          name: mountpoint-dir
        - hostPath:
            path: /var/lib/kubelet/plugins_registry
            type: Directory
          name: registration-dir
        - hostPath:
            path: /var/lib/kubelet/plugins
            type: Directory
          name: plugins-dir
        - hostPath:
            path: /var/lib/scratch/csi-hostpath-data/
            type: DirectoryOrCreate
          name: csi-data-dir
        - hostPath:
            path: /dev
            type: Directory
          name: dev-dir
    updateStrategy:
      rollingUpdate:
        maxUnavailable: 1
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 1
    collisionCount: 0
    currentReplicas: 1
    currentRevision: csi-hostpathplugin-6595d8c69c
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updateRevision: csi-hostpathplugin-6595d8c69c
    updatedReplicas: 1
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata:
    creationTimestamp: "2026-12-31T05:17:41Z"
    finalizers:
    - external-attacher/hostpath-csi-k8s-io
    name: csi-26290fdb4bbe263845fd6c4cae3fd207f0a6cf4cba15d696fe4a9c0a6696ae4c
    uid: 0ac81ada-1c61-44be-9bf6-51093d4d6679
  spec:
    attacher: hostpath.csi.k8s.io
    nodeName: node1
    source:
      persistentVolumeName: pvc-65efbeca-b216-4730-94c7-7ed7b5988456
  status:
    attached: true
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata:
    creationTimestamp: "2026-12-31T05:19:22Z"
    finalizers:
    - external-attacher/hostpath-csi-k8s-io
    name: csi-3f2a70f6d795b75ec116b35b4016a98b3a863889c12c4e9d9088076ba4053210
    uid: 8e3c2bb2-3c12-42b9-ae8c-ddde2357fe5a
  spec:
    attacher: hostpath.csi.k8s.io
    nodeName: node1
    source:
      persistentVolumeName: pvc-a6170941-281f-4b61-90dd-c02b0d6459f1
  status:
    attached: true
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata:
    creationTimestamp: "2026-12-31T05:19:16Z"
    finalizers:
    - external-attacher/hostpath-csi-k8s-io
    name: csi-6699e1dd8fbc15cf70ccd5e33387317d2db3282bb1b52733f220a7e8b6a616ba
    uid: 50348a3f-2acd-4029-8071-43d8e2d5e8e8
  spec:
    attacher: hostpath.csi.k8s.io
    nodeName: node1
    source:
      persistentVolumeName: pvc-9a6a831f-cc36-4eb6-b0a5-7d8fc65e3bcf
  status:
    attached: true
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata:
    creationTimestamp: "2026-12-31T05:19:32Z"
    finalizers:
    - external-attacher/hostpath-csi-k8s-io
    name: csi-97f5cd6df1294b434eefcf1a6b5cd1b4a0e116734901d8bd8deb1ddb1177f0ce
    uid: b9e9abb6-7b80-45dc-8173-f6676f309718
  spec:
    attacher: hostpath.csi.k8s.io
    nodeName: node1
    source:
      persistentVolumeName: pvc-af2349e1-8ddd-489a-8235-86eaf8367498
  status:
    attachError:
      errorCode: 8
      message: 'rpc error: code = ResourceExhausted desc = Cannot attach any more
        volumes to this node (''node1'')'
      time: "2026-12-31T05:20:33Z"
    attached: false
kind: List
