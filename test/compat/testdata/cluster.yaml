# A driver that works on node a, is rejected on b, has no pod on c, and is not meant for d. Each of a and b has a user.
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: false}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk, namespace: kube-system, uid: disk, generation: 1}
spec:
  selector: {matchLabels: {app: disk}}
  template:
    metadata: {labels: {app: disk}}
    spec:
      nodeSelector: {kubernetes.io/os: linux}
      containers:
        - {name: driver, image: "example.com/disk:v1", volumeMounts: [{name: socket, mountPath: /csi}]}
        - name: sidecar
          image: registry.example/sig-storage/csi-node-driver-registrar:v2.17.0
          args: [--csi-address=/csi/csi.sock, --kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.com/csi.sock]
          volumeMounts: [{name: socket, mountPath: /csi}, {name: registry, mountPath: /registration}]
      volumes:
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/disk.example.com}}
        - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry}}
status: {observedGeneration: 1, desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 1}
---
apiVersion: v1
kind: Node
metadata: {name: a, uid: a, labels: {kubernetes.io/os: linux}}
status: {conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata: {name: b, uid: b, labels: {kubernetes.io/os: linux}}
status: {conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata: {name: c, uid: c, labels: {kubernetes.io/os: linux}}
spec: {taints: [{key: gpu, effect: NoSchedule}]}
status: {conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata: {name: d, uid: d, labels: {kubernetes.io/os: windows}}
status: {conditions: [{type: Ready, status: "True"}]}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: disk.example.com, nodeID: a}]}}
---
apiVersion: v1
kind: Pod
metadata:
  name: disk-a
  namespace: kube-system
  uid: disk-a
  labels: {app: disk}
  ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: disk, uid: disk, controller: true}]
spec:
  nodeName: a
  containers:
    - {name: driver, image: "example.com/disk:v1"}
    - {name: sidecar, args: [--kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.com/csi.sock]}
  volumes: [{name: socket, hostPath: {path: /var/lib/kubelet/plugins/disk.example.com}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: user-a, namespace: default, uid: user-a}
spec:
  nodeName: a
  containers: [{name: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: b}, spec: {drivers: []}}
---
apiVersion: v1
kind: Pod
metadata:
  name: disk-b
  namespace: kube-system
  uid: disk-b
  labels: {app: disk}
  ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: disk, uid: disk, controller: true}]
spec:
  nodeName: b
  containers:
    - {name: driver, image: "example.com/disk:v1"}
    - {name: sidecar, args: [--kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.com/csi.sock]}
  volumes: [{name: socket, hostPath: {path: /var/lib/kubelet/plugins/disk.example.com}}]
status: {phase: Running, conditions: [{type: Ready, status: "False"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: user-b, namespace: default, uid: user-b}
spec:
  nodeName: b
  containers: [{name: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: default}, spec: {volumeName: data}, status: {phase: Bound}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec: {accessModes: [ReadWriteMany], csi: {driver: disk.example.com, volumeHandle: data}}
