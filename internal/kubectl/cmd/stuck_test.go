package cmd

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// with adds keys to an object's metadata.
func with(object, metadata string) string {
	return strings.Replace(object, "metadata: {", "metadata: {"+metadata+", ", 1)
}

func deleted(object string, age time.Duration) string {
	return with(object, fmt.Sprintf("deletionTimestamp: %q", ago(age)))
}

func renamed(pod, name string) string { return strings.Replace(pod, "name: db", "name: "+name, 1) }

func normal(event string) string { return strings.Replace(event, "type: Warning", "type: Normal", 1) }

func created(object string, age time.Duration) string {
	return with(object, fmt.Sprintf("creationTimestamp: %q", ago(age)))
}

// repeated makes an Event one that was first recorded an hour ago.
func repeated(event string) string {
	return regexp.MustCompile(`firstTimestamp: .*`).ReplaceAllString(event, fmt.Sprintf("firstTimestamp: %q", ago(time.Hour)))
}

// crashedWith is a pod that got its claim at /data an hour ago, and keeps exiting with the message.
func crashedWith(message string) string {
	status := strings.NewReplacer("reason: Error", fmt.Sprintf("reason: Error, message: %q", message), "conditions: [",
		fmt.Sprintf(`conditions: [{type: PodReadyToStartContainers, status: "True", lastTransitionTime: %q}, `, ago(time.Hour))).Replace(crashing("app"))
	return strings.Replace(appPod("a", usesClaim, status), "{name: data}", "{name: data, mountPath: /data}", 1)
}

func attachmentOfVolume(node, metadata, status string) string {
	return strings.Replace(attachment(node, time.Hour, metadata, status), "spec: {", "spec: {source: {persistentVolumeName: pv-1}, ", 1)
}

func controllerPod(status string) string {
	return `
kind: Pod
metadata: {name: ctl, namespace: kube-system}
status: ` + status + `
spec:
  nodeName: a
  containers:
    - {name: plugin, image: "example.com/disk:v1"}
    - {name: csi-provisioner, args: [--csi-address=/csi.sock]}
    - {name: csi-attacher}
    - {name: csi-snapshotter}`
}

func draPod(status string) string {
	const flags = "args: [--plugin-type=DRAPlugin, --plugin-name=gpu.example.com, "
	return daemonPod("gpu", "a", strings.Replace(diskContainers, "args: [", flags, 1), status)
}

// These are the situations that test/kubectl cannot bring about on its one kubelet, or not in a short time.
func TestStuck(t *testing.T) {
	const (
		ready    = `{phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, state: {running: {}}}]}`
		ended    = `{phase: Succeeded, containerStatuses: [{name: app, state: {terminated: {}}}]}`
		down     = `status: {conditions: [{type: Ready, status: Unknown}], volumesInUse: ["kubernetes.io/csi/disk.example.com^vol-1"]}`
		inUse    = `status: {volumesInUse: ["kubernetes.io/csi/disk.example.com^vol-1"]}`
		class    = "kind: StorageClass\nmetadata: {name: fast}\nprovisioner: " + disk
		wholePod = "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[], failed to process volumes=[data]: "
		absent   = "0/2 nodes are available: 1 disk.example.com CSI driver is not installed on the node"
	)
	attaches := csiDriver(disk, "{attachRequired: true}")
	running, terminating := appPod("a", usesClaim, ready), deleted(appPod("a", usesClaim, ended), time.Hour)
	volume := strings.Replace(diskVolume, "spec: {", "status: {phase: Bound}\nspec: {claimRef: {namespace: shop, name: data}, ", 1)
	released := strings.Replace(volume, "Bound", "Released", 1)
	unprovisioned := with(pendingClaim("{storageClassName: fast}"), "annotations: {volume.kubernetes.io/storage-provisioner: "+disk+"}")
	resizing := func(status string) string {
		return strings.NewReplacer("spec: {", "spec: {resources: {requests: {storage: 2Gi}}, ", "status: {", "status: {capacity: {storage: 1Gi}, "+status).Replace(boundClaim)
	}
	restarted := diskPod("a", strings.Replace(ready, "name: app, state: {running: {}}", fmt.Sprintf("name: driver, state: {running: {startedAt: %q}}", ago(10*time.Minute)), 1))
	idle, driverless := appPod("a", "emptyDir: {}", ready), []string{nodeObject("b", "linux", ""), csiNode("b")}
	withSecret := strings.NewReplacer("volumeMounts: [", "volumeMounts: [{name: key}, ", "name: unused, csi: {driver: unused.example.com}", "name: key, secret: {}").Replace(appPod("a", usesClaim, creating))
	secretError := event("shop/db", "FailedMount", `MountVolume.SetUp failed for volume "key" : failed to sync secret cache`, 2*time.Minute)
	lateClass := created(class, 5*time.Minute) + "\nvolumeBindingMode: WaitForFirstConsumer"
	atLimit := created(unscheduled("1 node(s) exceed max volume count"), 2*time.Minute)
	tainted := []string{taintedNode("a", disk+"/agent-not-ready"), unscheduled("1 node(s) had untolerated taint(s)")}
	guarded := with(running, "labels: {a: b}")
	budget := "kind: PodDisruptionBudget\nmetadata: {name: guard, namespace: shop}\nspec: {selector: {matchLabels: {a: b}}}"
	zoned := strings.Replace(volume, "spec: {", "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]}]}}, ", 1)

	for name, test := range map[string]struct {
		objects []string // added to a cluster where the driver works on a, and where the pod waits there for a bound claim
		logs    map[string]string
		denied  []string
		args    string // "db" if empty
		status  int
		texts   []string
	}{
		"SELinux conflict": {
			objects: []string{event("shop/db", "FailedMount", wholePod+`conflicting SELinux labels of volume pv-1: "a" and "b"`, 0)},
			status:  1, texts: []string{"Cause: SELinuxConflict", `"a" and "b"`, "seLinuxChangePolicy"},
		},
		"other error for the whole pod": {
			objects: []string{event("shop/db", "FailedMount", wholePod+"failed to get Plugin from volumeSpec", 0)},
			status:  1, texts: []string{"FAIL mount", "failed to get Plugin"},
		},
		"timeout for the whole pod hides nothing": {
			objects: []string{mountEvent("rpc error: wrong fs type", time.Minute), strings.Replace(event("shop/db", "FailedMount", wholePod+"timed out waiting for the condition", 0), "db.", "db.2", 1)},
			status:  1, texts: []string{"wrong fs type"},
		},
		"error of several lines": {
			objects: []string{mountEvent("rpc error: mount failed\nMounting command: mount\nOutput: access denied", 0)},
			status:  1, texts: []string{"pod kube-system/disk-a", "| Mounting command: mount | Output: access denied"},
		},
		"mount has succeeded since": {
			objects: []string{mountEvent("rpc error: busy", time.Minute), normal(event("shop/db", "Pulling", "Pulling image big", 0))},
			texts:   []string{"Storage is not the reason", "Pulling image big", "!busy"},
		},
		"mount fails after the node has restarted": {
			objects: []string{normal(event("shop/db", "Started", "Started container", time.Hour)), mountEvent("rpc error: busy", 0)},
			status:  1, texts: []string{"Cause: MountFailed"},
		},
		"same volumeHandle twice": {
			objects: []string{
				strings.NewReplacer("volumeMounts: [", "volumeMounts: [{name: unused}, ", "csi: {driver: unused.example.com}", "persistentVolumeClaim: {claimName: copy}").Replace(appPod("a", usesClaim, creating)),
				strings.NewReplacer("name: data", "name: copy", "pv-1", "pv-2").Replace(boundClaim), strings.Replace(diskVolume, "pv-1", "pv-2", 1),
				nodeObject("a", "linux", "status: {nodeInfo: {kubeletVersion: v1.33.1-eks-1}}"),
			},
			status: 1, texts: []string{"VolumeListedTwice", "same volumeHandle vol-1"},
		},
		"stale NFS handle in a probe": {
			objects: []string{
				strings.Replace(appPod("a", usesClaim, strings.Replace(ready, "True", "False", 1)), "{name: data}", "{name: data, mountPath: /data}", 1),
				event("shop/db", "Unhealthy", "Readiness probe failed: ls: /data: Stale file handle", 0),
			},
			args: "-A", status: 1, texts: []string{"Pod shop/db: MountBroken"},
		},
		"socket error of the application": {
			objects: []string{appPod("a", usesClaim, strings.Replace(ready, "True", "False", 1)), event("shop/db", "Unhealthy", "send: Transport endpoint is not connected", 0)},
			texts:   []string{"!MountBroken"},
		},
		"crash that names no path, after a restart of the driver": {
			objects: []string{restarted, crashedWith("OSError: Transport endpoint is not connected")}, args: "-A", status: 1, texts: []string{"MountBroken", "has restarted since"},
		},
		"crash on a full volume": {
			objects: []string{crashedWith("starting\nwrite /data/wal: no space left on device")}, status: 1, texts: []string{"VolumeUnusable", "/data/wal", "!starting"},
		},
		"crash on another path": {
			objects: []string{crashedWith("open /database: read-only file system\nopen /var/data/x: input/output error")},
			texts:   []string{"no error names them", "!Storage is not the reason"},
		},
		"Ready pod on a dead mount": {objects: []string{running, mountEvent("stat: transport endpoint is not connected", 0)}, args: "-A", status: 1, texts: []string{"MountBroken"}},
		"mounting again keeps failing": {
			objects: []string{running, repeated(mountEvent("rpc error: token expired", 0))}, args: "node/a", texts: []string{"MountFailed", "token expired"},
		},
		"mounting again failed once": {objects: []string{running, mountEvent("rpc error: token expired", 0)}, texts: []string{"pass mount", "!token expired"}},
		"driver calls the volume abnormal": {
			objects: []string{running, repeated(event("shop/db", "VolumeConditionAbnormal", "Volume data: it is not mounted", 0))}, texts: []string{"it is not mounted", "!pass mount"},
		},
		"Secret failed once":   {objects: []string{withSecret, secretError}, status: 2, texts: []string{"data is waiting at the step mount", "!VolumeSetupFailed"}},
		"Secret keeps failing": {objects: []string{withSecret, repeated(secretError)}, status: 1, texts: []string{"VolumeSetupFailed"}},

		"NFS share in the pod hangs": {
			objects: []string{appPod("a", "nfs: {server: files, path: /}", creating)}, args: "-A", status: 2, texts: []string{"waiting at the step mount"},
		},
		"no sign of any mount": {
			objects: []string{appPod("a", "secret: {}", `{phase: Pending, conditions: [{type: PodReadyToStartContainers, status: "False"}]}`)},
			status:  2, texts: []string{"nothing shows that its volumes are mounted"},
		},
		"host path on a dead mount": {
			objects: []string{appPod("a", "hostPath: {path: /mnt/b}", strings.Replace(creating, "ContainerCreating", `CreateContainerError, message: "stat /mnt/b: stale file handle"`, 1))},
			status:  1, texts: []string{"MountBroken", "stat /mnt/b"},
		},
		"only the driver's log has the reason": {
			objects: []string{mountEvent("rpc error: code = Internal desc = status 7", 0)},
			logs:    map[string]string{"disk-a/driver": "cannot open vol-1: bad key\nerror for vol-1: status 7\n"},
			status:  1, texts: []string{"status 7 Log of driver in kube-system/disk-a: | cannot open vol-1: bad key"},
		},
		"resize keeps the pod from starting": {
			objects: []string{event("shop/db", "FailedMount", `MountVolume.Setup failed while expanding volume for volume "pv-1" : rpc error: full`, 0)},
			status:  1, texts: []string{"cannot grow the volume's file system", "!refused"},
		},
		"Aborted with no timeout before it": {
			objects: []string{mountEvent("rpc error: code = Aborted desc = server is starting", 0)}, status: 1, texts: []string{"usually means", "server is starting"},
		},

		"deleted, with a Secret only": {objects: []string{deleted(appPod("a", "secret: {}", ended), time.Hour)}, status: 2, texts: []string{"probably waits for an unmount"}},
		"deleted with a FlexVolume, on a node that is down": {
			objects: []string{deleted(appPod("a", "flexVolume: {driver: a/b}", ready), time.Hour), nodeObject("a", "linux", down)}, status: 1, texts: []string{"KubeletSilent"},
		},
		"deleted, and an error names no volume": {
			objects: []string{terminating}, logs: map[string]string{"disk-a/driver": "GRPC error: no mount at a%2Fb"},
			status: 2, texts: []string{"Log of driver", "no mount at a%2Fb"},
		},
		"budget blocks a drain": {
			objects: []string{guarded, budget, taintedNode("a", "node.kubernetes.io/unschedulable")},
			args:    "node/a", status: 1, texts: []string{"Pod shop/db: EvictionBlocked", "shop/guard", "can lose data"},
		},
		"budget with no drain":     {objects: []string{guarded, budget}, args: "node/a"},
		"deleted a moment ago":     {objects: []string{deleted(running, -time.Minute)}, texts: []string{"within its grace period"}},
		"deleted, with no error":   {objects: []string{terminating}, args: "-A", status: 2, texts: []string{"CauseUnknown", "probably waits for an unmount"}},
		"deleted, and a finalizer": {objects: []string{with(terminating, "deletionGracePeriodSeconds: 0, finalizers: [example.com/x]")}, texts: []string{"Storage is not the reason", "example.com/x"}},
		"deleted on a node that is down": {
			objects: []string{deleted(running, time.Hour), nodeObject("a", "linux", down)},
			status:  1, texts: []string{"KubeletSilent", "check that the machine is off", "can corrupt"},
		},
		"errors about other volumes and pods": {
			objects: []string{terminating}, status: 2,
			logs: map[string]string{"disk-a/driver": "error: vol-10 is busy\nerror: vol-1 is busy at /pods/00000000-0000-0000-0000-000000000000/x\nunpublished vol-1 err=<nil>\n"},
		},
		"deleted, and the driver crashes": {
			objects: []string{terminating, diskPod("a", crashing("driver"))}, args: "node/a", status: 1, texts: []string{"Pod shop/db: UnmountNeedsDriver", "Node a: DriverPodNotRunning"},
		},

		"move has just begun": {
			objects: []string{attaches, csiNode("b", disk), diskPod("b", ready), nodeObject("b", "linux", inUse), attachmentOfVolume("b", "", "{attached: true}"), created(appPod("a", usesClaim, creating), 61*time.Second)},
			args:    "-A", texts: []string{"Nothing is stuck", "not for longer than is normal: Pod shop/db"},
		},
		"old node is down": {
			objects: []string{attaches, nodeObject("b", "other", down), attachmentOfVolume("b", "", "{attached: true}")},
			status:  1, texts: []string{"AttachedElsewhere", "the node is not Ready", "out-of-service"},
		},
		"unstage fails after the pod has gone": {
			objects: []string{appPod("a", "emptyDir: {}", ready), nodeObject("a", "linux", inUse), attachmentOfVolume("a", "", "{attached: true}")},
			logs:    map[string]string{"disk-a/driver": "NodeUnstageVolume failed for vol-1: device is busy"},
			args:    "node a", status: 1, texts: []string{"UnmountFailed", "device is busy"},
		},
		"detach is unanswered": {
			objects: []string{running, attachmentOfVolume("a", fmt.Sprintf("deletionTimestamp: %q", ago(time.Hour)), "{}"), controllerPod(crashing("csi-attacher"))},
			args:    "-A", status: 1, texts: []string{"DetachFailed", "container csi-attacher of the controller's pod kube-system/ctl"},
		},
		"detach takes its time": {
			objects: []string{idle, attachmentOfVolume("a", fmt.Sprintf("deletionTimestamp: %q", ago(2*time.Minute)), "{}")}, args: "-A", texts: []string{"Nothing is stuck"},
		},
		"attachment stays with no sign of why": {
			objects: []string{idle, nodeObject("a", "linux", inUse), attachmentOfVolume("a", "", "{}")}, args: "node/a", status: 2, texts: []string{"not reported it as unmounted"},
		},
		"attachment of a pod that has just gone": {
			objects: []string{idle, attachmentOfVolume("a", "", "{}"), normal(event("shop/old", "Killing", "Stopping container app", 0))}, args: "node/a",
		},
		"attachment outlives its volume": {
			objects: []string{idle, strings.Replace(attachmentOfVolume("a", "", "{}"), "pv-1", "pv-0", 1)}, args: "node/a", status: 2, texts: []string{"pv-0 no longer exists"},
		},
		"Node may just have gone": {objects: []string{idle, attachmentOfVolume("gone", "", "{}")}, args: "-A", texts: []string{"AttachmentOrphaned"}},
		"Node has gone":           {objects: []string{idle, attachmentOfVolume("gone", "", "{}")}, args: "node/gone", status: 1, texts: []string{"AttachmentOrphaned"}},
		"deletion has waited for the detach": {
			objects: []string{idle, released, event("default/pv-1", "VolumeFailedDelete", "persistentvolume pv-1 is still attached to node a", 0)}, args: "-A", texts: []string{"Nothing is stuck"},
		},

		"driver has no pod beside a workload": {
			objects: append(driverless, appPod("b", usesClaim, ready)), args: "csidriver/" + disk, status: 1, texts: []string{"Node b: DriverPodMissing"},
		},
		"driver has no pod, in a sweep": {objects: append(driverless, appPod("b", usesClaim, ready)), args: "-A", status: 1, texts: []string{"Node b: DriverPodMissing"}},
		"driver leaves out a workload's node": {
			objects: []string{nodeObject("w", "windows", ""), appPod("w", usesClaim, ready)}, args: "-A", texts: []string{"Node w (warning): DriverPodMissing"},
		},
		"driver has no pod where none needs it": {objects: append(driverless, running), args: "-A"},
		"DaemonSet lacks a pod":                 {objects: driverless, args: "-n kube-system ds/disk", status: 1, texts: []string{"Node b: DriverPodMissing"}},

		"snapshotter crashes": {objects: []string{running, controllerPod(crashing("csi-snapshotter"))}, args: "-A"},
		"controller panics": {
			objects: []string{class, unprovisioned, controllerPod(crashing("csi-provisioner", "plugin"))},
			logs:    map[string]string{"ctl/plugin": "panic: no region\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:1\n"},
			args:    "-n shop", status: 1, texts: []string{"Pod shop/db; PersistentVolumeClaim shop/data: ClaimUnbound", "ends with: panic: no region"},
		},
		"controller is scaled down": {
			objects: []string{class, unprovisioned, "kind: Deployment\nmetadata: {name: ctl, namespace: ops}\nspec: {selector: {matchLabels: {a: b}}, template: {spec: {containers: [{name: csi-provisioner}, {args: [--drivername=" + disk + "]}]}}}"},
			status:  1, texts: []string{"Deployment ops/ctl has no pod"},
		},
		"controller lacks a permission": {
			objects: []string{class, unprovisioned, controllerPod(ready)},
			logs:    map[string]string{"ctl/csi-provisioner": `csinodes is forbidden: User "ctl" cannot list them`},
			args:    "pvc/data", status: 1, texts: []string{"csinodes is forbidden", "-c csi-provisioner"},
		},
		"only the controller's log has the error": {
			objects: []string{running, released, controllerPod(ready)}, logs: map[string]string{"ctl/plugin": "failed to delete pv-1: it has snapshots\nfailed to delete pv-10"},
			args: "pv/pv-1", status: 1, texts: []string{"VolumeNotDeleted", "it has snapshots", "-c plugin"},
		},
		"provisioner's Events cannot be read": {
			objects: []string{class, unprovisioned, controllerPod(ready)}, denied: []string{"list events"},
			args: "pvc/data", status: 1, texts: []string{"Events that could not be read", "!has not answered"},
		},
		"StorageClass was created late": {
			objects: []string{class, unprovisioned, event("shop/data", "ProvisioningFailed", "no such class", time.Hour), normal(event("shop/data", "ExternalProvisioning", "Waiting", 0))},
			args:    "pvc/data", texts: []string{"shop/data is waiting", "!Nothing is stuck"},
		},
		"StorageClass was created late, and the pod has no room": {
			objects: []string{lateClass, pendingClaim("{storageClassName: fast}"), event("shop/data", "ProvisioningFailed", "no such class", 6*time.Minute), unscheduled("1 Insufficient cpu")},
			texts:   []string{"Storage is not the reason"},
		},
		"claim waits for a populator": {
			objects: []string{class, strings.Replace(unprovisioned, "spec: {", "spec: {dataSourceRef: {kind: Backup, name: monday}, ", 1)},
			args:    "pvc/data", status: 1, texts: []string{"populator of the Backup monday", "!has not answered"},
		},
		"volume is deleted under its claim": {
			objects: []string{attaches, deleted(volume, time.Hour), attachmentOfVolume("a", "", "{attachError: {message: it is being deleted}}")},
			args:    "pv/pv-1", status: 1, texts: []string{"VolumeInUse", "cannot be attached again", "Pod shop/db: AttachFailed"},
		},
		"claim is being provisioned": {
			objects: []string{class, unprovisioned, normal(event("shop/data", "ExternalProvisioning", "Waiting", 5*time.Second))}, args: "pvc/data", texts: []string{"shop/data is waiting", "!Nothing is stuck"},
		},
		"claim names a Released volume": {objects: []string{pendingClaim("{volumeName: pv-1}"), released}, status: 1, texts: []string{"is Released", "remove spec.claimRef"}},
		"claim is held by a completed pod": {
			objects: []string{appPod("a", usesClaim, ended), with(deleted(boundClaim, time.Hour), "finalizers: [kubernetes.io/pvc-protection]")},
			args:    "persistentvolumeclaims data", status: 1, texts: []string{"ClaimInUse", "used by the pod db"},
		},
		"claim is held by a finalizer": {
			objects: []string{with(deleted(boundClaim, time.Hour), "finalizers: [example.com/backup]")},
			args:    "pvc/data", status: 1, texts: []string{"FinalizerPresent", "example.com/backup", "can lose data"},
		},
		"retained volume in a sweep": {objects: []string{running, strings.Replace(released, "spec: {", "spec: {persistentVolumeReclaimPolicy: Retain, ", 1)}, args: "-A"},
		"StatefulSet cannot create a claim": {
			objects: []string{"kind: StatefulSet\nmetadata: {name: web, namespace: shop}\nspec: {replicas: 1, selector: {matchLabels: {a: b}}}", event("shop/web", "FailedCreate", "create Claim data-web-0 for Pod web-0 failed: exceeded quota", 0)},
			args:    "statefulset.apps/web", status: 1, texts: []string{"StatefulSet shop/web: ClaimMissing", "exceeded quota"},
		},
		"job": {
			objects: []string{"kind: Job\nmetadata: {name: j, namespace: shop}\nspec: {selector: {matchLabels: {a: b}}}", with(appPod("a", "persistentVolumeClaim: {claimName: typo}", creating), "labels: {a: b}")},
			args:    "jobs j", status: 1, texts: []string{"Pod shop/db: ClaimMissing"},
		},
		"pod that was rejected and replaced": {objects: []string{appPod("a", usesClaim, "{phase: Failed, reason: VolumeAttachmentLimitExceeded}")}, args: "pvc/data"},
		"selector leaves it out":             {objects: []string{mountEvent("rpc error: busy", time.Hour)}, args: "-l app=other"},
		"driver's own DaemonSet":             {objects: []string{diskPod("a", crashing("driver"))}, args: "-n kube-system ds/disk", status: 1, texts: []string{"Node a: DriverPodNotRunning"}},
		"who uses the driver":                {objects: []string{running, class}, args: "csidriver/" + disk, texts: []string{"used by: Pod shop/db PersistentVolumeClaim shop/data PersistentVolume pv-1 StorageClass fast"}},
		"claims cannot be listed":            {objects: []string{running}, denied: []string{"list persistentvolumeclaims"}, args: "-n shop", status: 2, texts: []string{"among what could be read"}},

		"controller refuses the size": {
			objects: []string{running, resizing(`allocatedResourceStatuses: {storage: ControllerResizeInfeasible}, conditions: [{type: ControllerResizeError, status: "True", message: too large}], `)},
			status:  1, texts: []string{"FAIL resize", "too large", "The claim's owner has to act"},
		},
		"controller refuses the attributes": {
			objects: []string{running, strings.Replace(boundClaim, "status: {", `status: {conditions: [{type: ModifyVolumeError, status: "True", message: too fast}], `, 1)},
			args:    "-n shop", status: 1, texts: []string{"ModifyFailed", "too fast"},
		},
		"controller has no resizer": {objects: []string{running, resizing(""), controllerPod(ready)}, args: "-A", status: 1, texts: []string{"ResizePending", "no container that runs the external-resizer"}},
		"resize waits for a mount": {
			objects: []string{appPod("a", "emptyDir: {}", ready), resizing(`conditions: [{type: FileSystemResizePending, status: "True"}], `)}, args: "pvc/data",
			texts: []string{"ResizePending", "Start a pod that uses the claim", "!Waiting"},
		},

		"PreBind fails": {objects: []string{unscheduled(`running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded`)}, status: 1, texts: []string{"ClaimUnbound", "PreBind"}},
		"volume limit":  {objects: []string{atLimit}, args: "-A", status: 1, texts: []string{"VolumeLimitReached"}},
		"scheduler's cache is behind": {
			objects: []string{created(unscheduled(`running PreFilter plugin "VolumeBinding": could not find the claim`), time.Second)},
			args:    "pod/db pvc/data", status: 2, texts: []string{"Pod shop/db is waiting", "!Nothing is stuck"},
		},
		"volume limit, and a scale-up": {objects: []string{atLimit, normal(event("shop/db", "TriggeredScaleUp", "1->2", time.Minute))}, args: "-A"},
		"startup taint on an old node": {objects: tainted, args: "-n shop", status: 1, texts: []string{"StartupTaintPresent"}},
		"startup taint on a new node":  {objects: append(tainted, created(tainted[0], time.Minute)), args: "-n shop"},
		"only fitting node is cordoned": {
			objects: []string{zoned, taintedNode("a", "node.kubernetes.io/unschedulable"), unscheduled("1 node(s) had volume node affinity conflict")},
			status:  1, texts: []string{"needs a node with kubernetes.io/os=linux", "a has the taint node.kubernetes.io/unschedulable"},
		},
		"gating driver has registered since": {objects: []string{unscheduled(absent)}, status: 1, texts: []string{"RetryPending", "!DriverPodMissing"}},
		"gating driver leaves a node out":    {objects: []string{nodeObject("w", "windows", ""), unscheduled(absent + ", 1 Insufficient cpu")}, texts: []string{"Storage is not the reason"}},
		"claim is ReadWriteOncePod": {
			objects: []string{strings.Replace(boundClaim, "spec: {", "spec: {accessModes: [ReadWriteOncePod], ", 1), renamed(running, "holder"), unscheduled("ReadWriteOncePod access mode")},
			status:  1, texts: []string{"ClaimInUse", "the pod holder has it"},
		},
		"deleted, and its DRA driver crashes": {
			objects: []string{
				strings.Replace(terminating, "spec:", "spec:\n  resourceClaims: [{resourceClaimName: gpu}]", 1), draPod(crashing("driver")),
				"kind: ResourceClaim\nmetadata: {name: gpu, namespace: shop}\nstatus: {allocation: {devices: {results: [{driver: gpu.example.com}]}}}",
			},
			status: 1, texts: []string{"Cause: DriverPodNotRunning", "needs gpu.example.com"},
		},
		"DRA driver is not registered": {
			objects: []string{
				appPod("a", "emptyDir: {}", creating), event("shop/db", "FailedPrepareDynamicResources", "Failed to prepare dynamic resources: DRA driver gpu.example.com is not registered", 0),
				draPod(notReady),
			},
			logs:   map[string]string{"gpu-a/sidecar": problemLine("WrongRegistryDir", "it is an emptyDir")},
			status: 1, texts: []string{"Cause: WrongRegistryDir", "needs gpu.example.com"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newAPIServer(t, append(healthy("a"), boundClaim, volume, appPod("a", usesClaim, creating))...)
			s.put(test.objects...)
			s.logs, s.denied = test.logs, test.denied
			if test.args == "" {
				test.args = "db"
			}
			s.runAndReplay(strings.Fields("why "+test.args)...).expect(test.status, test.texts...)
		})
	}
}

func TestSweepGroupsByCause(t *testing.T) {
	t.Parallel()
	s := newAPIServer(t, append(healthy("a"), renamed(appPod("a", "persistentVolumeClaim: {claimName: typo}", creating), "alone"))...)
	const many = 30
	for i := range many {
		name := fmt.Sprint("web-", i)
		s.put(renamed(appPod("a", usesInline, creating), name),
			event("shop/"+name, "FailedMount", fmt.Sprintf(`MountVolume.SetUp failed for volume "data" : rpc error: no route to 10.0.0.%d`, i), time.Minute))
	}
	s.put(created(renamed(appPod("a", "persistentVolumeClaim: {claimName: soon}", creating), "new"), time.Second))

	var r struct {
		Result   report.Result
		Findings []struct{ Subjects []report.Ref }
	}
	got := s.runAndReplay("why", "-o", "json")
	testutil.Check(t, json.Unmarshal([]byte(got.output), &r))
	if len(r.Findings) != 2 || len(r.Findings[0].Subjects) != many || fmt.Sprint(r.Findings[1].Subjects) != "[shop/alone]" || r.Result != report.Failed {
		t.Errorf("the report is wrong: %s", got.output)
	}
	if requests := s.count("/api"); requests > 14 { // one for each kind, and none for each pod
		t.Errorf("the sweep made %d requests for %d pods on one node", requests, many)
	}
}

func TestSavedFileLacksOtherProgramsWords(t *testing.T) {
	t.Parallel()
	foreign := strings.Replace(event("shop/billing", "UpgradeFailed", "hunter2", 0), "involvedObject: {", "involvedObject: {kind: HelmRelease, ", 1)
	s := newAPIServer(t, append(healthy("a"), boundClaim, diskVolume, foreign)...)
	for i := range 20 { // enough for one list of all Events
		s.put(renamed(crashedWith("password hunter2\nls: /data: Stale file handle"), fmt.Sprint("web-", i)))
	}
	file := filepath.Join(t.TempDir(), "saved.yaml")
	s.run("why", "--save", file).expect(1, "MountBroken", "!hunter2")
	saved, err := os.ReadFile(file)
	testutil.Check(t, err)
	if !strings.Contains(string(saved), "Stale file handle") || strings.Contains(string(saved), "hunter2") {
		t.Errorf("want only the file system's error:\n%s", saved)
	}
}

func TestExpiredListStartsAgain(t *testing.T) {
	t.Parallel()
	s := newAPIServer(t)
	const total = 501
	for i := range total {
		s.put(strings.Replace(pendingClaim("{}"), "name: data", fmt.Sprint("name: data-", i), 1))
	}
	s.expirations = 1
	s.run("why").expect(1, fmt.Sprintf("and %d more: ClaimUnbound", total-5), "!incomplete")
	s.expirations = 100
	s.run("why").expect(1, "incomplete", "Could not list persistentvolumeclaims")
}
