apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  logs:
  - container: csi-attacher
    lines:
    - '2026-12-31T05:19:45.849349520Z I1231 05:19:45.849005       1 csi_handler.go:246]
      "Error processing" VolumeAttachment="csi-97f5cd6df1294b434eefcf1a6b5cd1b4a0e116734901d8bd8deb1ddb1177f0ce"
      err="failed to attach: rpc error: code = ResourceExhausted desc = Cannot attach
      any more volumes to this node (''node1'')"'
    - '2026-12-31T05:20:01.857615389Z I1231 05:20:01.857525       1 csi_handler.go:246]
      "Error processing" VolumeAttachment="csi-97f5cd6df1294b434eefcf1a6b5cd1b4a0e116734901d8bd8deb1ddb1177f0ce"
      err="failed to attach: rpc error: code = ResourceExhausted desc = Cannot attach
      any more volumes to this node (''node1'')"'
    - '2026-12-31T05:20:33.861562973Z I1231 05:20:33.861487       1 csi_handler.go:246]
      "Error processing" VolumeAttachment="csi-97f5cd6df1294b434eefcf1a6b5cd1b4a0e116734901d8bd8deb1ddb1177f0ce"
      err="failed to attach: rpc error: code = ResourceExhausted desc = Cannot attach
      any more volumes to this node (''node1'')"'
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
    - '2026-12-31T05:19:30.678168835Z I1231 05:19:30.677106       1 snapshot_controller.go:373]
      createSnapshotWrapper: CreateSnapshot for content snapcontent-5de658a1-9494-4909-ae75-d9b68144f952
      returned error: rpc error: code = Unknown desc = failed create snapshot: exit
      status 1: tar: can''t change directory to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'':
      No such file or directory'
    - '2026-12-31T05:19:46.716530527Z I1231 05:19:46.716369       1 snapshot_controller.go:373]
      createSnapshotWrapper: CreateSnapshot for content snapcontent-5de658a1-9494-4909-ae75-d9b68144f952
      returned error: rpc error: code = Unknown desc = failed create snapshot: exit
      status 1: tar: can''t change directory to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'':
      No such file or directory'
    - '2026-12-31T05:20:18.735845015Z I1231 05:20:18.735491       1 snapshot_controller.go:373]
      createSnapshotWrapper: CreateSnapshot for content snapcontent-5de658a1-9494-4909-ae75-d9b68144f952
      returned error: rpc error: code = Unknown desc = failed create snapshot: exit
      status 1: tar: can''t change directory to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'':
      No such file or directory'
    namespace: kube-system
    pod: csi-hostpathplugin-0
  - container: hostpath
    lines:
    - '2026-12-31T05:19:45.838751272Z E1231 05:19:45.837364       1 server.go:107]
      GRPC error: rpc error: code = ResourceExhausted desc = Cannot attach any more
      volumes to this node (''node1'')'
    - '2026-12-31T05:20:01.850806264Z E1231 05:20:01.850703       1 server.go:107]
      GRPC error: rpc error: code = ResourceExhausted desc = Cannot attach any more
      volumes to this node (''node1'')'
    - '2026-12-31T05:20:33.858205138Z E1231 05:20:33.858129       1 server.go:107]
      GRPC error: rpc error: code = ResourceExhausted desc = Cannot attach any more
      volumes to this node (''node1'')'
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
  - resource: daemonsets.apps
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: a8983d37-c08b-4cd4-ab84-11aeaf8cea33
  - field: involvedObject.uid
    namespace: kube-system
    resource: events
    value: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  - field: involvedObject.uid
    namespace: shop
    resource: events
    value: 25edb3ee-f402-4a94-a469-ef6ba79c6c47
  - field: involvedObject.uid
    namespace: shop
    resource: events
    value: 797be054-efa2-4bc9-9ddf-85438c730b0b
  - name: logs
    namespace: shop
    resource: persistentvolumeclaims
  - name: restored
    namespace: shop
    resource: persistentvolumeclaims
  - name: pvc-88b8764f-3f36-4bdc-a050-457704e79904
    resource: persistentvolumes
  - labels: '!pod-template-generation'
    namespace: kube-system
    resource: pods
  - name: restore
    namespace: shop
    resource: pods
  - resource: statefulsets.apps
  - name: hostpath
    resource: storageclasses.storage.k8s.io
  - name: csi-hostpath-snapclass
    resource: volumesnapshotclasses.snapshot.storage.k8s.io
  - name: snapcontent-5de658a1-9494-4909-ae75-d9b68144f952
    resource: volumesnapshotcontents.snapshot.storage.k8s.io
  - name: backup
    namespace: shop
    resource: volumesnapshots.snapshot.storage.k8s.io
  time: "2026-12-31T05:20:52.898561191Z"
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
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:15Z"
  involvedObject:
    kind: VolumeSnapshotContent
    name: snapcontent-5de658a1-9494-4909-ae75-d9b68144f952
    uid: a8983d37-c08b-4cd4-ab84-11aeaf8cea33
  kind: Event
  lastTimestamp: "2026-12-31T05:19:15Z"
  message: 'Failed to create snapshot: failed to take snapshot of the volume b8693061-04d9-11f2-b836-42f14baf3c6b:
    "rpc error: code = Unknown desc = failed create snapshot: exit status 1: tar:
    can''t change directory to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'':
    No such file or directory\n"'
  metadata:
    name: snapcontent-5de658a1-9494-4909-ae75-d9b68144f952.18f63efc8d176f8d
    namespace: default
  reason: SnapshotCreationFailed
  reportingComponent: csi-snapshotter hostpath.csi.k8s.io
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:16Z"
  involvedObject:
    kind: VolumeSnapshotContent
    name: snapcontent-5de658a1-9494-4909-ae75-d9b68144f952
    uid: a8983d37-c08b-4cd4-ab84-11aeaf8cea33
  kind: Event
  lastTimestamp: "2026-12-31T05:19:16Z"
  message: 'Failed to check and update snapshot content: failed to take snapshot of
    the volume b8693061-04d9-11f2-b836-42f14baf3c6b: "rpc error: code = Unknown desc
    = failed create snapshot: exit status 1: tar: can''t change directory to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'':
    No such file or directory\n"'
  metadata:
    name: snapcontent-5de658a1-9494-4909-ae75-d9b68144f952.18f63efcc9ee4be2
    namespace: default
  reason: SnapshotContentCheckandUpdateFailed
  reportingComponent: csi-snapshotter hostpath.csi.k8s.io
  reportingInstance: ""
  source: {}
  type: Warning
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
  eventTime: "2026-12-31T05:19:15.964428Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: restore
    namespace: shop
    uid: 797be054-efa2-4bc9-9ddf-85438c730b0b
  kind: Event
  lastTimestamp: null
  message: '0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    name: restore.18f63efca2c28d51
    namespace: shop
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: "2026-12-31T05:19:16.278655Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: restore
    namespace: shop
    uid: 797be054-efa2-4bc9-9ddf-85438c730b0b
  kind: Event
  lastTimestamp: null
  message: '0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    name: restore.18f63efcb57d46cb
    namespace: shop
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: ""
  series:
    count: 2
    lastObservedTime: "2026-12-31T05:19:16.286660Z"
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:15Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: restored
    namespace: shop
    uid: 25edb3ee-f402-4a94-a469-ef6ba79c6c47
  kind: Event
  lastTimestamp: "2026-12-31T05:20:18Z"
  message: External provisioner is provisioning volume for claim "shop/restored"
  metadata:
    name: restored.18f63efc983c02a1
    namespace: shop
  reason: Provisioning
  reportingComponent: hostpath.csi.k8s.io_csi-hostpathplugin-0_7204d5fa-48f8-457f-9e5b-af96c32c68db
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:15Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: restored
    namespace: shop
    uid: 25edb3ee-f402-4a94-a469-ef6ba79c6c47
  kind: Event
  lastTimestamp: "2026-12-31T05:20:46Z"
  message: Waiting for a volume to be created either by the external provisioner 'hostpath.csi.k8s.io'
    or manually by the system administrator. If volume creation is delayed, please
    verify that the provisioner is running and correctly registered.
  metadata:
    name: restored.18f63efc98746d4a
    namespace: shop
  reason: ExternalProvisioning
  reportingComponent: persistentvolume-controller
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:15Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: restored
    namespace: shop
    uid: 25edb3ee-f402-4a94-a469-ef6ba79c6c47
  kind: Event
  lastTimestamp: "2026-12-31T05:20:18Z"
  message: 'error getting handle for DataSource Type VolumeSnapshot by Name backup:
    snapshot backup is not Ready'
  metadata:
    name: restored.18f63efc993b21e7
    namespace: shop
  reason: ProvisioningFailed
  reportingComponent: hostpath.csi.k8s.io_csi-hostpathplugin-0_7204d5fa-48f8-457f-9e5b-af96c32c68db
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2026-12-31T05:19:15Z"
    finalizers:
    - external-provisioner.volume.kubernetes.io/finalizer
    - kubernetes.io/pv-protection
    name: pvc-88b8764f-3f36-4bdc-a050-457704e79904
    uid: 6315c89c-43c7-4f87-87fa-b7f9febb562d
  spec:
    accessModes:
    - ReadWriteOnce
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: logs
      namespace: shop
      resourceVersion: "1487"
      uid: 88b8764f-3f36-4bdc-a050-457704e79904
    csi:
      driver: hostpath.csi.k8s.io
      volumeHandle: b8693061-04d9-11f2-b836-42f14baf3c6b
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
    lastPhaseTransitionTime: "2026-12-31T05:19:15Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      volume.beta.kubernetes.io/storage-provisioner: hostpath.csi.k8s.io
      volume.kubernetes.io/storage-provisioner: hostpath.csi.k8s.io
    creationTimestamp: "2026-12-31T05:19:15Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - snapshot.storage.kubernetes.io/pvc-as-source-protection
    name: logs
    namespace: shop
    uid: 88b8764f-3f36-4bdc-a050-457704e79904
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 10Mi
    storageClassName: hostpath
    volumeMode: Filesystem
    volumeName: pvc-88b8764f-3f36-4bdc-a050-457704e79904
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 10Mi
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:15Z"
      message: No pods are currently referencing this PVC
      reason: NoPodsUsingPVC
      status: "True"
      type: Unused
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      volume.beta.kubernetes.io/storage-provisioner: hostpath.csi.k8s.io
      volume.kubernetes.io/storage-provisioner: hostpath.csi.k8s.io
    creationTimestamp: "2026-12-31T05:19:15Z"
    finalizers:
    - kubernetes.io/pvc-protection
    name: restored
    namespace: shop
    uid: 25edb3ee-f402-4a94-a469-ef6ba79c6c47
  spec:
    accessModes:
    - ReadWriteOnce
    dataSource:
      apiGroup: snapshot.storage.k8s.io
      kind: VolumeSnapshot
      name: backup
    dataSourceRef:
      apiGroup: snapshot.storage.k8s.io
      kind: VolumeSnapshot
      name: backup
    resources:
      requests:
        storage: 10Mi
    storageClassName: hostpath
    volumeMode: Filesystem
  status:
    phase: Pending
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
    creationTimestamp: "2026-12-31T05:19:15Z"
    generation: 1
    name: restore
    namespace: shop
    uid: 797be054-efa2-4bc9-9ddf-85438c730b0b
  spec:
    containers:
    - image: localhost/busybox:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-lgc2l
        readOnly: true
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
        claimName: restored
    - name: kube-api-access-lgc2l
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:15Z"
      message: '0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.
        not found'
      observedGeneration: 1
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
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
  kind: StorageClass
  metadata:
    creationTimestamp: "2026-12-31T05:17:37Z"
    name: hostpath
    uid: 6bba57db-7553-4c2a-abac-b8254be9a3fe
  provisioner: hostpath.csi.k8s.io
  volumeBindingMode: Immediate
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshot
  metadata:
    creationTimestamp: "2026-12-31T05:19:15Z"
    finalizers:
    - snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection
    - snapshot.storage.kubernetes.io/volumesnapshot-bound-protection
    generation: 1
    name: backup
    namespace: shop
    uid: 5de658a1-9494-4909-ae75-d9b68144f952
  spec:
    source:
      persistentVolumeClaimName: logs
    volumeSnapshotClassName: csi-hostpath-snapclass
  status:
    boundVolumeSnapshotContentName: snapcontent-5de658a1-9494-4909-ae75-d9b68144f952
    error:
      message: 'Failed to check and update snapshot content: failed to take snapshot
        of the volume b8693061-04d9-11f2-b836-42f14baf3c6b: "rpc error: code = Unknown
        desc = failed create snapshot: exit status 1: tar: can''t change directory
        to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'': No such file or
        directory\n"'
    readyToUse: false
- apiVersion: snapshot.storage.k8s.io/v1
  driver: hostpath.csi.k8s.io
  kind: VolumeSnapshotClass
  metadata:
    creationTimestamp: "2026-12-31T05:17:03Z"
    generation: 1
    labels:
      app.kubernetes.io/component: volumesnapshotclass
      app.kubernetes.io/instance: hostpath.csi.k8s.io
      app.kubernetes.io/name: csi-hostpath-snapclass
      app.kubernetes.io/part-of: csi-driver-host-path
    name: csi-hostpath-snapclass
    uid: b4e76b92-de3d-43b1-860e-c3c9fc537b58
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshotContent
  metadata:
    creationTimestamp: "2026-12-31T05:19:15Z"
    finalizers:
    - snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection
    generation: 1
    name: snapcontent-5de658a1-9494-4909-ae75-d9b68144f952
    uid: a8983d37-c08b-4cd4-ab84-11aeaf8cea33
  spec:
    driver: hostpath.csi.k8s.io
    volumeSnapshotRef:
      apiVersion: snapshot.storage.k8s.io/v1
      kind: VolumeSnapshot
      name: backup
      namespace: shop
      resourceVersion: "1498"
      uid: 5de658a1-9494-4909-ae75-d9b68144f952
  status:
    error:
      message: 'Failed to check and update snapshot content: failed to take snapshot
        of the volume b8693061-04d9-11f2-b836-42f14baf3c6b: "rpc error: code = Unknown
        desc = failed create snapshot: exit status 1: tar: can''t change directory
        to ''/csi-data-dir/b8693061-04d9-11f2-b836-42f14baf3c6b'': No such file or
        directory\n"'
    readyToUse: false
kind: List
