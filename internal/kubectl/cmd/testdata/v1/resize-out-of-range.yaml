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
    - 2026-12-31T05:19:16.103476359Z I1231 05:19:16.102827       1 event.go:395] "Event
      occurred" object="shop/data" fieldPath="" kind="PersistentVolumeClaim" apiVersion="v1"
      type="Normal" reason="Resizing" message="External resizer is resizing volume
      pvc-65efbeca-b216-4730-94c7-7ed7b5988456"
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
    namespace: kube-system
    resource: events
    value: 0704de05-527b-4dc7-9f45-de68eb5fd69c
  - field: involvedObject.uid
    namespace: shop
    resource: events
    value: 65efbeca-b216-4730-94c7-7ed7b5988456
  - name: data
    namespace: shop
    resource: persistentvolumeclaims
  - name: pvc-65efbeca-b216-4730-94c7-7ed7b5988456
    resource: persistentvolumes
  - labels: '!pod-template-generation'
    namespace: kube-system
    resource: pods
  - resource: statefulsets.apps
  time: "2026-12-31T05:20:53.123385885Z"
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
  firstTimestamp: "2026-12-31T05:17:41Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: data
    namespace: shop
    uid: 65efbeca-b216-4730-94c7-7ed7b5988456
  kind: Event
  lastTimestamp: "2026-12-31T05:17:41Z"
  message: External provisioner is provisioning volume for claim "shop/data"
  metadata:
    name: data.18f63ee694e8d4f2
    namespace: shop
  reason: Provisioning
  reportingComponent: hostpath.csi.k8s.io_csi-hostpathplugin-0_7204d5fa-48f8-457f-9e5b-af96c32c68db
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:41Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: data
    namespace: shop
    uid: 65efbeca-b216-4730-94c7-7ed7b5988456
  kind: Event
  lastTimestamp: "2026-12-31T05:17:41Z"
  message: Waiting for a volume to be created either by the external provisioner 'hostpath.csi.k8s.io'
    or manually by the system administrator. If volume creation is delayed, please
    verify that the provisioner is running and correctly registered.
  metadata:
    name: data.18f63ee6950c1db6
    namespace: shop
  reason: ExternalProvisioning
  reportingComponent: persistentvolume-controller
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:17:41Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: data
    namespace: shop
    uid: 65efbeca-b216-4730-94c7-7ed7b5988456
  kind: Event
  lastTimestamp: "2026-12-31T05:17:41Z"
  message: Successfully provisioned volume pvc-65efbeca-b216-4730-94c7-7ed7b5988456
  metadata:
    name: data.18f63ee6959eac9c
    namespace: shop
  reason: ProvisioningSucceeded
  reportingComponent: hostpath.csi.k8s.io_csi-hostpathplugin-0_7204d5fa-48f8-457f-9e5b-af96c32c68db
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:16Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: data
    namespace: shop
    uid: 65efbeca-b216-4730-94c7-7ed7b5988456
  kind: Event
  lastTimestamp: "2026-12-31T05:19:16Z"
  message: External resizer is resizing volume pvc-65efbeca-b216-4730-94c7-7ed7b5988456
  metadata:
    name: data.18f63efca9be7f3f
    namespace: shop
  reason: Resizing
  reportingComponent: external-resizer hostpath.csi.k8s.io
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:16Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: data
    namespace: shop
    uid: 65efbeca-b216-4730-94c7-7ed7b5988456
  kind: Event
  lastTimestamp: "2026-12-31T05:19:16Z"
  message: waiting for an external controller to expand this PVC
  metadata:
    name: data.18f63efca9e2f140
    namespace: shop
  reason: ExternalExpanding
  reportingComponent: volume_expand
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-31T05:19:16Z"
  involvedObject:
    kind: PersistentVolumeClaim
    name: data
    namespace: shop
    uid: 65efbeca-b216-4730-94c7-7ed7b5988456
  kind: Event
  lastTimestamp: "2026-12-31T05:19:16Z"
  message: 'resize volume "pvc-65efbeca-b216-4730-94c7-7ed7b5988456" by resizer "hostpath.csi.k8s.io"
    failed: rpc error: code = OutOfRange desc = Requested capacity 5368709120 exceeds
    maximum allowed 1073741824'
  metadata:
    name: data.18f63efcaa845ae4
    namespace: shop
  reason: VolumeResizeFailed
  reportingComponent: external-resizer hostpath.csi.k8s.io
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2026-12-31T05:17:41Z"
    finalizers:
    - external-provisioner.volume.kubernetes.io/finalizer
    - kubernetes.io/pv-protection
    - external-attacher/hostpath-csi-k8s-io
    name: pvc-65efbeca-b216-4730-94c7-7ed7b5988456
    uid: fa73d931-533b-4df1-9312-7fd5d4ad5dc4
  spec:
    accessModes:
    - ReadWriteOnce
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data
      namespace: shop
      resourceVersion: "400"
      uid: 65efbeca-b216-4730-94c7-7ed7b5988456
    csi:
      driver: hostpath.csi.k8s.io
      volumeHandle: 8083c3bb-04d9-11f2-b836-42f14baf3c6b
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
    lastPhaseTransitionTime: "2026-12-31T05:17:41Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      volume.beta.kubernetes.io/storage-provisioner: hostpath.csi.k8s.io
      volume.kubernetes.io/storage-provisioner: hostpath.csi.k8s.io
    creationTimestamp: "2026-12-31T05:17:41Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - provisioner.storage.kubernetes.io/cloning-protection
    name: data
    namespace: shop
    uid: 65efbeca-b216-4730-94c7-7ed7b5988456
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 5Gi
    storageClassName: hostpath
    volumeMode: Filesystem
    volumeName: pvc-65efbeca-b216-4730-94c7-7ed7b5988456
  status:
    accessModes:
    - ReadWriteOnce
    allocatedResourceStatuses:
      storage: ControllerResizeInfeasible
    allocatedResources:
      storage: 5Gi
    capacity:
      storage: 10Mi
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:17:41Z"
      message: A pod is currently referencing this PVC
      reason: PodUsingPVC
      status: "False"
      type: Unused
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:16Z"
      status: "True"
      type: Resizing
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T05:19:16Z"
      message: 'failed to expand pvc with rpc error: code = OutOfRange desc = Requested
        capacity 5368709120 exceeds maximum allowed 1073741824'
      status: "True"
      type: ControllerResizeError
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
kind: List
