package cmd

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// situation is a cluster where the driver works on a, and where the pod db waits there for a bound claim, until objects change that.
type situation struct {
	objects []string
	logs    map[string]string
	denied  []string
	// questions must all get the status and the texts.
	questions []string
	status    int
	texts     []string
}

func checkSituations(t *testing.T, situations map[string]situation) {
	for name, test := range situations {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newAPIServer(t, append(healthy("a"), boundClaim, diskVolume, appPod("a", usesClaim, creating))...)
			s.put(test.objects...)
			s.logs, s.denied = test.logs, test.denied
			for _, question := range test.questions {
				s.runAndReplay(strings.Fields(question)...).expect(test.status, test.texts...)
			}
		})
	}
}

var (
	podAndSweep   = []string{"why db", "why -A"}
	claimAndSweep = []string{"why pvc/data", "why -n shop"}

	fastClass = "kind: StorageClass\nmetadata: {name: fast}\nprovisioner: " + disk
	appRuns   = `{phase: Running, conditions: [{type: Ready, status: "False"}], containerStatuses: [{name: app, state: {running: {}}}]}`
	appEnded  = `{phase: Succeeded, containerStatuses: [{name: app, state: {terminated: {}}}]}`
)

func handedTo(provisioner, spec string) string {
	return with(pendingClaim(spec), "annotations: {volume.kubernetes.io/storage-provisioner: "+provisioner+"}")
}

// logged gives each line the time that the container runtime adds.
func logged(age time.Duration, lines ...string) (log string) {
	for _, line := range lines {
		log += ago(age) + " " + line + "\n"
	}
	return log
}

func TestNoAllClearWithoutProof(t *testing.T) {
	const set = "kind: StatefulSet\nmetadata: {name: web, namespace: shop}\nspec: {replicas: 1, selector: {matchLabels: {a: b}}}"
	dead := nodeObject("a", "linux", fmt.Sprintf("status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: %q}]}", ago(30*time.Minute)))
	holds := []string{"KubeletSilent for 3", "a is down and holds the volume", "out-of-service"}
	attaches, old := csiDriver(disk, "{attachRequired: true}"), created(appPod("a", usesClaim, creating), 70*time.Second)
	checkSituations(t, map[string]situation{
		"node dies under a pod": {
			objects: []string{set, dead, with(appPod("a", usesClaim, appRuns), "labels: {a: b}")}, questions: []string{"why db", "why sts/web", "why -n shop", "why -A"}, status: 1, texts: holds,
		},
		"eviction from a dead node": {objects: []string{dead, deleted(appPod("a", usesClaim, appRuns), -29*time.Second)}, questions: podAndSweep, status: 1, texts: holds},
		"dead node holds another pod's volume": {
			objects:   []string{attaches, strings.Replace(dead, "name: a", "name: b", 1), attachmentOfVolume("b", "", "{attached: true}"), renamed(appPod("b", usesClaim, appRuns), "old")},
			questions: []string{"why db"}, status: 1, texts: []string{"AttachedElsewhere", "b is down and holds the volume", "!Stop the pod"},
		},
		"Node was just deleted": {
			objects:   []string{attaches, old, attachmentOfVolume("gone", fmt.Sprintf("deletionTimestamp: %q", ago(time.Second)), "{attached: true}")},
			questions: podAndSweep, status: 1, texts: []string{"AttachedElsewhere", "the Node gone, which no longer exists", "!cause is unknown"},
		},
		"quota refuses a claim": {
			objects:   []string{set, appPod("a", usesClaim, strings.Replace(appRuns, "False", "True", 1)), event("shop/web", "FailedCreate", "create Claim data-web-0 for Pod web-0 failed: exceeded quota", 2*time.Minute)},
			questions: []string{"why sts/web", "why -n shop", "why -A"}, status: 1, texts: []string{"StatefulSet shop/web: ClaimMissing", "exceeded quota"},
		},
		"workload lacks a pod": {
			objects:   []string{set, event("shop/web", "FailedCreate", "create Pod web-0 failed: no such account", 0)},
			questions: []string{"why sts/web"}, texts: []string{"has 0 of its 1 pods", "no such account", "!Nothing is stuck"},
		},
		"pods wait for something else": {
			objects: []string{unscheduled("0/1 nodes are available: 1 Insufficient cpu.")}, questions: []string{"why db", "why pod/db pod/db", "why pvc/data"},
			texts: []string{"Storage is not the reason", "Insufficient cpu", "!Nothing is stuck"},
		},
		"scheduler's extender refuses": {
			objects: []string{unscheduled("0/3 nodes are available: 1 Insufficient cpu, 2 no replica of the volume.")}, questions: podAndSweep,
			status: 2, texts: []string{"no replica of the volume", "!Storage is not the reason"},
		},
		"runtime cannot create the container": {
			objects:   []string{appPod("a", usesClaim, strings.Replace(creating, "ContainerCreating", "CreateContainerError, message: relabel failed", 1))},
			questions: podAndSweep, status: 2, texts: []string{"relabel failed", "!Storage is not the reason"},
		},
		"volume belongs to another user": {
			objects: []string{crashedWith("mkdir /data/db: permission denied")}, questions: podAndSweep, status: 1, texts: []string{"VolumeUnusable", "fsGroup"},
		},
		"a full volume, and a relative path": {
			objects:   []string{crashedWith(`could not write to file "pg_wal/xlogtemp.31": No space left on device`)},
			questions: podAndSweep, status: 2, texts: []string{"No space left on device"},
		},
		"a dead node's pod still shows as Ready": {
			objects:   []string{appPod("a", usesClaim, strings.Replace(appRuns, "False", "True", 1)), nodeObject("a", "linux", nodeIsDown)},
			questions: []string{"why db", "why -A"}, status: 1, texts: []string{"KubeletSilent"},
		},
	})
}

func TestEvidence(t *testing.T) {
	terminating := deleted(appPod("a", usesClaim, appEnded), time.Hour)
	failure := logged(time.Minute, "GRPC error: nothing is there") + logged(0, "GRPC error: nothing is there")
	replica := func(name string) string {
		return strings.Replace(controllerPod(running), "name: ctl", "name: "+name, 1)
	}
	standby, leader := "attempting to acquire leader lease a/b...", "attempting to acquire leader lease a/b...\nsuccessfully acquired lease a/b\n"
	checkSituations(t, map[string]situation{
		"unmount error follows its request": {
			objects: []string{terminating}, logs: map[string]string{"disk-a/driver": logged(0, "unpublish vol-1", "unpublish failed: target is busy", "probe")},
			questions: podAndSweep, status: 1, texts: []string{"UnmountFailed", "| unpublish failed: target is busy"},
		},
		"error may be another pod's": {
			objects: []string{terminating, renamed(appPod("a", usesInline, creating), "other")}, logs: map[string]string{"disk-a/driver": failure},
			questions: []string{"why db"}, status: 2, texts: []string{"Log of driver in kube-system/disk-a", "nothing is there", "!UnmountFailed"},
		},
		"hung mount, in the order of time": {
			objects: []string{
				event("shop/db", "BackendSlow", "second", 2*time.Minute), event("kube-system/disk-a", "Unhealthy", "fourth", 0),
				diskPod("a", fmt.Sprintf("{phase: Running, containerStatuses: [{name: driver, state: {running: {}}, lastState: {terminated: {exitCode: 1, message: first, finishedAt: %q}}}]}", ago(3*time.Minute))),
			},
			logs:      map[string]string{"disk-a/driver": logged(time.Hour, "error: long ago") + logged(time.Minute, "error 1: third", "error 1: third", "error: once")},
			questions: []string{"why db"}, status: 2,
			texts: []string{"status 1: first Warning BackendSlow for db", "| second Log of driver", "| error 1: third Warning Unhealthy for disk-a", "!long ago", "!once"},
		},
		"hung mount logs no error": {
			logs:      map[string]string{"disk-a/driver": logged(time.Hour, "error: long ago", "checking the file system of vol-1", "request for vol-1 with secrets: a", "probe")},
			questions: podAndSweep, status: 2, texts: []string{"| checking the file system of vol-1", "!long ago", "!secrets"},
		},
		"slow call, and an error in the log": {
			objects: []string{
				fastClass, handedTo(disk, "{storageClassName: fast}"), controllerPod(running),
				event("shop/data", "ProvisioningFailed", "rpc error: code = DeadlineExceeded desc = context deadline exceeded", 2*time.Minute),
			},
			logs: map[string]string{"ctl/plugin": "error: no credentials"}, questions: []string{"why db", "why pod/db pvc/data"}, status: 2, texts: []string{"| error: no credentials"},
		},
		"no capacity is published": {
			objects: []string{
				fastClass + "\nvolumeBindingMode: WaitForFirstConsumer", pendingClaim("{storageClassName: fast}"), controllerPod(running), unscheduled("1 node(s) did not have enough free storage"),
			},
			logs: map[string]string{"ctl/csi-provisioner": "csistoragecapacities is forbidden"}, questions: podAndSweep, status: 1, texts: []string{"| csistoragecapacities is forbidden"},
		},
		"helper of the driver is down": {
			objects:   []string{mountEvent("rpc error: no provider", 0), "kind: Pod\nmetadata: {name: provider, namespace: kube-system}\nspec: {nodeName: a}\nstatus: " + crashing("vault")},
			questions: podAndSweep, status: 1, texts: []string{"Pod kube-system/provider", "container vault of this pod exited"},
		},
		"leader's log, and the container with an error": {
			objects: []string{csiDriver(disk, "{attachRequired: true}"), attachmentOfVolume("a", "", "{}"), replica("ctl-a"), replica("ctl-b")},
			logs: map[string]string{
				"ctl-a/csi-attacher": standby, "ctl-a/plugin": "error: idle", "ctl-b/csi-attacher": leader, "ctl-b/plugin": failure, "ctl-b/csi-snapshotter": "error: once",
			},
			questions: podAndSweep, status: 1, texts: []string{"AttachUnanswered", "nothing is there", "logs -n kube-system ctl-b -c plugin", "!ctl-a", "!once"},
		},
		"timeouts hide no error": {
			objects: []string{
				fastClass, handedTo(disk, "{storageClassName: fast}"), event("shop/data", "ProvisioningFailed", "the pool is full", 2*time.Minute),
				event("shop/data", "Again", "rpc error: code = Aborted desc = pending", 0),
			},
			questions: claimAndSweep, status: 1, texts: []string{"reports: | the pool is full"},
		},
		"call never returns": {
			objects:   []string{fastClass, handedTo(disk, "{storageClassName: fast}"), repeated(event("shop/data", "ProvisioningFailed", "rpc error: code = DeadlineExceeded desc = context deadline exceeded", 0))},
			questions: claimAndSweep, status: 1, texts: []string{"ClaimUnbound", "or cannot be reached", "!Fix the error"},
		},
	})
}

// Each of these is the kind of a public report that once got no lead, or a misleading one.
func TestEvidenceLeadsOn(t *testing.T) {
	const (
		noTopology = `failed to provision volume with StorageClass "fast": no topology key found on CSINode b`
		podTimeout = "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data]: timed out waiting for the condition"
	)
	chosen := strings.Replace(handedTo(disk, "{storageClassName: fast}"), "annotations: {", "annotations: {volume.kubernetes.io/selected-node: b, ", 1)
	failed := func(message string) string { return event("shop/data", "ProvisioningFailed", message, 2*time.Minute) }
	reminder := func(pod string) string {
		return strings.Replace(event(pod, "FailedMount", podTimeout, 0), ".FailedMount", ".later", 1)
	}
	perNode := diskContainers + "\n    - {name: csi-provisioner}"
	checkSituations(t, map[string]situation{
		"chosen node lacks the driver": {
			objects: []string{fastClass, chosen, failed(noTopology), nodeObject("b", "windows", "")}, questions: claimAndSweep,
			status: 1, texts: []string{"DriverPodMissing", "node b lacks the driver", "| " + noTopology},
		},
		"driver's own error comes before its node": {
			objects: []string{fastClass, chosen, failed("rpc error: no quota"), nodeObject("b", "windows", "")}, questions: claimAndSweep,
			status: 1, texts: []string{"ClaimUnbound", "no quota", "!lacks the driver"},
		},
		"log repeats the Event": {
			objects:   []string{fastClass, handedTo(disk, "{storageClassName: fast}"), failed(noTopology), controllerPod(running)},
			logs:      map[string]string{"ctl/csi-provisioner": logged(0, fmt.Sprintf("E0102 err=%q", noTopology))},
			questions: claimAndSweep, status: 1, texts: []string{noTopology, "!Log of"},
		},
		"log adds the reason to the Event": {
			objects: []string{mountEvent("rpc error: code = Internal desc = mount failed", 0), reminder("shop/db")},
			logs:    map[string]string{"disk-a/driver": logged(0, "mount failed: bad superblock")}, questions: podAndSweep,
			status: 1, texts: []string{"| mount failed: bad superblock", "!Unable to attach"},
		},
		"each node has its own provisioner": {
			objects: []string{
				daemonSet("disk", perNode, ""), daemonPod("disk", "a", perNode, running),
				fastClass + "\nvolumeBindingMode: WaitForFirstConsumer", pendingClaim("{storageClassName: fast}"), unscheduled("1 node(s) did not have enough free storage"),
			},
			logs: map[string]string{"disk-a/csi-provisioner": "csistoragecapacities is forbidden"}, questions: podAndSweep, status: 1, texts: []string{"| csistoragecapacities is forbidden"},
		},
		"provisioner is no CSI driver": {
			objects: []string{
				fastClass, handedTo("example.com/path", "{storageClassName: fast}"), failed("the helper has timed out") + "\nsource: {component: example.com/path_common-1_4ed4}",
				strings.ReplaceAll(commonWorkload, "snapshot-controller", "path"), strings.ReplaceAll(commonPod, "snapshot-controller", "path"),
				"kind: Pod\nmetadata: {name: helper, namespace: system}\nspec: {nodeName: a}\nstatus: " + crashing("mkdir"),
			},
			logs: map[string]string{"common-1/path": logged(0, "error: no such directory")}, questions: claimAndSweep,
			status: 1, texts: []string{"| error: no such directory", "Pod system/helper", "logs -n system common-1 -c path"},
		},
		"kubelet's directory is elsewhere": {
			objects: []string{
				csiNode("a"), daemonPod("disk", "a", strings.Replace(diskContainers, "name: driver,", "name: driver, volumeMounts: [{name: socket}],", 1), creating),
				event("kube-system/disk-a", "FailedMount", `MountVolume.SetUp failed for volume "socket" : hostPath type check failed`, time.Minute), reminder("kube-system/disk-a"),
			},
			questions: []string{"why -n kube-system ds/disk", "why -A"}, status: 1, texts: []string{"--root-dir", "the last Event is FailedMount: MountVolume", "!Unable to attach"},
		},
		"snapshot controller has missed a change": {
			objects:   withSnapshots(deleted(with(snapshot(usable), protection), time.Hour), content(usable), commonWorkload, commonPod),
			questions: []string{"why vs/nightly", "why -A"}, status: 1, texts: []string{"no claim is being restored from it now", "restart it", "!CRDs"},
		},
	})
}

func TestJudgesAsKubernetesDoes(t *testing.T) {
	const manual = "{storageClassName: manual, accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}"
	free := func(spec string) string {
		return "kind: PersistentVolume\nmetadata: {name: pv-1}\nstatus: {phase: Available}\nspec: {storageClassName: manual, " + spec + "}"
	}
	small := free("accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}")
	checkSituations(t, map[string]situation{
		"volume is too small": {
			objects: []string{pendingClaim(manual), small}, questions: claimAndSweep, status: 1, texts: []string{"pv-1, is too small: it has 1Gi, and the claim asks for 3Gi", "!Create the StorageClass"},
		},
		"volume has other modes": {
			objects: []string{pendingClaim(manual), free("accessModes: [ReadOnlyMany], volumeMode: Block, capacity: {storage: 3Gi}")}, questions: claimAndSweep,
			status: 1, texts: []string{"access modes [ReadOnlyMany], not [ReadWriteOnce], and has the volumeMode Block"},
		},
		"claim lacks the volume's class": {
			objects: []string{pendingClaim("{}"), small}, questions: claimAndSweep, status: 1, texts: []string{`has the storageClassName "manual", and the claim has ""`},
		},
		"scheduler finds no local volume": {
			objects: []string{
				"kind: StorageClass\nmetadata: {name: manual}\nprovisioner: kubernetes.io/no-provisioner\nvolumeBindingMode: WaitForFirstConsumer",
				pendingClaim(manual), small, unscheduled("1 node(s) didn't find available persistent volumes to bind"),
			},
			questions: podAndSweep, status: 1, texts: []string{"is too small"},
		},
		"new EKS cluster": {
			objects: []string{
				"kind: StorageClass\nmetadata: {name: gp2}\nprovisioner: kubernetes.io/aws-ebs", handedTo("ebs.csi.aws.com", "{storageClassName: gp2}"), csiDriver("efs.csi.aws.com", ""),
			},
			questions: claimAndSweep, status: 1, texts: []string{"Install the driver ebs.csi.aws.com", "kubernetes.io/aws-ebs", "!misspelled", "!efs"},
		},
		"in-tree volume with no driver": {
			objects: []string{
				strings.Replace(nodeObject("a", "linux", ""), "labels: {", "labels: {topology.kubernetes.io/zone: east-1a, ", 1), unscheduled("1 node(s) had volume node affinity conflict"),
				"kind: PersistentVolume\nmetadata: {name: pv-1}\nspec: {awsElasticBlockStore: {volumeID: vol-1}, nodeAffinity: {required: {nodeSelectorTerms: " +
					"[{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [east-1a]}]}]}}}",
			},
			questions: podAndSweep, status: 1, texts: []string{"DriverNotInstalled", "topology.ebs.csi.aws.com/zone=east-1a", "no node lists the driver ebs.csi.aws.com"},
		},
	})
}

func TestSidecarThatExits(t *testing.T) {
	const message = "NodeInfoFailed: no credentials\nFix: Do this.\nRun: kubectl annotate node a csi.volume.kubernetes.io/nodeid-\n"
	exited := fmt.Sprintf("lastState: {terminated: {exitCode: 1, message: %q, startedAt: %q, finishedAt: %q}}", message, ago(2*time.Minute), ago(100*time.Second))
	backOff := diskPod("a", `{phase: Running, containerStatuses: [{name: sidecar, state: {waiting: {reason: CrashLoopBackOff}}, `+exited+`}]}`)
	again := diskPod("a", fmt.Sprintf(`{phase: Running, containerStatuses: [{name: sidecar, state: {running: {startedAt: %q}}, %s}]}`, ago(time.Second), exited))
	questions, noLogs := []string{"why db", "why -A", "nodes"}, []string{"get pods/log"}
	cause := []string{"NodeInfoFailed", "credentials", "Fix: Do this.", "kubectl annotate node a"}

	checkSituations(t, map[string]situation{
		"backing off":                 {objects: []string{csiNode("a"), backOff}, logs: map[string]string{"disk-a/sidecar": problemLine("NodeInfoFailed", "no credentials")}, questions: questions, status: 1, texts: cause[:3]},
		"backing off, with no logs":   {objects: []string{csiNode("a"), backOff}, denied: noLogs, questions: questions, status: 1, texts: cause},
		"running again":               {objects: []string{csiNode("a"), again}, questions: questions, status: 1, texts: cause},
		"running again, with no logs": {objects: []string{csiNode("a"), again}, denied: noLogs, questions: questions, status: 1, texts: cause},
		"registered since":            {objects: []string{again}, denied: noLogs, questions: []string{"why db"}, status: 2, texts: []string{"!Cause:"}},
	})
}
