apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  logs:
  - container: helper
    lines:
    - 2026-12-27T12:57:23.235157559Z I1227 12:57:23.233908       1 history.go:84]
      "State changed" driver="elsewhere.example.com" from="WaitingForDriver" to="WaitingForKubelet"
    - 2026-12-27T12:57:23.374612553Z I1227 12:57:23.373248       1 history.go:84]
      "State changed" driver="elsewhere.example.com" from="WaitingForKubelet" to="Registering"
    - 2026-12-27T12:57:24.460529844Z I1227 12:57:24.458573       1 history.go:84]
      "State changed" driver="elsewhere.example.com" from="Registering" to="Registered"
    namespace: kube-system
    pod: elsewhere-spdnk
    start: true
  - container: helper
    lines:
    - 2026-12-27T12:57:16.337448688Z I1227 12:57:16.331294       1 history.go:84]
      "State changed" driver="unanswered.example.com" from="WaitingForDriver" to="WaitingForKubelet"
    - 2026-12-27T12:57:16.376658737Z I1227 12:57:16.369853       1 history.go:84]
      "State changed" driver="unanswered.example.com" from="WaitingForKubelet" to="Registering"
    - 2026-12-27T12:57:16.848676113Z I1227 12:57:16.846264       1 history.go:84]
      "State changed" driver="unanswered.example.com" from="Registering" to="Registered"
    namespace: kube-system
    pod: unanswered-pq2lk
    start: true
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - name: node1
    resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: 5e01a2fc-3d8f-4496-a91d-e856c301ab26
  - name: gone
    resource: nodes
  - name: node1
    resource: nodes
  - name: locked
    namespace: default
    resource: persistentvolumeclaims
  - name: pv-locked
    resource: persistentvolumes
  - field: spec.nodeName
    resource: pods
    value: node1
  - field: spec.nodeName
    namespace: default
    resource: pods
    value: gone
  - name: after-gone
    namespace: default
    resource: pods
  - labels: '!pod-template-generation'
    namespace: kube-system
    resource: pods
  - field: status.phase
    labels: app=elsewhere
    limit: 2
    namespace: kube-system
    resource: pods
    value: Running
  - field: status.phase
    labels: app=unanswered
    limit: 2
    namespace: kube-system
    resource: pods
    value: Running
  - resource: statefulsets.apps
  - resource: volumeattachments.storage.k8s.io
  - name: csi-49505308d49b6bd885a9325a2ad851b1c9f8644a5cd08ee792c4d4da1bd0d699
    resource: volumeattachments.storage.k8s.io
  time: "2026-12-27T12:57:40.89981144Z"
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    managedFields:
    - time: "2026-12-27T12:57:36Z"
    name: node1
  spec:
    drivers:
    - name: healthy-text.example.com
      nodeID: healthy-text-ss7b7
      topologyKeys: null
    - name: sample.example.com
      nodeID: "1"
      topologyKeys: null
    - name: healthy-upstream.example.com
      nodeID: healthy-upstream-bq2sc
      topologyKeys: null
    - name: unanswered.example.com
      nodeID: unanswered-pq2lk
      topologyKeys: null
    - name: disks.example.com
      nodeID: node
      topologyKeys: null
    - name: unprivileged.example.com
      nodeID: unprivileged-49xwk
      topologyKeys: null
    - name: faulty.example.com
      nodeID: node
      topologyKeys: null
    - name: surge.example.com
      nodeID: surge-cbznx
      topologyKeys: null
    - name: elsewhere.example.com
      nodeID: elsewhere-spdnk
      topologyKeys: null
    - name: headless.example.com
      nodeID: headless-7gj2k
      topologyKeys: null
    - name: fuse.example.com
      nodeID: node
      topologyKeys: null
    - name: uninstalled.example.com
      nodeID: node
      topologyKeys: null
    - name: rollout.example.com
      nodeID: rollout-fswb4
      topologyKeys: null
  status: {}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    creationTimestamp: "2026-12-27T12:57:11Z"
    generation: 1
    name: disks
    namespace: kube-system
    uid: 31cfb1db-de46-42a9-8f87-599211cb38ca
  spec:
    selector:
      matchLabels:
        app: disks
    template:
      metadata: {}
      spec:
        containers:
        - args:
          - --driver-name=disks.example.com
          - disks.example.com
          - disks.example.com
          image: localhost/faulty:local
          name: plugin
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
          - mountPath: /var/lib/kubelet/pods
            mountPropagation: Bidirectional
            name: pods
          - mountPath: /var/lib/kubelet/plugins/kubernetes.io
            mountPropagation: Bidirectional
            name: staging
        - args:
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-disks/csi.sock
          - --csi-address=/csi/csi.sock
          image: localhost/registrar:local
          name: helper
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
          - mountPath: /registration
            name: registry
        nodeSelector:
          kubernetes.io/hostname: node1
        schedulerName: default-scheduler
        tolerations:
        - operator: Exists
        volumes:
        - hostPath:
            path: /var/lib/kubelet/plugins/csi-disks
            type: DirectoryOrCreate
          name: socket-dir
        - hostPath:
            path: /var/lib/kubelet/pods
            type: ""
          name: pods
        - hostPath:
            path: /var/lib/kubelet/plugins/kubernetes.io
            type: DirectoryOrCreate
          name: staging
        - hostPath:
            path: /var/lib/kubelet/plugins_registry
            type: DirectoryOrCreate
          name: registry
    updateStrategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
  status:
    currentNumberScheduled: 1
    desiredNumberScheduled: 1
    numberAvailable: 1
    numberMisscheduled: 0
    numberReady: 1
    observedGeneration: 1
    updatedNumberScheduled: 1
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:57:37Z"
  involvedObject:
    kind: Pod
    name: after-gone
    namespace: default
    uid: 5e01a2fc-3d8f-4496-a91d-e856c301ab26
  kind: Event
  lastTimestamp: "2026-12-27T12:57:40Z"
  message: 'AttachVolume.Attach failed for volume "pv-locked" : rpc error: code =
    FailedPrecondition desc = the disk is in use'
  metadata:
    name: after-gone.18f51dada2ffd535
    namespace: default
  reason: FailedAttachVolume
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-27T12:56:21Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      example.com/rack: r1
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node1
      kubernetes.io/os: linux
    name: node1
    uid: f4c49826-6814-4ce4-854f-dd5943d1090c
  spec:
    taints:
    - effect: NoSchedule
      key: gpu
      value: "true"
  status:
    allocatable:
      cpu: "2"
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681188Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-27T12:57:33Z"
      lastTransitionTime: "2026-12-27T12:56:21Z"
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
      kubeletVersion: v1.30.3
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
    volumesInUse:
    - kubernetes.io/csi/churn.example.com^vol-9b729082-e9af-4c11-81f3-bcaece5ba726
    - kubernetes.io/csi/churn.example.com^vol-cc72dce7-42ff-473f-971e-4c62b0b368f8
    - kubernetes.io/csi/disks.example.com^rolling-0001
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2026-12-27T12:57:24Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: pv-locked
    uid: 8a196747-492f-451f-9142-6ad377fe5326
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: locked
      namespace: default
      resourceVersion: "1061"
      uid: 3eaa0cf2-60a5-487a-94b3-4260895a688d
    csi:
      driver: disks.example.com
      volumeHandle: locked-0001
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-27T12:57:26Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-12-27T12:57:25Z"
    finalizers:
    - kubernetes.io/pvc-protection
    name: locked
    namespace: default
    uid: 3eaa0cf2-60a5-487a-94b3-4260895a688d
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Mi
    volumeMode: Filesystem
    volumeName: pv-locked
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    phase: Bound
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:57:36Z"
    name: after-gone
    namespace: default
    uid: 5e01a2fc-3d8f-4496-a91d-e856c301ab26
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-6x2vw
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: locked
    - name: kube-api-access-6x2vw
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:57:36Z"
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:57:36Z"
      message: 'containers with unready status: [app]'
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:57:36Z"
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
    creationTimestamp: "2026-12-27T12:57:12Z"
    labels:
      app: disks
      controller-revision-hash: 5d6f67b794
      pod-template-generation: "1"
    name: disks-rjcff
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: disks
      uid: 31cfb1db-de46-42a9-8f87-599211cb38ca
    uid: 969c06d3-469c-4ef4-970e-b45a23fe8c77
  spec:
    containers:
    - args:
      - --driver-name=disks.example.com
      - disks.example.com
      - disks.example.com
      image: localhost/faulty:local
      name: plugin
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /var/lib/kubelet/pods
        mountPropagation: Bidirectional
        name: pods
      - mountPath: /var/lib/kubelet/plugins/kubernetes.io
        mountPropagation: Bidirectional
        name: staging
    - args:
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-disks/csi.sock
      - --csi-address=/csi/csi.sock
      image: localhost/registrar:local
      name: helper
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
      - mountPath: /registration
        name: registry
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - hostPath:
        path: /var/lib/kubelet/plugins/csi-disks
        type: DirectoryOrCreate
      name: socket-dir
    - hostPath:
        path: /var/lib/kubelet/pods
        type: ""
      name: pods
    - hostPath:
        path: /var/lib/kubelet/plugins/kubernetes.io
        type: DirectoryOrCreate
      name: staging
    - hostPath:
        path: /var/lib/kubelet/plugins_registry
        type: DirectoryOrCreate
      name: registry
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:57:16Z"
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:57:16Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:57:12Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: helper
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:57:16Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: plugin
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:57:14Z"
    phase: Running
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata:
    creationTimestamp: "2026-12-27T12:57:29Z"
    finalizers:
    - external-attacher/disks-example-com
    name: csi-09ce3763b1dc6842ad2b40ffdebd0e62416d96820bf1525ea5740b2d7cd8d7fa
    uid: 63c6a2f5-ab07-4eab-8b99-6e404729b216
  spec:
    attacher: disks.example.com
    nodeName: other
    source:
      persistentVolumeName: pv-rolling
  status:
    attached: true
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata:
    creationTimestamp: "2026-12-27T12:57:36Z"
    finalizers:
    - external-attacher/disks-example-com
    name: csi-49505308d49b6bd885a9325a2ad851b1c9f8644a5cd08ee792c4d4da1bd0d699
    uid: 137b0afe-c363-4b0f-ad1b-b7b84b3cda99
  spec:
    attacher: disks.example.com
    nodeName: node1
    source:
      persistentVolumeName: pv-locked
  status:
    attachError:
      message: 'rpc error: code = FailedPrecondition desc = the disk is in use'
      time: null
    attached: false
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata:
    creationTimestamp: "2026-12-27T12:57:27Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2026-12-27T12:57:32Z"
    finalizers:
    - external-attacher/disks-example-com
    name: csi-c439e19a107e0554d9f0e4e615b86ab00421ba5018f681efcb5f454f7eac8f30
    uid: 78762da0-673d-4215-b0a9-1b033dc8a60d
  spec:
    attacher: disks.example.com
    nodeName: gone
    source:
      persistentVolumeName: pv-locked
  status:
    attached: true
    detachError:
      message: 'rpc error: code = Internal desc = the instance was not found'
      time: null
kind: List
