apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  logs:
  - container: plugin
    lines:
    - '2026-12-27T12:52:08.641435828Z 2026/12/27 12:52:08 --type is "tape": use csi,
      device or dra'
    namespace: kube-system
    pod: headless-controller-57b8db584c-8b8cm
  namespace: default
  reads:
  - resource: csidrivers.storage.k8s.io
  - resource: csinodes.storage.k8s.io
  - resource: daemonsets.apps
  - resource: nodes
  - name: rolling
    namespace: default
    resource: persistentvolumeclaims
  - name: pv-rolling
    resource: persistentvolumes
  - resource: pods
  - resource: statefulsets.apps
  time: "2026-12-27T12:52:10.936622206Z"
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata:
    creationTimestamp: "2026-12-27T12:50:45Z"
    name: headless.example.com
    uid: 997bd3d6-6484-45da-950b-727c2aaf0360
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
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    creationTimestamp: "2026-12-27T12:50:45Z"
    generation: 1
    name: headless
    namespace: kube-system
    uid: 4e6afc13-953a-4219-b49e-727f8acdee4d
  spec:
    selector:
      matchLabels:
        app: headless
    template:
      metadata: {}
      spec:
        containers:
        - args:
          - --driver-name=headless.example.com
          - headless.example.com
          - headless.example.com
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
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-headless/csi.sock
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
            path: /var/lib/kubelet/plugins/csi-headless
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
    - lastHeartbeatTime: "2026-12-27T12:51:55Z"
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
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:51:05Z"
    generation: 1
    name: headless
    namespace: default
    uid: 79706e89-50e8-493d-98bc-470db1a59c3f
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-wngvs
        readOnly: true
    nodeSelector:
      kubernetes.io/hostname: node1
    schedulerName: default-scheduler
    tolerations:
    - operator: Exists
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: headless
    - name: kube-api-access-wngvs
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:51:05Z"
      message: '0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.
        not found'
      observedGeneration: 1
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:52:06Z"
    generation: 1
    labels:
      app: headless-controller
      pod-template-hash: 57b8db584c
    name: headless-controller-57b8db584c-8b8cm
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: headless-controller-57b8db584c
      uid: c6421e19-fbc3-4d7e-8217-a4b964a4b2eb
    uid: a91fa40e-9756-45b9-951b-980f60ded6d3
  spec:
    containers:
    - image: localhost/pause:local
      name: csi-provisioner
      resources: {}
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-jh46l
        readOnly: true
    - args:
      - --driver-name=headless.example.com
      - headless.example.com
      - headless.example.com
      image: localhost/sample-plugin:local
      name: plugin
      resources: {}
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-jh46l
        readOnly: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - name: kube-api-access-jh46l
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:52:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:52:09Z"
      message: 'containers with unready status: [plugin]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:52:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: csi-provisioner
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-27T12:52:07Z"
    - image: ""
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://2b68a098063443589be6f4b9c0640caa7cc93aef8a1915f90a94fa1c8886c97d
          exitCode: 1
          finishedAt: "2026-12-27T12:52:08Z"
          reason: Error
          startedAt: "2026-12-27T12:52:08Z"
      name: plugin
      ready: false
      restartCount: 0
      state:
        waiting:
          message: back-off 10s restarting failed container=plugin pod=headless-controller-57b8db584c-8b8cm_kube-system(a91fa40e-9756-45b9-951b-980f60ded6d3)
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-27T12:50:46Z"
    generation: 1
    labels:
      app: headless
      controller-revision-hash: 96ff97d7
      pod-template-generation: "1"
    name: headless-hzvhp
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: headless
      uid: 4e6afc13-953a-4219-b49e-727f8acdee4d
    uid: 6bd84a93-f94f-4d26-a20f-28e229595ec8
  spec:
    containers:
    - args:
      - --driver-name=headless.example.com
      - headless.example.com
      - headless.example.com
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
      - --kubelet-registration-path=/var/lib/kubelet/plugins/csi-headless/csi.sock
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
        path: /var/lib/kubelet/plugins/csi-headless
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
      lastTransitionTime: "2026-12-27T12:50:48Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:49Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-27T12:50:47Z"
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
          startedAt: "2026-12-27T12:50:48Z"
    phase: Running
kind: List
