apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  logs:
  - container: helper
    lines:
    - 2026-12-27T12:51:04.125391635Z I1227 12:51:04.124098       1 main.go:48] "Registration
      Server started" socketPath="/registration/zone-upstream.example.com-reg.sock"
    - '2026-12-27T12:51:06.136744544Z I1227 12:51:06.136495       1 main.go:102] "Received
      NotifyRegistrationStatus call" status="error:\"RegisterPlugin error -- plugin
      registration failed with err: error updating Node object with CSI driver node
      info: error updating node: timed out waiting for the condition; caused by: detected
      topology value collision: driver reported \\\"example.com/zone-upstream\\\":\\\"b\\\"
      but existing label is \\\"example.com/zone-upstream\\\":\\\"a\\\"\""'
    - '2026-12-27T12:51:06.136973744Z E1227 12:51:06.136851       1 main.go:104] "Registration
      process failed with error, restarting registration container" err="RegisterPlugin
      error -- plugin registration failed with err: error updating Node object with
      CSI driver node info: error updating node: timed out waiting for the condition;
      caused by: detected topology value collision: driver reported \"example.com/zone-upstream\":\"b\"
      but existing label is \"example.com/zone-upstream\":\"a\""'
    namespace: kube-system
    pod: zone-upstream-zqxt2
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - name: node1
    resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: cebee184-d189-4cd1-94fe-c0ac8d1a908b
  - name: node1
    resource: nodes
  - field: spec.nodeName
    resource: pods
    value: node1
  - name: zone-upstream
    namespace: default
    resource: pods
  - resource: statefulsets.apps
  time: "2026-12-27T12:51:09.495233058Z"
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata:
    creationTimestamp: "2026-12-27T12:50:57Z"
    name: zone-upstream.example.com
    uid: 4e2f70b4-4593-4bec-8f06-d18c68fafcde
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
    - time: "2026-12-27T12:51:01Z"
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
    - name: headless.example.com
      nodeID: headless-hzvhp
      topologyKeys: null
    - name: fuse.example.com
      nodeID: node
      topologyKeys: null
    - name: uninstalled.example.com
      nodeID: node
      topologyKeys: null
    - name: rollout.example.com
      nodeID: rollout-9f2zn
      topologyKeys: null
  status: {}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    creationTimestamp: "2026-12-27T12:50:58Z"
    generation: 1
    name: zone-upstream
    namespace: kube-system
    uid: 6a5b0f4b-c41c-46c1-a0ac-2a0b603069f5
  spec:
    selector:
      matchLabels:
        app: zone-upstream
    template:
      metadata: {}
      spec:
        containers:
        - args:
          - --driver-name=zone-upstream.example.com
          - zone-upstream.example.com
          - zone-upstream.example.com
          image: localhost/sample-plugin:local
          name: plugin
          resources: {}
          volumeMounts:
          - mountPath: /csi
            name: socket-dir
        - args:
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-zone-upstream/csi.sock
          - --csi-address=/csi/csi.sock
          image: localhost/upstream:local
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
            path: /var/lib/kubelet/plugins/csi-zone-upstream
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
  firstTimestamp: "2026-12-27T12:51:02Z"
  involvedObject:
    kind: Pod
    name: zone-upstream
    namespace: default
    uid: cebee184-d189-4cd1-94fe-c0ac8d1a908b
  kind: Event
  lastTimestamp: "2026-12-27T12:51:02Z"
  message: 'MountVolume.SetUp failed for volume "data" : rpc error: code = Unknown
    desc = mount: operation not permitted'
  metadata:
    name: zone-upstream.18f51d5194f70ccc
    namespace: default
  reason: FailedMount
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:51:02Z"
  involvedObject:
    kind: Pod
    name: zone-upstream
    namespace: default
    uid: cebee184-d189-4cd1-94fe-c0ac8d1a908b
  kind: Event
  lastTimestamp: "2026-12-27T12:51:02Z"
  message: 'MountVolume.SetUp failed for volume "data" : kubernetes.io/csi: mounter.SetUpAt
    failed to get CSI client: driver name zone-upstream.example.com not found in the
    list of registered CSI drivers'
  metadata:
    name: zone-upstream.18f51d51b5db3cf1
    namespace: default
  reason: FailedMount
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
    - lastHeartbeatTime: "2026-12-27T12:51:03Z"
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
    - kubernetes.io/csi/disks.example.com^rolling-0001
    - kubernetes.io/csi/elsewhere.example.com^vol-elsewhere
    - kubernetes.io/csi/unanswered.example.com^vol-unanswered
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:50:59Z"
    generation: 1
    name: zone-upstream
    namespace: default
    uid: cebee184-d189-4cd1-94fe-c0ac8d1a908b
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-p7th4
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - csi:
        driver: zone-upstream.example.com
      name: data
    - name: kube-api-access-p7th4
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:00Z"
      message: no pod sandbox exists
      observedGeneration: 1
      reason: PodSandboxNotReady
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:00Z"
      message: 'containers with unready status: [app]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:00Z"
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
    creationTimestamp: "2026-12-27T12:50:58Z"
    generation: 1
    labels:
      app: zone-upstream
      controller-revision-hash: 67d6d74f5f
      pod-template-generation: "1"
    name: zone-upstream-zqxt2
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: zone-upstream
      uid: 6a5b0f4b-c41c-46c1-a0ac-2a0b603069f5
    uid: 641a5f18-0764-4fe6-8a29-3fc3fe39bf17
  spec:
    containers:
    - args:
      - --driver-name=zone-upstream.example.com
      - zone-upstream.example.com
      - zone-upstream.example.com
      image: localhost/sample-plugin:local
      name: plugin
      resources: {}
      volumeMounts:
      - mountPath: /csi
        name: socket-dir
    - args:
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-zone-upstream/csi.sock
      - --csi-address=/csi/csi.sock
      image: localhost/upstream:local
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
        path: /var/lib/kubelet/plugins/csi-zone-upstream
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
      lastTransitionTime: "2026-12-27T12:51:00Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:04Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:59Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://6ed2d03975a5323e7c8f7b7a22b9f490898eabdd0e2258bf52e7676be4c7b338
          exitCode: 1
          finishedAt: "2026-12-27T12:51:03Z"
          reason: Error
          startedAt: "2026-12-27T12:51:01Z"
      name: helper
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:51:04Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: plugin
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:51:00Z"
    phase: Running
kind: List
