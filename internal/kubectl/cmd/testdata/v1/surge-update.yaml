apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  logs:
  - container: helper
    lines:
    - 2026-12-27T12:50:49.938366539Z I1227 12:50:49.927948       1 lastline.go:108]
      "Problem pending" code="DriverNotStarted" message="this pod's driver has not
      started; another pod's driver listens on /csi/csi.sock" fix="Read the log of
      this pod's driver container. If the driver runs outside this pod, remove --driver-in-pod."
      since="2026-12-27T12:50:49Z"
    - 2026-12-27T12:51:04.928382143Z E1227 12:51:04.928093       1 lastline.go:110]
      "Problem found" code="DriverNotStarted" message="this pod's driver has not started;
      another pod's driver listens on /csi/csi.sock" fix="Read the log of this pod's
      driver container. If the driver runs outside this pod, remove --driver-in-pod."
      since="2026-12-27T12:50:49Z"
    namespace: kube-system
    pod: surge-nbcjc
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - field: reason
    resource: events
    value: ExternalProvisioning
  - resource: nodes
  - resource: pods
  - resource: statefulsets.apps
  time: "2026-12-27T12:51:10.977087078Z"
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata:
    creationTimestamp: "2026-12-27T12:50:32Z"
    name: surge.example.com
    uid: 58479b54-0ce1-479d-9d6e-a8e7a90985cc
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
    creationTimestamp: "2026-12-27T12:50:32Z"
    generation: 2
    name: surge
    namespace: kube-system
    uid: 33b7c15e-86a8-44ad-be84-f78eb20711e0
  spec:
    selector:
      matchLabels:
        app: surge
    template:
      metadata: {}
      spec:
        containers:
        - args:
          - --driver-name=surge.example.com
          - surge.example.com
          - surge.example.com
          image: localhost/sample-plugin:local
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
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-surge/csi.sock
          - --csi-address=/csi/csi.sock
          image: localhost/registrar:local
          name: helper
          readinessProbe: {}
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
            path: /var/lib/kubelet/plugins/csi-surge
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
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
  status:
    currentNumberScheduled: 1
    desiredNumberScheduled: 1
    numberAvailable: 1
    numberMisscheduled: 0
    numberReady: 1
    observedGeneration: 2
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
    creationTimestamp: "2026-12-27T12:50:34Z"
    generation: 1
    labels:
      app: surge
      controller-revision-hash: 5f586d5bbd
      pod-template-generation: "1"
    name: surge-hj52b
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: surge
      uid: 33b7c15e-86a8-44ad-be84-f78eb20711e0
    uid: 32f94764-048d-45ee-9d55-177b4d73065a
  spec:
    containers:
    - args:
      - --driver-name=surge.example.com
      - surge.example.com
      - surge.example.com
      image: localhost/sample-plugin:local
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
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-surge/csi.sock
      - --csi-address=/csi/csi.sock
      image: localhost/registrar:local
      name: helper
      readinessProbe: {}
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
        path: /var/lib/kubelet/plugins/csi-surge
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
      lastTransitionTime: "2026-12-27T12:50:36Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:39Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:34Z"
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
          startedAt: "2026-12-27T12:50:37Z"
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
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:50:47Z"
    generation: 1
    labels:
      app: surge
      controller-revision-hash: 856c8876c6
      pod-template-generation: "2"
    name: surge-nbcjc
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: surge
      uid: 33b7c15e-86a8-44ad-be84-f78eb20711e0
    uid: 9bfa5b58-fcce-475f-be07-4f2ac56b9a7f
  spec:
    containers:
    - args:
      - --driver-name=surge.example.com
      - surge.example.com
      - surge.example.com
      image: localhost/sample-plugin:local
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
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-surge/csi.sock
      - --csi-address=/csi/csi.sock
      image: localhost/registrar:local
      name: helper
      readinessProbe: {}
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
        path: /var/lib/kubelet/plugins/csi-surge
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
      lastTransitionTime: "2026-12-27T12:50:49Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:48Z"
      message: 'containers with unready status: [helper]'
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
      name: helper
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:50:49Z"
    - image: ""
      imageID: ""
      lastState: {}
      name: plugin
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:50:49Z"
    phase: Running
kind: List
