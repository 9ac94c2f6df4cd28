apiVersion: v1
items:
- apiVersion: kubectl-registrar/v1
  kind: Capture
  namespace: default
  reads:
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: 5dbe2c7f-7966-4dcd-8e4f-2a18e779aeb0
  - field: involvedObject.uid
    namespace: default
    resource: events
    value: 79ea2eb0121cbaa2e0a729eba1ba06aa
  - name: static-node1
    namespace: default
    resource: pods
  time: "2026-12-27T12:50:35.439379344Z"
- apiVersion: v1
  eventTime: null
  firstTimestamp: "2026-12-27T12:50:32Z"
  involvedObject:
    kind: Pod
    name: static-node1
    namespace: default
    uid: 79ea2eb0121cbaa2e0a729eba1ba06aa
  kind: Event
  lastTimestamp: "2026-12-27T12:50:33Z"
  message: 'MountVolume.SetUp failed for volume "data" : hostPath type check failed,
    /absent is not a directory, unable to determine its type: path "/absent" does
    not exist'
  metadata:
    name: static-node1.18f51d4ab7b1e994
    namespace: default
  reason: FailedMount
  reportingComponent: ""
  reportingInstance: ""
  source: {}
  type: Warning
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubernetes.io/config.mirror: 79ea2eb0121cbaa2e0a729eba1ba06aa
    creationTimestamp: "2026-12-27T12:50:33Z"
    generation: 1
    name: static-node1
    namespace: default
    ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Node
      name: node1
      uid: 6b852f97-92a9-4b4d-a67e-3766f3402614
    uid: 5dbe2c7f-7966-4dcd-8e4f-2a18e779aeb0
  spec:
    containers:
    - image: localhost/pause:local
      name: app
      resources: {}
      volumeMounts:
      - mountPath: /data
        name: data
    hostNetwork: true
    nodeName: node1
    schedulerName: default-scheduler
    volumes:
    - hostPath:
        path: /absent
        type: Directory
      name: data
  status:
    phase: Pending
kind: List
