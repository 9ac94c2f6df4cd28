package cmd

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	unready    = "{boundVolumeSnapshotContentName: content, readyToUse: false}"
	usable     = "{boundVolumeSnapshotContentName: content, readyToUse: true}"
	overQuota  = "{boundVolumeSnapshotContentName: content, error: {message: 'rpc error: code = Internal desc = too many snapshots'}}"
	protection = "finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection]"

	snapshotClass  = "kind: VolumeSnapshotClass\nmetadata: {name: daily}\ndriver: " + disk
	fromSnapshot   = "dataSource: {kind: VolumeSnapshot, name: nightly}"
	fromClaim      = "dataSource: {kind: PersistentVolumeClaim, name: data}"
	commonWorkload = "kind: Deployment\nmetadata: {name: common, namespace: system}\n" +
		"spec: {selector: {matchLabels: {app: common}}, template: {spec: {containers: [{name: snapshot-controller}]}}}"
	commonPod = "kind: Pod\nmetadata: {name: common-1, namespace: system, labels: {app: common}}\n" +
		"spec: {nodeName: a, containers: [{name: snapshot-controller}]}\nstatus: " + running
)

// snapshot is shop/nightly, of the claim data.
func snapshot(status string) string {
	return "kind: VolumeSnapshot\nmetadata: {name: nightly, namespace: shop}\n" +
		"spec: {source: {persistentVolumeClaimName: data}, volumeSnapshotClassName: daily}\nstatus: " + status
}

func content(status string) string {
	return "kind: VolumeSnapshotContent\nmetadata: {name: content, finalizers: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]}\n" +
		"spec: {driver: " + disk + ", volumeSnapshotRef: {namespace: shop, name: nightly, uid: nightly}}\nstatus: " + status
}

// copyOf is the claim shop/copy.
func copyOf(source string) string {
	return strings.Replace(handedTo(disk, "{storageClassName: fast, "+source+"}"), "name: data,", "name: copy,", 1)
}

func terminating(age time.Duration, remains string) string {
	return deleted(fmt.Sprintf("kind: Namespace\nmetadata: {name: shop}\nstatus: {conditions: [{status: 'True', message: %q}]}", remains), age)
}

// withSnapshots lets the pod db run, so that only the situation's own objects are stuck.
func withSnapshots(objects ...string) []string {
	return append([]string{appPod("a", usesClaim, strings.Replace(appRuns, "False", "True", 1)), snapshotClass, fastClass}, objects...)
}

var (
	snapshotAndSweep = []string{"why volumesnapshot/nightly", "why namespace/shop", "why", "why -A"}
	copyAndSweep     = []string{"why pvc/copy", "why -A"}
)

func TestSnapshots(t *testing.T) {
	leaving := deleted(with(snapshot(usable), protection), time.Hour)
	checkSituations(t, map[string]situation{
		"ready": {objects: withSnapshots(snapshot(usable), content(usable)), questions: []string{"why vs/nightly", "why -A"}, texts: []string{"Nothing is stuck"}},
		"driver's error": {
			objects: withSnapshots(snapshot(overQuota), content(overQuota), controllerPod(running), "kind: Namespace\nmetadata: {name: shop}"), questions: snapshotAndSweep,
			status: 1, texts: []string{"VolumeSnapshot shop/nightly: SnapshotNotReady", "snapshotter in the pod kube-system/ctl", "too many snapshots"},
		},
		"snapshot controller's error": {
			objects:   withSnapshots(snapshot("{error: {message: cannot find default snapshot class}}")),
			questions: []string{"why vs nightly", "why volumesnapshots.snapshot.storage.k8s.io/nightly"}, status: 1, texts: []string{"cannot find default snapshot class"},
		},
		"new": {
			objects: withSnapshots(created(snapshot("null"), time.Second)), questions: []string{"why vs/nightly"},
			texts: []string{"is waiting", "the snapshot controller has not answered", "!Nothing is stuck"},
		},
		"being uploaded": {
			objects: withSnapshots(created(snapshot(unready), time.Hour), content(unready)), questions: []string{"why vs/nightly", "why -A"}, texts: []string{"shop/nightly"},
		},
		"no snapshot controller": {objects: withSnapshots(snapshot("null")), questions: []string{"why vs/nightly", "why -A"}, status: 1, texts: []string{"Install the snapshot controller"}},
		"snapshot controller is stuck": {
			objects: withSnapshots(snapshot("null"), commonWorkload, commonPod), logs: map[string]string{"common-1/snapshot-controller": logged(0, "E0102 failed to list group snapshots")},
			questions: []string{"why vs/nightly"}, status: 1, texts: []string{"system/common-1 is running", "failed to list group snapshots"},
		},
		"no snapshotter": {
			objects: withSnapshots(snapshot(unready), content("null"), strings.TrimSuffix(controllerPod(running), "- {name: csi-snapshotter}")), questions: []string{"why vs/nightly"},
			status: 1, texts: []string{"no container that runs the external-snapshotter"},
		},
		"class of another driver": {
			objects:   withSnapshots(snapshot(unready), content("null"), strings.Replace(snapshotClass, disk, "files.example.com", 1)),
			questions: []string{"why vs/nightly"}, status: 1, texts: []string{"is for the driver files.example.com, but its volume belongs to " + disk},
		},
		"claim is missing": {
			objects: withSnapshots(strings.Replace(snapshot("null"), ": data", ": date", 1)), questions: []string{"why vs/nightly"}, status: 1, texts: []string{"its claim date does not exist"},
		},
		"deletion fails": {
			objects:   withSnapshots(leaving, deleted(content(usable), time.Hour), controllerPod(running), event("default/content", "SnapshotDeleteError", "Failed to delete snapshot", 0)),
			logs:      map[string]string{"ctl/csi-snapshotter": logged(0, `E0102 could not sync content "content": the snapshot has clones`)},
			questions: []string{"why vs/nightly", "why -A"}, status: 1, texts: []string{"SnapshotNotDeleted", "the snapshot has clones"},
		},
		"restore holds it": {
			objects: withSnapshots(leaving, content(usable), copyOf(fromSnapshot)), questions: []string{"why vs/nightly"}, status: 1, texts: []string{"the claim copy is to be restored from it"},
		},
		"it holds its claim": {
			objects: withSnapshots(snapshot(overQuota), content(overQuota),
				deleted(with(boundClaim, "finalizers: [snapshot.storage.kubernetes.io/pvc-as-source-protection]"), time.Hour)),
			questions: []string{"why pvc/data"}, status: 1, texts: []string{"pvc-as-source-protection keeps it", "too many snapshots"},
		},
	})
}

func TestRestoresAndClones(t *testing.T) {
	const ofOtherDriver = "kind: PersistentVolume\nmetadata: {name: pv-1}\nspec: {csi: {driver: files.example.com}}"
	checkSituations(t, map[string]situation{
		"snapshot has failed": {
			objects:   withSnapshots(snapshot(overQuota), content(overQuota), copyOf(fromSnapshot), event("shop/copy", "ProvisioningFailed", "snapshot nightly is not Ready", 0)),
			questions: copyAndSweep, status: 1, texts: []string{"PersistentVolumeClaim shop/copy", "too many snapshots", "!ClaimUnbound"},
		},
		"snapshot is slow": {
			objects:   withSnapshots(created(snapshot(unready), time.Hour), content(unready), copyOf(fromSnapshot)),
			questions: copyAndSweep, status: 1, texts: []string{"backend still processes it"},
		},
		"snapshot is missing": {objects: withSnapshots(copyOf(fromSnapshot)), questions: copyAndSweep, status: 1, texts: []string{"VolumeSnapshot shop/nightly, does not exist"}},
		"source of another driver": {
			objects: withSnapshots(copyOf(fromClaim), ofOtherDriver), questions: []string{"why pvc/copy"}, status: 1, texts: []string{"belongs to the driver files.example.com"},
		},
		"source waits for a pod": {
			objects:   withSnapshots(copyOf(fromClaim), pendingClaim("{storageClassName: late}"), strings.Replace(fastClass, "fast", "late", 1)+"\nvolumeBindingMode: WaitForFirstConsumer"),
			questions: []string{"why pvc/copy"}, status: 1, texts: []string{"Start a pod that uses the claim data"},
		},
		"clone of itself": {
			objects: withSnapshots(copyOf(strings.Replace(fromClaim, "name: data", "name: copy", 1))), questions: copyAndSweep, status: 1, texts: []string{"form a loop"},
		},
		"clone holds its source": {
			objects:   withSnapshots(copyOf(fromClaim), deleted(with(boundClaim, "finalizers: [provisioner.storage.kubernetes.io/cloning-protection]"), time.Hour)),
			questions: []string{"why pvc/data"}, status: 1, texts: []string{"its clone copy has no volume yet"},
		},
	})
}

func TestNamespaces(t *testing.T) {
	const snapshotsLeft = "Some resources are remaining: volumesnapshots.snapshot.storage.k8s.io has 1 resource instances"
	held := withSnapshots(terminating(time.Hour, snapshotsLeft), deleted(with(snapshot(usable), protection), time.Hour), content(usable), commonWorkload)
	other := withSnapshots(terminating(time.Hour, "example.com/cleanup in 1 resource instances"))
	checkSituations(t, map[string]situation{
		"snapshot holds it": {
			objects: held, questions: []string{"why namespace/shop", "why ns shop", "why namespaces/shop", "why", "why -A"}, status: 1,
			texts: []string{"Namespace shop", "volumesnapshot-bound-protection", "system/common has no pod"},
		},
		"snapshots cannot be read": {
			objects: held, denied: []string{"list volumesnapshots"}, questions: []string{"why ns/shop", "why -A"}, status: 1,
			texts: []string{"Missing permission: list volumesnapshots", snapshotsLeft},
		},
		"something else holds it":  {objects: other, questions: []string{"why ns/shop"}, status: 1, texts: []string{"FinalizerPresent", "example.com/cleanup"}},
		"a sweep is about storage": {objects: other, questions: []string{"why -A"}},
		"just deleted":             {objects: withSnapshots(terminating(time.Second, snapshotsLeft)), questions: []string{"why ns/shop", "why -A"}, texts: []string{"Namespace shop"}},
	})
}

func TestSnapshotsAreOptional(t *testing.T) {
	s := newAPIServer(t, append(healthy("a"), withSnapshots(boundClaim, diskVolume)...)...)
	s.absentGroup = "snapshot.storage.k8s.io"
	s.runAndReplay("why", "-A").expect(0, "!incomplete")
	s.run("why", "vs", "-A").expect(0, "!incomplete")
	s.run("why", "vs/nightly").expect(2, "there is no volumesnapshot nightly")

	// The released role has none of these.
	s.absentGroup, s.denied = "", []string{"get volumesnapshots", "list volumesnapshots", "list volumesnapshotcontents", "get namespaces", "list namespaces"}
	s.runAndReplay("why", "-A").expect(0, "!incomplete")
	s.runAndReplay("why").expect(0, "!incomplete")
	s.put(copyOf(fromSnapshot), event("shop/copy", "ProvisioningFailed", "snapshot nightly is not Ready", 2*time.Minute))
	s.runAndReplay("why", "-A").expect(1, "Missing permission: get volumesnapshots", "is not Ready")
}
