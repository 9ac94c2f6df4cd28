apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  logs:
  - container: helper
    lines:
    - 2026-12-27T12:50:36.059149874Z I1227 12:50:36.051540       1 history.go:84]
      "State changed" driver="disks.example.com" from="WaitingForDriver" to="WaitingForKubelet"
    - 2026-12-27T12:50:36.749244767Z I1227 12:50:36.746538       1 history.go:84]
      "State changed" driver="disks.example.com" from="WaitingForKubelet" to="Registering"
    - 2026-12-27T12:50:38.283739880Z I1227 12:50:38.280546       1 history.go:84]
      "State changed" driver="disks.example.com" from="Registering" to="Registered"
    namespace: kube-system
    pod: disks-vj6sx
    start: true
  - container: helper
    lines:
    - 2026-12-27T12:50:36.227090788Z I1227 12:50:36.208319       1 history.go:84]
      "State changed" driver="unanswered.example.com" from="WaitingForDriver" to="WaitingForKubelet"
    - 2026-12-27T12:50:36.742506339Z I1227 12:50:36.741071       1 history.go:84]
      "State changed" driver="unanswered.example.com" from="WaitingForKubelet" to="Registering"
    - 2026-12-27T12:50:37.889816918Z I1227 12:50:37.881955       1 history.go:84]
      "State changed" driver="unanswered.example.com" from="Registering" to="Registered"
    namespace: kube-system
    pod: unanswered-cmvbq
    start: true
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - resource: csinodes.storage.k8s.io
  - name: node1
    resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - resource: deployments.apps
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: 3282c036-68ef-405d-8428-e018ffba0c9a
  - name: node1
    resource: nodes
  - name: stranded
    namespace: default
    resource: persistentvolumeclaims
  - name: pv-stranded
    resource: persistentvolumes
  - field: spec.nodeName
    resource: pods
    value: node1
  - name: stranded
    namespace: default
    resource: pods
  - field: status.phase
    labels: app=disks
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
  - name: csi-43b61810d3ca63f0b19897b2fbc0f1c52b35176f4ccbc5a7c3ff2889f69b57c7
    resource: volumeattachments.storage.k8s.io
  time: "2026-12-27T12:51:49.026044366Z"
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
  status: {}
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:06Z"
  involvedObject:
    kind: Pod
    name: stranded
    namespace: default
    uid: 3282c036-68ef-405d-8428-e018ffba0c9a
  kind: Event
  lastTimestamp: "2026-12-27T12:51:06Z"
  message: 'Unable to attach or mount volumes: unmounted volumes=[data kube-api-access-p8hd5],
    unattached volumes=[], failed to process volumes=[data]: error processing PVC
    default/stranded: PVC is not bound'
  metadata:
    name: stranded.18f51d52900c535e
    namespace: default
  reason: FailedMount
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:23Z"
  involvedObject:
    kind: Pod
    name: stranded
    namespace: default
    uid: 3282c036-68ef-405d-8428-e018ffba0c9a
  kind: Event
  lastTimestamp: "2026-12-27T12:51:23Z"
  message: Container image "localhost/pause:local" already present on machine and
    can be accessed by the pod
  metadata:
    name: stranded.18f51d56812e5795
    namespace: default
  reason: Pulled
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:23Z"
  involvedObject:
    kind: Pod
    name: stranded
    namespace: default
    uid: 3282c036-68ef-405d-8428-e018ffba0c9a
  kind: Event
  lastTimestamp: "2026-12-27T12:51:23Z"
  message: Container created
  metadata:
    name: stranded.18f51d5685f7f6c7
    namespace: default
  reason: Created
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:24Z"
  involvedObject:
    kind: Pod
    name: stranded
    namespace: default
    uid: 3282c036-68ef-405d-8428-e018ffba0c9a
  kind: Event
  lastTimestamp: "2026-12-27T12:51:24Z"
  message: Container started
  metadata:
    name: stranded.18f51d569b64bc3d
    namespace: default
  reason: Started
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Normal
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:29Z"
  involvedObject:
    kind: Pod
    name: stranded
    namespace: default
    uid: 3282c036-68ef-405d-8428-e018ffba0c9a
  kind: Event
  lastTimestamp: "2026-12-27T12:51:29Z"
  message: Stopping container app
  metadata:
    name: stranded.18f51d57d42b8a26
    namespace: default
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Normal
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
    creationTimestamp: "2026-12-27T12:51:05Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: pv-stranded
    uid: 336beb01-d0d4-4f36-9879-114be403c69a
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: stranded
      namespace: default
      resourceVersion: "1773"
      uid: c6cbd08d-ebd1-46c8-94b6-de831e76e487
    csi:
      driver: uninstalled.example.com
      volumeHandle: stranded-0001
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-27T12:51:06Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-12-27T12:51:06Z"
    finalizers:
    - kubernetes.io/pvc-protection
    name: stranded
    namespace: default
    uid: c6cbd08d-ebd1-46c8-94b6-de831e76e487
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Mi
    volumeMode: Filesystem
    volumeName: pv-stranded
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:29Z"
      message: No pods are currently referencing this PVC
      reason: NoPodsUsingPVC
      status: "True"
      type: Unused
    phase: Bound
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:51:06Z"
    deletionGracePeriodSeconds: 30
    deletionTimestamp: "2026-12-27T12:51:59Z"
    generation: 2
    name: stranded
    namespace: default
    uid: 3282c036-68ef-405d-8428-e018ffba0c9a
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-p8hd5
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: stranded
    - name: kube-api-access-p8hd5
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:29Z"
      message: pod sandbox is not ready
      observedGeneration: 2
      reason: PodSandboxNotReady
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:29Z"
      observedGeneration: 2
      reason: PodFailed
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:06Z"
      observedGeneration: 2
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
          containerID: containerd://0a16f95b4872ba2b20f3fa2ee8d47885def2b6e3bbdc41c0df96ac4af5d6046d
          exitCode: 143
          finishedAt: "2026-12-27T12:51:29Z"
          reason: Error
          startedAt: "2026-12-27T12:51:24Z"
    phase: Failed
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata:
    creationTimestamp: "2026-12-27T12:51:29Z"
    name: csi-43b61810d3ca63f0b19897b2fbc0f1c52b35176f4ccbc5a7c3ff2889f69b57c7
    uid: 0e9aeec7-6831-4ae8-bb4e-62eef8bf9266
  spec:
    attacher: uninstalled.example.com
    nodeName: node1
    source:
      persistentVolumeName: pv-stranded
  status:
    attached: false
kind: List
