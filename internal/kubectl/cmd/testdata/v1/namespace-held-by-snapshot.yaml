apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - resource: deployments.apps
  - field: involvedObject.uid
    namespace: old
    resource: events
    value: d52aad10-79df-48f6-9877-62b61e64b20c
  - name: old
    resource: namespaces
  - namespace: old
    resource: persistentvolumeclaims
  - labels: app.kubernetes.io/name=snapshot-controller
    namespace: kube-system
    resource: pods
  - namespace: old
    resource: pods
  - resource: statefulsets.apps
  - namespace: old
    resource: statefulsets.apps
  - name: snapcontent-d52aad10-79df-48f6-9877-62b61e64b20c
    resource: volumesnapshotcontents.snapshot.storage.k8s.io
  - namespace: old
    resource: volumesnapshots.snapshot.storage.k8s.io
  time: "2026-12-31T05:22:31.082870254Z"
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
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    managedFields:
    - time: "2026-12-31T05:17:21Z"
    name: node2
  spec:
    drivers: null
  status: {}
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    managedFields:
    - time: "2026-12-31T05:17:37Z"
    name: node3
  spec:
    drivers: null
  status: {}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-31T05:17:04Z"
    generation: 2
    name: snapshot-controller
    namespace: kube-system
    uid: edc0f063-7f64-49d8-81da-8534d4df8f9a
  spec:
    replicas: 0
    selector:
      matchLabels:
        app.kubernetes.io/name: snapshot-controller
    strategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
    template:
      metadata: {}
      spec:
        containers:
        - image: localhost/snapshot-controller:v1
          name: snapshot-controller
          resources: {}
        nodeSelector:
          kubernetes.io/hostname: node1
        schedulerName: default-scheduler
  status: {}
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-31T05:17:38Z"
    deletionTimestamp: "2026-12-31T05:21:01Z"
    labels:
      kubernetes.io/metadata.name: old
    name: old
    uid: a00153e0-3eb1-4bb0-8bee-4141734e0494
  spec: {}
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T05:21:06Z"
      message: All resources successfully discovered
      reason: ResourcesDiscovered
      status: "False"
      type: NamespaceDeletionDiscoveryFailure
    - lastTransitionTime: "2026-12-31T05:21:06Z"
      message: All legacy kube types successfully parsed
      reason: ParsedGroupVersions
      status: "False"
      type: NamespaceDeletionGroupVersionParsingFailure
    - lastTransitionTime: "2026-12-31T05:21:06Z"
      message: All content successfully deleted, may be waiting on finalization
      reason: ContentDeleted
      status: "False"
      type: NamespaceDeletionContentFailure
    - lastTransitionTime: "2026-12-31T05:21:06Z"
      message: 'Some resources are remaining: volumesnapshots.snapshot.storage.k8s.io
        has 1 resource instances'
      reason: SomeResourcesRemain
      status: "True"
      type: NamespaceContentRemaining
    - lastTransitionTime: "2026-12-31T05:21:06Z"
      message: 'Some content in the namespace has finalizers remaining: snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection
        in 1 resource instances, snapshot.storage.kubernetes.io/volumesnapshot-bound-protection
        in 1 resource instances'
      reason: SomeFinalizersRemain
      status: "True"
      type: NamespaceFinalizersRemaining
    phase: Terminating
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
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshot
  metadata:
    creationTimestamp: "2026-12-31T05:19:14Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2026-12-31T05:21:06Z"
    finalizers:
    - snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection
    - snapshot.storage.kubernetes.io/volumesnapshot-bound-protection
    generation: 2
    name: nightly
    namespace: old
    uid: d52aad10-79df-48f6-9877-62b61e64b20c
  spec:
    source:
      persistentVolumeClaimName: data
    volumeSnapshotClassName: csi-hostpath-snapclass
  status:
    boundVolumeSnapshotContentName: snapcontent-d52aad10-79df-48f6-9877-62b61e64b20c
    readyToUse: true
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshotContent
  metadata:
    creationTimestamp: "2026-12-31T05:19:14Z"
    finalizers:
    - snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection
    generation: 1
    name: snapcontent-d52aad10-79df-48f6-9877-62b61e64b20c
    uid: ce6771ee-e5a8-4e62-9371-b05d9e064afe
  spec:
    driver: hostpath.csi.k8s.io
    volumeSnapshotRef:
      apiVersion: snapshot.storage.k8s.io/v1
      kind: VolumeSnapshot
      name: nightly
      namespace: old
      resourceVersion: "1469"
      uid: d52aad10-79df-48f6-9877-62b61e64b20c
  status:
    readyToUse: true
kind: List
