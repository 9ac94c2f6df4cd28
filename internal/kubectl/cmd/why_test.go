package cmd

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"
)

func attachment(node string, age time.Duration, metadata, status string) string {
	return fmt.Sprintf("kind: VolumeAttachment\nmetadata: {name: csi-%x, creationTimestamp: %q, %s}\nspec: {attacher: %s, nodeName: %s}\nstatus: %s",
		sha256.Sum256([]byte("vol-1"+disk+node)), ago(age), metadata, disk, node, status)
}

func mountEvent(cause string, age time.Duration) string {
	return event("shop/db", "FailedMount", `MountVolume.MountDevice failed for volume "pv-1" : `+cause, age)
}

func unscheduled(message string) string {
	pod := appPod("", usesClaim, fmt.Sprintf(`{phase: Pending, conditions: [{type: PodScheduled, status: "False", message: %q}]}`, message))
	return strings.Replace(pod, "unused.example.com", disk, 1)
}

func pendingClaim(spec string) string {
	return "kind: PersistentVolumeClaim\nmetadata: {name: data, namespace: shop}\nstatus: {phase: Pending}\nspec: " + spec
}

func TestWhy(t *testing.T) {
	const (
		notFound = "kubernetes.io/csi: attacher.MountDevice failed to create newCsiDriverClient: driver name disk.example.com not found in the list of registered CSI drivers"
		dialing  = `rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial unix %s: connect: connection refused"`
		tainted  = "0/1 nodes are available: 1 node(s) had untolerated taint(s)."
		mounted  = `{phase: Running, containerStatuses: [{name: app, state: {running: {}}}]}`
	)
	attaches := csiDriver(disk, "{attachRequired: true}")
	for name, test := range map[string]struct {
		objects []string // added to a cluster where the driver works on a, and where the pod waits there for a bound claim
		log     string
		denied  []string
		status  int
		texts   []string
	}{
		"running":                  {objects: []string{appPod("a", usesClaim, mounted)}, texts: []string{"pass mount mounted", "not waiting for a volume", "!unused"}},
		"running, driver is not":   {objects: []string{appPod("a", usesClaim, mounted), diskPod("a", crashing("driver"))}, texts: []string{"warn driver-pod DriverPodNotRunning", "not waiting"}},
		"running after an error":   {objects: []string{appPod("a", usesClaim, mounted), mountEvent("rpc error: busy", time.Minute)}, texts: []string{"!busy"}},
		"image":                    {objects: []string{appPod("a", usesClaim, strings.Replace(creating, "ContainerCreating", "ImagePullBackOff", 1))}, texts: []string{"Storage is not the reason", "ImagePullBackOff"}},
		"network":                  {objects: []string{mountEvent(notFound, time.Hour), event("shop/db", "FailedCreatePodSandBox", "no IP addresses", 0)}, texts: []string{"Storage is not the reason", "no IP addresses"}},
		"no storage":               {objects: []string{appPod("a", "emptyDir: {}", creating)}, texts: []string{"Storage is not the reason"}},
		"no evidence":              {status: 2, texts: []string{"The cause is unknown", "wait mount", "!Cause:"}},
		"error of another volume":  {objects: []string{strings.Replace(mountEvent("rpc error: busy", 0), "pv-1", "pv-10", 1)}, status: 2, texts: []string{"!MountFailed"}},
		"claim is missing":         {objects: []string{appPod("a", "persistentVolumeClaim: {claimName: typo}", creating)}, status: 1, texts: []string{"FAIL claim typo does not exist", "Cause: ClaimMissing"}},
		"generic claim is missing": {objects: []string{appPod("a", "ephemeral: {}", creating), event("shop/db", "FailedBinding", "exceeded quota", 0)}, status: 1, texts: []string{"ClaimMissing", "db-data", "exceeded quota"}},
		"generic claim is foreign": {objects: []string{appPod("a", "ephemeral: {}", creating), strings.Replace(boundClaim, "name: data", "name: db-data", 1)}, status: 1, texts: []string{"another claim has the name db-data"}},
		"no class":                 {objects: []string{pendingClaim("{}")}, status: 1, texts: []string{"ClaimUnbound", "it has no StorageClass"}},
		"volume is lost":           {objects: []string{pendingClaim("{volumeName: gone}")}, status: 1, texts: []string{"ClaimUnbound", "PersistentVolume gone does not exist"}},
		"provisioning fails": {
			objects: []string{pendingClaim("{storageClassName: fast}"), "kind: StorageClass\nmetadata: {name: fast}", event("shop/data", "ProvisioningFailed", "the pool is full", 0)},
			status:  1, texts: []string{"ClaimUnbound", "the pool is full"},
		},
		"not installed":     {objects: []string{appPod("a", "csi: {driver: tape.example.com}", creating)}, status: 1, texts: []string{"Cause: DriverNotInstalled"}},
		"only on others":    {objects: []string{appPod("a", "csi: {driver: tape.example.com}", creating), csiNode("b", "tape.example.com"), csiDriver("tape.example.com", "")}, status: 1, texts: []string{"Cause: DriverPodMissing"}},
		"inline in-tree":    {objects: []string{appPod("a", "gcePersistentDisk: {pdName: d1}", creating)}, status: 1, texts: []string{"migrated from kubernetes.io/gce-pd to the driver pd.csi.storage.gke.io", "DriverNotInstalled"}},
		"inline is refused": {objects: []string{appPod("a", usesInline, creating), attaches}, status: 1, texts: []string{"FAIL csidriver", "does not have Ephemeral"}},
		"node is gone":      {objects: []string{appPod("z", usesClaim, creating)}, status: 1, texts: []string{"FAIL node z does not exist"}},
		"windows node":      {objects: []string{appPod("w", usesClaim, creating), nodeObject("w", "windows", "")}, status: 1, texts: []string{"FAIL driver-pod", "DriverPodMissing", "kubernetes.io/os=linux"}},
		"rejected": {
			objects: []string{csiNode("a")}, log: problemLine("TopologyCollision", "the zone differs"), status: 1,
			texts: []string{"pass claim", "pass volume", "pass csidriver", "pass node", "pass driver-pod", "FAIL registration", "Cause: TopologyCollision for 12m The zone differs. Fix: Do this.", "!mount"},
		},
		"attach is new":        {objects: []string{attaches, attachment("a", time.Second, "", "{}")}, status: 2, texts: []string{"wait attachment"}},
		"attach never ends":    {objects: []string{attaches, attachment("a", time.Hour, "finalizers: [attacher]", "{}")}, status: 1, texts: []string{"AttachUnanswered"}},
		"attach is slow":       {objects: []string{attaches, attachment("a", 2*time.Minute, "finalizers: [attacher]", "{}")}, status: 2, texts: []string{"wait attachment"}},
		"attach is unanswered": {objects: []string{attaches, attachment("a", time.Hour, "", "{}")}, status: 1, texts: []string{"AttachUnanswered for 60m"}},
		"attach fails":         {objects: []string{attaches, attachment("a", 0, "", "{attachError: {message: wrong zone}}")}, status: 1, texts: []string{"AttachFailed", "wrong zone"}},
		"attach fails while another container crashes": {
			objects: []string{attaches, diskPod("a", crashing("metrics")), attachment("a", 0, "", "{attachError: {message: wrong zone}}")},
			status:  1, texts: []string{"warn driver-pod", "container metrics", "Cause: AttachFailed"},
		},
		"attach fails by its Event while another container crashes": {
			objects: []string{attaches, diskPod("a", crashing("metrics")), event("shop/db", "FailedAttachVolume", `Multi-Attach error for volume "pv-1" Volume is already used`, 0)},
			denied:  []string{"get volumeattachments"}, status: 1, texts: []string{"warn driver-pod", "Cause: AttachedElsewhere"},
		},
		"attach fails for a driver that has never registered": {
			objects: []string{attaches, csiNode("a"), diskPod("a", crashing("driver")), attachment("a", 0, "", "{attachError: {message: no node ID}}")},
			status:  1, texts: []string{"Cause: DriverPodNotRunning"},
		},
		"attached, and the driver crashes": {
			objects: []string{attaches, diskPod("a", crashing("driver")), attachment("a", 0, "", "{attached: true}"), event("shop/db", "FailedAttachVolume", `Multi-Attach error for volume "pv-1" Volume is already used`, 0)},
			status:  1, texts: []string{"Cause: DriverPodNotRunning"},
		},
		"attach has succeeded": {
			objects: []string{attaches, attachment("a", time.Hour, "", "{attached: true}"), event("shop/db", "FailedAttachVolume", `Multi-Attach error for volume "pv-1" Volume is already used`, 0)},
			status:  2, texts: []string{"pass attachment", "!AttachedElsewhere"},
		},
		"attached elsewhere": {objects: []string{attaches, attachment("b", time.Hour, "", "{attached: true}")}, status: 1, texts: []string{"AttachedElsewhere", "attached to b"}},
		"shared volume":      {objects: []string{attaches, attachment("b", time.Hour, "", "{attached: true}"), strings.Replace(diskVolume, "Once", "Many", 1)}, status: 2},
		"attach by its Event": {
			objects: []string{attaches, event("shop/db", "FailedAttachVolume", `Multi-Attach error for volume "pv-1" Volume is already used by pod(s) old`, 0)},
			denied:  []string{"get volumeattachments"}, status: 1, texts: []string{"AttachedElsewhere", "get volumeattachments.storage.k8s.io"},
		},
		"driver refuses": {objects: []string{mountEvent("rpc error: code = Internal desc = wrong fs type", 0)}, status: 1, texts: []string{"FAIL mount", "Cause: MountFailed", "wrong fs type"}},
		"driver refuses while another container crashes": {
			objects: []string{diskPod("a", crashing("metrics")), mountEvent("rpc error: code = Internal desc = wrong fs type", 0)},
			status:  1, texts: []string{"warn driver-pod", "Cause: MountFailed"},
		},
		"driver refused before it crashed": {
			objects: []string{diskPod("a", crashing("driver")), mountEvent("rpc error: code = Internal desc = wrong fs type", time.Hour)},
			status:  1, texts: []string{"Cause: DriverPodNotRunning"},
		},
		"backend is down": {objects: []string{mountEvent(fmt.Sprintf(dialing, "/run/backend.sock"), 0)}, status: 1, texts: []string{"Cause: MountFailed"}},
		"driver is dead":  {objects: []string{mountEvent(fmt.Sprintf(dialing, "/var/lib/kubelet/plugins/disk.example.com/csi.sock"), 0)}, status: 1, texts: []string{"Cause: DriverSocketRefused"}},
		"stale CSINode":   {objects: []string{mountEvent(notFound, 0)}, status: 1, texts: []string{"Cause: DriverNotRegistered"}},
		"stale CSINode, and the sidecar knows why": {
			objects: []string{mountEvent(notFound, 0)}, log: problemLine("RegistryDirGone", "it was deleted"), status: 1, texts: []string{"Cause: RegistryDirGone"},
		},
		"kubelet is backing off": {objects: []string{mountEvent(notFound, 11*time.Minute)}, status: 1, texts: []string{"The driver works now", "!DriverNotRegistered"}},
		"secret is missing": {
			objects: []string{appPod("a", "secret: {secretName: s}", creating), event("shop/db", "FailedMount", `MountVolume.SetUp failed for volume "data" : secret "s" not found`, 0)},
			status:  1, texts: []string{`secret "s" not found`, "without a CSI driver", "!MountFailed"},
		},
		"port is in use, and the driver refuses": {
			objects: []string{diskPod("a", notReady), mountEvent("rpc error: code = Internal desc = wrong fs type", 0)}, log: problemLine("PortInUse", "m"),
			status: 1, texts: []string{"warn driver-pod", "Cause: MountFailed"},
		},
		"stale CSINode, and the sidecar has unrelated problems": {
			objects: []string{mountEvent(notFound, 0)}, log: problemLine("AttachFailed", "m") + problemLine("APIUnavailable", "m") + problemLine("PortInUse", "m"),
			status: 1, texts: []string{"Cause: DriverNotRegistered"},
		},
		"error of a volume that has been mounted since": {
			objects: []string{
				strings.NewReplacer("volumeMounts: [", "volumeMounts: [{name: key}, ", "name: unused, csi: {driver: unused.example.com}", "name: key, secret: {}").Replace(appPod("a", usesClaim, creating)),
				mountEvent("rpc error: code = Aborted desc = busy", time.Hour),
				strings.Replace(event("shop/db", "FailedMount", `MountVolume.SetUp failed for volume "key" : secret "s" not found`, time.Minute), "db.FailedMount", "db.2", 1),
			},
			status: 1, texts: []string{`secret "s" not found`, "!MountFailed"},
		},
		"subPath fails": {
			objects: []string{appPod("a", usesClaim, strings.Replace(creating, "ContainerCreating", `CreateContainerConfigError, message: 'failed to prepare subPath for volumeMount "data" of container "app"'`, 1))},
			status:  1, texts: []string{"failed to prepare subPath", "!Storage is not the reason"},
		},
		"kubelet refuses the pod for its volumes": {
			objects: []string{appPod("a", usesClaim, "{phase: Failed, reason: VolumeAttachmentLimitExceeded, message: Node has reached its volume attachment limit}")},
			status:  1, texts: []string{"volume attachment limit", "!Storage is not the reason", "!pass mount"},
		},
		"stuck in deletion": {
			objects: []string{strings.Replace(appPod("a", usesClaim, "{phase: Succeeded}"), "name: db,", `name: db, deletionTimestamp: "`+ago(time.Hour)+`",`, 1)},
			status:  2, texts: []string{"being deleted", "!Storage is not the reason"},
		},
		"no volumes to read": {objects: []string{mountEvent(notFound, 0)}, denied: []string{"get persistentvolumes"}, status: 1, texts: []string{"unknown volume", "DriverNotRegistered", "get persistentvolumes"}},
		"no pods to list":    {denied: []string{"list pods", "list events"}, status: 2, texts: []string{"unknown driver-pod", "pass registration", "unknown mount"}},

		"no room":       {objects: []string{unscheduled("0/1 nodes are available: 1 Insufficient cpu.")}, texts: []string{"Storage is not the reason", "Insufficient cpu"}},
		"volume limit":  {objects: []string{unscheduled("1 node(s) exceed max volume count.")}, status: 1, texts: []string{"FAIL node", "exceed max volume count"}},
		"foreign taint": {objects: []string{unscheduled(tainted), taintedNode("a", "node.cilium.io/agent-not-ready")}, texts: []string{"Storage is not the reason"}},
		"startup taint": {
			objects: []string{unscheduled(tainted), taintedNode("a", disk+"/agent-not-ready"), csiNode("a")}, log: problemLine("NodeInfoFailed", "no credentials"),
			status: 1, texts: []string{"Cause: StartupTaintPresent", "NodeInfoFailed there: no credentials"},
		},
		"startup taint from the flag, on a node with no topology yet": {
			objects: []string{
				unscheduled(tainted), taintedNode("a", "example.com/wait"),
				daemonSet("disk", strings.Replace(diskContainers, "args: [", `args: ["--startup-taint=other,example.com/wait", `, 1), ""),
				strings.Replace(diskVolume, "spec: {", "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [x]}]}]}}, ", 1),
			},
			status: 1, texts: []string{"Cause: StartupTaintPresent", "although the driver disk.example.com is ready"},
		},
		"startup taint of a single pod, on a node that is starting": {
			objects: []string{
				unscheduled(tainted), nodeObject("a", "linux", "spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}, {key: wait, effect: NoSchedule}]}"),
				"kind: Pod\nmetadata: {name: solo}\nspec: {nodeName: a, " + socketVolume + ", containers: [{args: [--startup-taint=wait, --kubelet-registration-path=/solo.example.com/s]}]}",
			},
			status: 1, texts: []string{"Cause: StartupTaintPresent", "solo.example.com has the problem DriverPodNotRunning"},
		},
		"startup taint on a node that is too small": {
			objects: []string{strings.Replace(unscheduled(tainted), "cpu: 2", "cpu: 64", 1), taintedNode("a", disk+"/agent-not-ready")}, texts: []string{"Storage is not the reason"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newAPIServer(t, append(healthy("a"), boundClaim, diskVolume, appPod("a", usesClaim, creating))...)
			s.put(test.objects...)
			s.logs["disk-a/sidecar"], s.denied = test.log, test.denied
			s.runAndReplay("why", "db").expect(test.status, test.texts...)
		})
	}
}

// The workload's name is in no spec, and it has no pod on the node in question.
func TestWhyNamesAWorkloadFromAnotherNode(t *testing.T) {
	const spec = "\n  " + socketVolume + "\n  containers: [{name: sidecar, args: [--kubelet-registration-path=/var/lib/kubelet/plugins/vendor/socket]}]"
	s := newAPIServer(t, csiDriver(disk, ""), daemonSet("vendor", spec, ""), daemonPod("vendor", "a", spec, running), taintedNode("b", "gpu"), appPod("b", usesInline, creating))
	s.logs["vendor-a/sidecar"] = `{"ts":1,"msg":"State changed","v":0,"driver":"disk.example.com","from":"Registering","to":"Registered"}`
	s.run("why", "pod/db").expect(1, "DriverPodMissing", "kube-system/vendor does not tolerate the taint gpu")
}

func TestPodWithoutHostAccessIsNotTheDriver(t *testing.T) {
	spec := strings.Replace(diskContainers, socketVolume, "", 1)
	for _, owner := range []string{"tenant", "disk"} { // a pod can name any owner
		pod := strings.NewReplacer("kube-system", "shop", owner+"-a", "copy").Replace(daemonPod(owner, "a", spec, running))
		s := newAPIServer(t, append(healthy("a"), csiNode("a"), diskPod("a", notReady), appPod("a", usesInline, creating), pod)...)
		s.put(strings.Replace(daemonSet("tenant", spec, ""), "kube-system", "shop", 1))
		s.logs["disk-a/sidecar"], s.logs["copy/sidecar"] = problemLine("NodeInfoFailed", "m"), problemLine("WrongRegistryDir", "m")
		s.run("why", "db").expect(1, "Cause: NodeInfoFailed", "!shop/copy")
		s.run("nodes").expect(1, "on a: NodeInfoFailed", "!shop/")
	}
}
