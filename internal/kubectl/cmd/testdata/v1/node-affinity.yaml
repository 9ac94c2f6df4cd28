apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  logs:
  - container: helper
    lines:
    - 2026-12-27T12:50:43.467457903Z I1227 12:50:43.465104       1 history.go:84]
      "State changed" driver="elsewhere.example.com" from="WaitingForDriver" to="WaitingForKubelet"
    - 2026-12-27T12:50:43.804829879Z I1227 12:50:43.804416       1 history.go:84]
      "State changed" driver="elsewhere.example.com" from="WaitingForKubelet" to="Registering"
    - 2026-12-27T12:50:45.126352272Z I1227 12:50:45.122631       1 history.go:84]
      "State changed" driver="elsewhere.example.com" from="Registering" to="Registered"
    namespace: kube-system
    pod: elsewhere-pvjzx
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
  - container: helper
    lines:
    - 2026-12-27T12:50:53.617682041Z I1227 12:50:53.615031       1 history.go:84]
      "State changed" driver="unattached.example.com" from="WaitingForDriver" to="WaitingForKubelet"
    - 2026-12-27T12:50:53.796147407Z I1227 12:50:53.794228       1 history.go:84]
      "State changed" driver="unattached.example.com" from="WaitingForKubelet" to="Registering"
    - 2026-12-27T12:50:54.460907736Z I1227 12:50:54.451304       1 history.go:84]
      "State changed" driver="unattached.example.com" from="Registering" to="Registered"
    namespace: kube-system
    pod: unattached-k5sr6
    start: true
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - resource: daemonsets.apps
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: 122a5e80-584b-478c-9add-720d4c0cd217
  - resource: nodes
  - name: far
    namespace: default
    resource: persistentvolumeclaims
  - name: pv-far
    resource: persistentvolumes
  - name: far
    namespace: default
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
  - field: status.phase
    labels: app=unattached
    limit: 2
    namespace: kube-system
    resource: pods
    value: Running
  - resource: statefulsets.apps
  time: "2026-12-27T12:50:57.875359458Z"
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    creationTimestamp: "2026-12-27T12:50:32Z"
    generation: 1
    name: disks
    namespace: kube-system
    uid: 64649708-a4ee-4442-94a0-8d0d2fcc6d48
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
  eventTime: "2026-12-27T12:50:47.925292Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: far
    namespace: default
    uid: 122a5e80-584b-478c-9add-720d4c0cd217
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    name: far.18f51d4e343acf00
    namespace: default
  reason: FailedScheduling
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: "2026-12-27T12:50:48.218314Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: far
    namespace: default
    uid: 122a5e80-584b-478c-9add-720d4c0cd217
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    name: far.18f51d4e45b1d9dd
    namespace: default
  reason: FailedScheduling
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: "2026-12-27T12:50:51.469094Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: far
    namespace: default
    uid: 122a5e80-584b-478c-9add-720d4c0cd217
  kind: Event
  lastTimestamp: null
  message: '0/5 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    name: far.18f51d4f0774e8ba
    namespace: default
  reason: FailedScheduling
  reportingComponent: ""
  reportingInstance: ""
  series:
    count: 2
    lastObservedTime: "2026-12-27T12:50:51.956922Z"
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: "2026-12-27T12:50:54.044216Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: far
    namespace: default
    uid: 122a5e80-584b-478c-9add-720d4c0cd217
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    name: far.18f51d4fa0f20582
    namespace: default
  reason: FailedScheduling
  reportingComponent: ""
  reportingInstance: ""
  series:
    count: 2
    lastObservedTime: "2026-12-27T12:50:54.126958Z"
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: "2026-12-27T12:50:55.937268Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: far
    namespace: default
    uid: 122a5e80-584b-478c-9add-720d4c0cd217
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: 1 node(s) didn''t match PersistentVolume''s node
    affinity, 3 node(s) didn''t match Pod''s node affinity/selector. preemption: 0/4
    nodes are available: 4 Preemption is not helpful for scheduling.'
  metadata:
    name: far.18f51d5011c7d546
    namespace: default
  reason: FailedScheduling
  reportingComponent: ""
  reportingInstance: ""
  series:
    count: 2
    lastObservedTime: "2026-12-27T12:50:56.017195Z"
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
    - lastHeartbeatTime: "2026-12-27T12:50:33Z"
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
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2026-12-27T12:50:46Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: pv-far
    uid: 91d48895-7791-4c6e-9dd7-7b3d6c6a133f
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: far
      namespace: default
      resourceVersion: "1244"
      uid: f3268cc2-92bc-4c16-9b55-d4e30a947801
    csi:
      driver: disks.example.com
      volumeHandle: far-0001
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: example.com/rack
            operator: In
            values:
            - r9
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-27T12:50:51Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-12-27T12:50:46Z"
    finalizers:
    - kubernetes.io/pvc-protection
    name: far
    namespace: default
    uid: f3268cc2-92bc-4c16-9b55-d4e30a947801
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Mi
    volumeMode: Filesystem
    volumeName: pv-far
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Mi
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:55Z"
      message: A pod is currently referencing this PVC
      reason: PodUsingPVC
      status: "False"
      type: Unused
    phase: Bound
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:50:47Z"
    generation: 1
    name: far
    namespace: default
    uid: 122a5e80-584b-478c-9add-720d4c0cd217
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-m4rkh
        readOnly: true
    nodeSelector:
      kubernetes.io/hostname: node1
    schedulerName: default-scheduler
    tolerations:
    - operator: Exists
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: far
    - name: kube-api-access-m4rkh
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:47Z"
      message: '0/4 nodes are available: 1 node(s) didn''t match PersistentVolume''s
        node affinity, 3 node(s) didn''t match Pod''s node affinity/selector. preemption:
        0/4 nodes are available: 4 Preemption is not helpful for scheduling.'
      observedGeneration: 1
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
kind: List
