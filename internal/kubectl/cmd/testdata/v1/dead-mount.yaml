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
    value: 3203e907-e65f-4973-80c5-a26e47f72f15
  - name: node1
    resource: nodes
  - name: fuse
    namespace: default
    resource: persistentvolumeclaims
  - name: pv-fuse
    resource: persistentvolumes
  - field: spec.nodeName
    resource: pods
    value: node1
  - name: fuse
    namespace: default
    resource: pods
  - resource: statefulsets.apps
  time: "2026-12-27T12:51:38.081207929Z"
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata:
    creationTimestamp: "2026-12-27T12:50:47Z"
    name: fuse.example.com
    uid: 164bfda8-50b6-4800-abc0-5562f87a9004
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
    creationTimestamp: "2026-12-27T12:50:48Z"
    generation: 1
    name: fuse
    namespace: kube-system
    uid: b7c22971-a216-4ef9-b6a8-10b933b53d69
  spec:
    selector:
      matchLabels:
        app: fuse
    template:
      metadata: {}
      spec:
        containers:
        - args:
          - --driver-name=fuse.example.com
          - fuse.example.com
          - fuse.example.com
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
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-fuse/csi.sock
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
            path: /var/lib/kubelet/plugins/csi-fuse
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
  firstTimestamp: "2026-12-27T12:51:11Z"
  involvedObject:
    kind: Pod
    name: fuse
    namespace: default
    uid: 3203e907-e65f-4973-80c5-a26e47f72f15
  kind: Event
  lastTimestamp: "2026-12-27T12:51:11Z"
  message: 'Unable to attach or mount volumes: unmounted volumes=[data kube-api-access-ggh7k],
    unattached volumes=[], failed to process volumes=[data]: error processing PVC
    default/fuse: PVC is not bound'
  metadata:
    name: fuse.18f51d53ba3f9b56
    namespace: default
  reason: FailedMount
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:28Z"
  involvedObject:
    kind: Pod
    name: fuse
    namespace: default
    uid: 3203e907-e65f-4973-80c5-a26e47f72f15
  kind: Event
  lastTimestamp: "2026-12-27T12:51:35Z"
  message: Container image "localhost/pause:local" already present on machine and
    can be accessed by the pod
  metadata:
    name: fuse.18f51d578d85a532
    namespace: default
  reason: Pulled
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:28Z"
  involvedObject:
    kind: Pod
    name: fuse
    namespace: default
    uid: 3203e907-e65f-4973-80c5-a26e47f72f15
  kind: Event
  lastTimestamp: "2026-12-27T12:51:28Z"
  message: Container created
  metadata:
    name: fuse.18f51d578e32e8b0
    namespace: default
  reason: Created
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:28Z"
  involvedObject:
    kind: Pod
    name: fuse
    namespace: default
    uid: 3203e907-e65f-4973-80c5-a26e47f72f15
  kind: Event
  lastTimestamp: "2026-12-27T12:51:28Z"
  message: Container started
  metadata:
    name: fuse.18f51d57a18d5847
    namespace: default
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:35Z"
  involvedObject:
    kind: Pod
    name: fuse
    namespace: default
    uid: 3203e907-e65f-4973-80c5-a26e47f72f15
  kind: Event
  lastTimestamp: "2026-12-27T12:51:35Z"
  message: 'Error: failed to generate container "d72a28f9ed078b4001ffea081b73345e08014bec33cb7879c1d21c2a2553fc88"
    spec: failed to generate spec: failed to stat "/var/lib/kubelet/pods/3203e907-e65f-4973-80c5-a26e47f72f15/volumes/kubernetes.io~csi/pv-fuse/mount":
    stat /var/lib/kubelet/pods/3203e907-e65f-4973-80c5-a26e47f72f15/volumes/kubernetes.io~csi/pv-fuse/mount:
    transport endpoint is not connected'
  metadata:
    name: fuse.18f51d593e9c19c9
    namespace: default
  reason: Failed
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
    creationTimestamp: "2026-12-27T12:51:10Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: pv-fuse
    uid: 970210e6-7302-4aa2-88ac-91ff3c34dd5f
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: fuse
      namespace: default
      resourceVersion: "1917"
      uid: 6989578e-9193-4a4b-b14a-6b767c974188
    csi:
      driver: fuse.example.com
      volumeHandle: fuse-0001
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-27T12:51:11Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-12-27T12:51:10Z"
    finalizers:
    - kubernetes.io/pvc-protection
    name: fuse
    namespace: default
    uid: 6989578e-9193-4a4b-b14a-6b767c974188
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Mi
    volumeMode: Filesystem
    volumeName: pv-fuse
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:11Z"
      message: A pod is currently referencing this PVC
      reason: PodUsingPVC
      status: "False"
      type: Unused
    phase: Bound
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:51:11Z"
    generation: 1
    name: fuse
    namespace: default
    uid: 3203e907-e65f-4973-80c5-a26e47f72f15
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-ggh7k
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: fuse
    - name: kube-api-access-ggh7k
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:28Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:35Z"
      message: 'containers with unready status: [app]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:11Z"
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
        terminated:
          containerID: containerd://30b8832168c470f45c1da84511f15ea9a8be30b86d89336800cf36a84d2a4af6
          exitCode: 137
          finishedAt: "2026-12-27T12:51:34Z"
          reason: Error
          startedAt: "2026-12-27T12:51:28Z"
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:50:48Z"
    generation: 1
    labels:
      app: fuse
      controller-revision-hash: 7b557f48cd
      pod-template-generation: "1"
    name: fuse-lmnmr
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: fuse
      uid: b7c22971-a216-4ef9-b6a8-10b933b53d69
    uid: ca77d826-845d-471a-8157-602b2e0b0f65
  spec:
    containers:
    - args:
      - --driver-name=fuse.example.com
      - fuse.example.com
      - fuse.example.com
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
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-fuse/csi.sock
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
        path: /var/lib/kubelet/plugins/csi-fuse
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
      lastTransitionTime: "2026-12-27T12:50:50Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:31Z"
      observedGeneration: 1
      status: "True"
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
      name: helper
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:50:51Z"
    - image: ""
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://d510c2ae2caacd3fc6b2cfed8987dd68d35680c40ba966d0aea091bdae53e456
          exitCode: 137
          finishedAt: "2026-12-27T12:51:30Z"
          reason: Error
          startedAt: "2026-12-27T12:50:50Z"
      name: plugin
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:51:31Z"
    phase: Running
kind: List
