apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - name: node1
    resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: a06a16fe-4d2d-4bfd-b5b6-8dce8fe6d0cf
  - name: node1
    resource: nodes
  - name: large
    namespace: default
    resource: persistentvolumeclaims
  - name: pv-large
    resource: persistentvolumes
  - field: spec.nodeName
    resource: pods
    value: node1
  - name: large
    namespace: default
    resource: pods
  - resource: statefulsets.apps
  time: "2026-12-27T12:51:35.924718338Z"
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata:
    creationTimestamp: "2026-12-27T12:50:32Z"
    name: faulty.example.com
    uid: 26f96e46-d06b-4125-a624-8f538a671a49
  spec:
    attachRequired: false
    fsGroupPolicy: File
    podInfoOnMount: false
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
    - time: "2026-12-27T12:51:21Z"
    name: node1
  spec:
    drivers:
    - name: healthy-released.example.com
      nodeID: healthy-released-bxs7d
      topologyKeys: null
    - name: healthy-text.example.com
      nodeID: healthy-text-wzkx2
      topologyKeys: null
    - name: healthy-json.example.com
      nodeID: healthy-json-cfkpr
      topologyKeys: null
    - name: sample.example.com
      nodeID: "1"
      topologyKeys: null
    - name: unanswered.example.com
      nodeID: unanswered-cmvbq
      topologyKeys: null
    - name: disks.example.com
      nodeID: node
      topologyKeys: null
    - name: faulty.example.com
      nodeID: node
      topologyKeys: null
    - name: headless.example.com
      nodeID: headless-hzvhp
      topologyKeys: null
    - name: fuse.example.com
      nodeID: node
      topologyKeys: null
  status: {}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    creationTimestamp: "2026-12-27T12:50:32Z"
    generation: 1
    name: faulty
    namespace: kube-system
    uid: 8e5642b9-b966-4804-b057-259430c1a542
  spec:
    selector:
      matchLabels:
        app: faulty
    template:
      metadata: {}
      spec:
        containers:
        - args:
          - --driver-name=faulty.example.com
          - faulty.example.com
          - faulty.example.com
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
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-faulty/csi.sock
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
            path: /var/lib/kubelet/plugins/csi-faulty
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
  firstTimestamp: "2026-12-27T12:50:49Z"
  involvedObject:
    kind: Pod
    name: large
    namespace: default
    uid: a06a16fe-4d2d-4bfd-b5b6-8dce8fe6d0cf
  kind: Event
  lastTimestamp: "2026-12-27T12:50:49Z"
  message: 'Unable to attach or mount volumes: unmounted volumes=[data kube-api-access-ts22g],
    unattached volumes=[], failed to process volumes=[data]: error processing PVC
    default/large: PVC is not bound'
  metadata:
    name: large.18f51d4e8dd6d80a
    namespace: default
  reason: FailedMount
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:33Z"
  involvedObject:
    kind: Pod
    name: large
    namespace: default
    uid: a06a16fe-4d2d-4bfd-b5b6-8dce8fe6d0cf
  kind: Event
  lastTimestamp: "2026-12-27T12:51:33Z"
  message: Setting volume ownership for a06a16fe-4d2d-4bfd-b5b6-8dce8fe6d0cf/volumes/kubernetes.io~csi/pv-large/mount
    is taking longer than expected, consider using OnRootMismatch - https://kubernetes.io/docs/tasks/configure-pod-container/security-context/#configure-volume-permission-and-ownership-change-policy-for-pods
  metadata:
    name: large.18f51d58ce4d5cff
    namespace: default
  reason: VolumePermissionChangeInProgress
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-12-27T12:49:35Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      example.com/rack: r1
      example.com/zone-json: a
      example.com/zone-released: a
      example.com/zone-text: a
      example.com/zone-upstream: a
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node1
      kubernetes.io/os: linux
    name: node1
    uid: 6b852f97-92a9-4b4d-a67e-3766f3402614
  spec: {}
  status:
    allocatable:
      cpu: "2"
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681188Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-27T12:51:24Z"
      lastTransitionTime: "2026-12-27T12:49:35Z"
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
    - kubernetes.io/csi/churn.example.com^vol-902d8822-dd4b-4223-a0d5-58b60744840b
    - kubernetes.io/csi/churn.example.com^vol-e7897716-280d-47b1-95be-22dad1ff29d1
    - kubernetes.io/csi/disks.example.com^locked-0001
    - kubernetes.io/csi/disks.example.com^rolling-0001
    - kubernetes.io/csi/unanswered.example.com^vol-unanswered
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2026-12-27T12:50:47Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: pv-large
    uid: 49614998-94ee-4491-be7e-121826b548fa
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: large
      namespace: default
      resourceVersion: "1296"
      uid: a3371bc2-e45f-4fb1-b723-4f880e64ffc8
    csi:
      driver: faulty.example.com
      volumeHandle: large-0001
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-27T12:50:54Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-12-27T12:50:48Z"
    finalizers:
    - kubernetes.io/pvc-protection
    name: large
    namespace: default
    uid: a3371bc2-e45f-4fb1-b723-4f880e64ffc8
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Mi
    volumeMode: Filesystem
    volumeName: pv-large
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:54Z"
      message: A pod is currently referencing this PVC
      reason: PodUsingPVC
      status: "False"
      type: Unused
    phase: Bound
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:50:48Z"
    generation: 1
    name: large
    namespace: default
    uid: a06a16fe-4d2d-4bfd-b5b6-8dce8fe6d0cf
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-ts22g
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    securityContext:
      fsGroup: 2000
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: large
    - name: kube-api-access-ts22g
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:48Z"
      message: no pod sandbox exists
      observedGeneration: 1
      reason: PodSandboxNotReady
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:48Z"
      message: 'containers with unready status: [app]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:48Z"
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
    creationTimestamp: "2026-12-27T12:50:35Z"
    generation: 1
    labels:
      app: faulty
      controller-revision-hash: 86d75587db
      pod-template-generation: "1"
    name: faulty-2vkhq
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: faulty
      uid: 8e5642b9-b966-4804-b057-259430c1a542
    uid: f1574040-6f3d-4818-927c-d59c70b4c26f
  spec:
    containers:
    - args:
      - --driver-name=faulty.example.com
      - faulty.example.com
      - faulty.example.com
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
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-faulty/csi.sock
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
        path: /var/lib/kubelet/plugins/csi-faulty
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
      lastTransitionTime: "2026-12-27T12:50:37Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:38Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:35Z"
      observedGeneration: 1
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
          startedAt: "2026-12-27T12:50:38Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: plugin
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:50:37Z"
    phase: Running
kind: List
