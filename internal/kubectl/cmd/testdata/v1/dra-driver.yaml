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
    - 2026-12-27T12:50:36.426174178Z I1227 12:50:36.424548       1 lastline.go:108]
      "Problem pending" code="DriverSocketMissing" message="there is no socket file
      at /csi/csi.sock" fix="Check that the driver is running, that it listens where
      --csi-address points, and that both containers mount the same volume there."
      since="2026-12-27T12:50:36Z"
    - 2026-12-27T12:50:51.425760087Z E1227 12:50:51.425060       1 lastline.go:110]
      "Problem found" code="DriverSocketMissing" message="there is no socket file
      at /csi/csi.sock" fix="Check that the driver is running, that it listens where
      --csi-address points, and that both containers mount the same volume there."
      since="2026-12-27T12:50:36Z"
    namespace: kube-system
    pod: dra-j2tkv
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
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - name: gpus
    resource: deviceclasses.resource.k8s.io
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: 192d9b36-0f37-47ee-a92b-6b81d0d82479
  - resource: nodes
  - resource: pods
  - name: gpu
    namespace: default
    resource: pods
  - field: status.phase
    labels: app=disks
    limit: 2
    namespace: kube-system
    resource: pods
    value: Running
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
  - name: gpu
    namespace: default
    resource: resourceclaims.resource.k8s.io
  - resource: statefulsets.apps
  time: "2026-12-27T12:50:49.316034429Z"
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    managedFields:
    - time: "2026-12-27T12:50:50Z"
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
    - name: unprivileged.example.com
      nodeID: unprivileged-68h2g
      topologyKeys: null
    - name: surge.example.com
      nodeID: surge-hj52b
      topologyKeys: null
    - name: faulty.example.com
      nodeID: node
      topologyKeys: null
    - name: elsewhere.example.com
      nodeID: elsewhere-pvjzx
      topologyKeys: null
    - name: headless.example.com
      nodeID: headless-hzvhp
      topologyKeys: null
  status: {}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    creationTimestamp: "2026-12-27T12:50:32Z"
    generation: 1
    name: dra
    namespace: kube-system
    uid: e9976e13-7152-4cb7-a302-0910cabdaa10
  spec:
    selector:
      matchLabels:
        app: dra
    template:
      metadata: {}
      spec:
        containers:
        - image: localhost/sample-plugin:local
          name: plugin
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
        - args:
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-dra/csi.sock
          - --plugin-type=DRAPlugin
          - --plugin-name=gpu.example.com
          - --csi-address=/csi/csi.sock
          - --driver-name=gpu.example.com
          - --driver-name=gpu.example.com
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
            path: /var/lib/kubelet/plugins/csi-dra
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
- apiVersion: resource.k8s.io/v1
  kind: DeviceClass
  metadata:
    creationTimestamp: "2026-12-27T12:50:43Z"
    generation: 1
    name: gpus
    uid: bbc7a791-73f9-4b6b-9853-fa452cfd43b8
  spec:
    selectors:
    - cel:
        expression: device.driver == "gpu.example.com"
- apiVersion: v1
  eventTime: "2026-12-27T12:50:45.132685Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: gpu
    namespace: default
    uid: 192d9b36-0f37-47ee-a92b-6b81d0d82479
  kind: Event
  lastTimestamp: null
  message: '0/1 nodes are available: 1 cannot allocate all claims. preemption: 0/1
    nodes are available: 1 Preemption is not helpful for scheduling.'
  metadata:
    name: gpu.18f51d4d8dc6f0b1
    namespace: default
  reason: FailedScheduling
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: "2026-12-27T12:50:45.592798Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: gpu
    namespace: default
    uid: 192d9b36-0f37-47ee-a92b-6b81d0d82479
  kind: Event
  lastTimestamp: null
  message: '0/2 nodes are available: 1 cannot allocate all claims, 1 node(s) didn''t
    match Pod''s node affinity/selector. preemption: 0/2 nodes are available: 2 Preemption
    is not helpful for scheduling.'
  metadata:
    name: gpu.18f51d4da933abd3
    namespace: default
  reason: FailedScheduling
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: "2026-12-27T12:50:45.792613Z"
  firstTimestamp: null
  involvedObject:
    kind: Pod
    name: gpu
    namespace: default
    uid: 192d9b36-0f37-47ee-a92b-6b81d0d82479
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: 1 cannot allocate all claims, 3 node(s) didn''t
    match Pod''s node affinity/selector. preemption: 0/4 nodes are available: 4 Preemption
    is not helpful for scheduling.'
  metadata:
    name: gpu.18f51d4db51e4bca
    namespace: default
  reason: FailedScheduling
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
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:50:44Z"
    generation: 1
    name: gpu
    namespace: default
    uid: 192d9b36-0f37-47ee-a92b-6b81d0d82479
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-cvjrc
        readOnly: true
    nodeSelector:
      kubernetes.io/hostname: node1
    resourceClaims:
    - name: gpu
      resourceClaimName: gpu
    schedulerName: default-scheduler
    tolerations:
    - operator: Exists
    volumes:
    - emptyDir: {}
      name: data
    - name: kube-api-access-cvjrc
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:45Z"
      message: '0/5 nodes are available: 1 cannot allocate all claims, 4 node(s) didn''t
        match Pod''s node affinity/selector. preemption: 0/5 nodes are available:
        5 Preemption is not helpful for scheduling.'
      observedGeneration: 1
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:50:33Z"
    generation: 1
    labels:
      app: dra
      controller-revision-hash: 85db74bdfb
      pod-template-generation: "1"
    name: dra-j2tkv
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: dra
      uid: e9976e13-7152-4cb7-a302-0910cabdaa10
    uid: 41023c89-7539-4e72-bc1d-27d38d480239
  spec:
    containers:
    - image: localhost/sample-plugin:local
      name: plugin
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
    - args:
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-dra/csi.sock
      - --plugin-type=DRAPlugin
      - --plugin-name=gpu.example.com
      - --csi-address=/csi/csi.sock
      - --driver-name=gpu.example.com
      - --driver-name=gpu.example.com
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
        path: /var/lib/kubelet/plugins/csi-dra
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
      lastTransitionTime: "2026-12-27T12:50:34Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:36Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:33Z"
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
          startedAt: "2026-12-27T12:50:36Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: plugin
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:50:35Z"
    phase: Running
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata:
    creationTimestamp: "2026-12-27T12:50:44Z"
    name: gpu
    namespace: default
    uid: 21142c5f-a566-42bc-b370-d89e55e25f36
  spec:
    devices:
      requests:
      - exactly:
          allocationMode: ExactCount
          count: 1
          deviceClassName: gpus
        name: one
  status: {}
kind: List
