package cmd

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// These functions return objects in YAML. Their "more" arguments are further keys.

const (
	disk = "disk.example.com"

	socketVolume   = "volumes: [{name: socket, hostPath: {path: /var/lib/kubelet/plugins}}]"
	diskContainers = "\n  " + socketVolume + `
  containers:
    - {name: driver, image: "example.com/disk:v1"}
    - name: sidecar
      args: [--kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.com/csi.sock]`

	running  = `{phase: Running, conditions: [{type: Ready, status: "True"}]}`
	notReady = `{phase: Running, conditions: [{type: Ready, status: "False"}]}`
	creating = `{phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}`

	collision = `RegisterPlugin error -- plugin registration failed with err: error updating Node object with CSI driver node info: error updating node: ` +
		`timed out waiting for the condition; caused by: detected topology value collision: driver reported "example.com/zone":"b" but existing label is "example.com/zone":"a"`
)

func ago(d time.Duration) string { return time.Now().Add(-d).UTC().Format(time.RFC3339) }

func crashing(containers ...string) string {
	var statuses []string
	for _, name := range containers {
		statuses = append(statuses, fmt.Sprintf("{name: %s, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, reason: Error}}}", name))
	}
	return `{phase: Running, conditions: [{type: Ready, status: "False", lastTransitionTime: "` + ago(5*time.Minute) + `"}], containerStatuses: [` + strings.Join(statuses, ", ") + "]}"
}

func problemLine(code, message string) string {
	return fmt.Sprintf("E0102 10:00:00.000000       1 log.go:39] \"Problem found\" code=%q message=%q fix=\"Do this.\" since=%q\n", code, message, ago(12*time.Minute+10*time.Second))
}

func rejectionLine(kubeletError string) string {
	return fmt.Sprintf("E0102 10:00:00.000000       1 main.go:104] \"Registration process failed with error, restarting registration container\" err=%q\n", kubeletError)
}

func nodeObject(name, os, more string) string {
	return fmt.Sprintf("kind: Node\nmetadata: {name: %s, labels: {kubernetes.io/os: %s}}\n%s", name, os, more)
}

func taintedNode(name, key string) string {
	return nodeObject(name, "linux", `spec: {taints: [{key: `+key+`, value: "true", effect: NoSchedule}]}`+"\nstatus: {allocatable: {cpu: 4}}")
}

func csiNode(name string, drivers ...string) string {
	var entries []string
	for _, driver := range drivers {
		entries = append(entries, "{name: "+driver+"}")
	}
	return fmt.Sprintf("kind: CSINode\nmetadata: {name: %s, managedFields: [{time: %q}]}\nspec: {drivers: [%s]}", name, ago(10*time.Minute), strings.Join(entries, ", "))
}

func csiDriver(name, spec string) string {
	return fmt.Sprintf("kind: CSIDriver\nmetadata: {name: %s}\nspec: %s", name, cmp.Or(spec, "{attachRequired: false, volumeLifecycleModes: [Persistent, Ephemeral]}"))
}

// daemonSet takes the pod's spec, indented by two spaces.
func daemonSet(name, spec, more string) string {
	return fmt.Sprintf("kind: DaemonSet\nmetadata: {name: %s, namespace: kube-system, generation: 2}\n%s\nspec:\n selector: {matchLabels: {app: %[1]s}}\n template:\n  spec:%[3]s",
		name, cmp.Or(more, "status: {observedGeneration: 2}"), strings.ReplaceAll(spec, "\n", "\n  "))
}

// daemonPod is named after its DaemonSet and its node.
func daemonPod(set, node, spec, status string) string {
	return fmt.Sprintf(`
kind: Pod
metadata: {name: %s-%s, namespace: kube-system, labels: {app: %[1]s}, ownerReferences: [{kind: DaemonSet, name: %[1]s, uid: %[1]s, controller: true}]}
status: %[3]s
spec:
  nodeName: %[2]s%[4]s`, set, node, status, spec)
}

func diskPod(node, status string) string { return daemonPod("disk", node, diskContainers, status) }

// healthy is a cluster where the driver works on the given nodes.
func healthy(nodes ...string) []string {
	objects := []string{csiDriver(disk, ""), daemonSet("disk", diskContainers+"\n  nodeSelector: {kubernetes.io/os: linux}", "")}
	for _, name := range nodes {
		objects = append(objects, nodeObject(name, "linux", ""), csiNode(name, disk), diskPod(name, running))
	}
	return objects
}

// appPod is the pod shop/db, with the volume data.
func appPod(node, volume, status string) string {
	return fmt.Sprintf(`
kind: Pod
metadata: {name: db, namespace: shop}
status: %s
spec:
  nodeName: %q
  containers: [{name: app, volumeMounts: [{name: data}], resources: {requests: {cpu: 2}}}]
  volumes: [{name: data, %s}, {name: unused, csi: {driver: unused.example.com}}]`, status, node, volume)
}

const (
	usesClaim  = "persistentVolumeClaim: {claimName: data}"
	usesInline = "csi: {driver: " + disk + "}"
	boundClaim = "kind: PersistentVolumeClaim\nmetadata: {name: data, namespace: shop}\nspec: {volumeName: pv-1}\nstatus: {phase: Bound}"
	diskVolume = "kind: PersistentVolume\nmetadata: {name: pv-1}\nspec: {accessModes: [ReadWriteOnce], csi: {driver: " + disk + ", volumeHandle: vol-1}}"
)

// event is a Warning about the object, which is namespace/name.
func event(object, reason, message string, age time.Duration) string {
	namespace, name, _ := strings.Cut(object, "/")
	return fmt.Sprintf("kind: Event\nmetadata: {name: %s.%s, namespace: %s}\ninvolvedObject: {uid: %[1]s}\ntype: Warning\nreason: %[2]s\nmessage: %[4]q\nfirstTimestamp: %[5]q\nlastTimestamp: %[5]q",
		name, reason, namespace, message, ago(age))
}
