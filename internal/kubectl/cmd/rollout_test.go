package cmd

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/rules"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// updatedSet is the driver's DaemonSet for three nodes, at its second template.
func updatedSet(age time.Duration, updated, maxUnavailable int) string {
	set := daemonSet("disk", diskContainers, fmt.Sprintf("status: {observedGeneration: 2, desiredNumberScheduled: 3, updatedNumberScheduled: %d}", updated))
	return with(set, `annotations: {deprecated.daemonset.template.generation: "2"}, managedFields: [{time: `+ago(age)+`}]`) +
		fmt.Sprintf("\n updateStrategy: {rollingUpdate: {maxUnavailable: %d}}", maxUnavailable)
}

func revisionPod(node string, revision int, age time.Duration, status string) string {
	labels := fmt.Sprintf(`labels: {pod-template-generation: "%d", controller-revision-hash: r%[1]d, `, revision)
	return created(strings.Replace(diskPod(node, status), "labels: {", labels, 1), age)
}

func startedAgo(age time.Duration) string {
	return strings.Replace(running, "{", "{containerStatuses: [{name: driver, state: {running: {startedAt: "+ago(age)+"}}}], ", 1)
}

func zoneNode(name, zone, more string) string {
	return nodeObject(name, "linux, example.com/zone: "+zone, more)
}

func zoneVolume(zone string) string {
	return strings.Replace(diskVolume, "spec: {", "spec: {claimRef: {namespace: shop, name: data}, "+
		"nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: example.com/zone, operator: In, values: ["+zone+"]}]}]}}, ", 1)
}

const (
	nodeIsDown = `status: {conditions: [{type: Ready, status: Unknown}]}`
	undo       = "kubectl rollout undo daemonset/disk -n kube-system"
)

// rollout has an update that began ten minutes ago, and has replaced the pod on a.
func rollout(more ...string) []string {
	objects := append(healthy("a", "b", "c"), updatedSet(10*time.Minute, 1, 1), revisionPod("a", 2, 9*time.Minute, startedAgo(9*time.Minute)))
	for _, name := range []string{"a", "b", "c"} {
		objects = append(objects, zoneNode(name, "a", ""))
	}
	return slices.Concat(objects, []string{revisionPod("b", 1, 99*time.Hour, running), revisionPod("c", 1, 99*time.Hour, running)}, more)
}

func TestUndoIsOffered(t *testing.T) {
	const refusal = `MountVolume.SetUp failed for volume "data" : rpc error: code = Internal desc = no such helper`
	crashed := func(node string, age time.Duration) []string {
		return []string{csiNode(node), revisionPod(node, 2, age, crashing("sidecar"))}
	}
	looping := func(state, ready string) string {
		return fmt.Sprintf(`{phase: Running, conditions: [{type: Ready, status: %q, lastTransitionTime: %s}], containerStatuses: [
  {name: driver, state: {running: {startedAt: %s}}},
  {name: sidecar, state: %s, lastState: {terminated: {exitCode: 1, startedAt: %s, finishedAt: %s}}}]}`,
			ready, ago(time.Second), ago(9*time.Minute), state, ago(26*time.Second), ago(20*time.Second))
	}
	rejected, pinned := crashed("a", 9*time.Minute), []string{boundClaim, zoneVolume("a")}
	everywhere := func(age time.Duration) []string {
		return slices.Concat(crashed("a", age), crashed("b", age), crashed("c", age), []string{updatedSet(age+time.Minute, 3, 1)})
	}
	mount := func(node, name string, age time.Duration) []string {
		return []string{strings.Replace(appPod(node, usesInline, creating), "name: db", "name: "+name, 1), event("shop/"+name, "FailedMount", refusal, age)}
	}
	finished := []string{updatedSet(10*time.Minute, 3, 1), revisionPod("b", 2, 8*time.Minute, running), revisionPod("c", 2, 8*time.Minute, running)}
	for name, test := range map[string]struct {
		objects []string
		// passes is true if nodes finds no fault. why always finds one.
		passes bool
		texts  []string
	}{
		"the first updated pod is rejected": {objects: slices.Concat(rejected, pinned), texts: []string{
			"This began with the update of the DaemonSet kube-system/disk, and the old revision still works on 2 nodes.",
			"The volume pv-1 of the claim shop/data needs example.com/zone=a.", "Fix: Undo the update.", undo, "!kubectl label",
		}},
		"its sidecar has a probe":   {objects: []string{csiNode("a"), revisionPod("a", 2, 9*time.Minute, notReady)}, texts: []string{"began with the update", undo}},
		"it has reached every node": {objects: slices.Concat(everywhere(9*time.Minute), pinned), texts: []string{"was updated 10m ago", undo, "!began with the update"}},
		"it did so long ago":        {objects: slices.Concat(everywhere(9*time.Hour), pinned), texts: []string{"Do not change the label", "!Run"}},
		"no volume needs the label": {objects: everywhere(9 * time.Hour), texts: []string{"kubectl label node a", "!" + undo}},
		"one node has a wrong label": {
			objects: slices.Concat(rejected, pinned, finished, []string{updatedSet(9*time.Hour, 3, 1)}), texts: []string{"kubectl label node a", "pv-1", "!" + undo},
		},
		"its crash loop was Ready a moment ago": {
			objects: []string{csiNode("a"), revisionPod("a", 2, 9*time.Minute, looping(`{waiting: {reason: CrashLoopBackOff}}`, "False"))}, texts: []string{undo},
		},
		"its crash loop is Ready just now": {
			objects: []string{csiNode("a"), revisionPod("a", 2, 9*time.Minute, looping(`{running: {startedAt: `+ago(time.Second)+`}}`, "True"))}, texts: []string{undo},
		},
		"other updated pods work": {objects: append(rejected, revisionPod("b", 2, 9*time.Minute, running)), texts: []string{"updated nodes only", "If this began", undo}},
		"an old pod fails too":    {objects: append(rejected, revisionPod("b", 1, 99*time.Hour, notReady)), texts: []string{"!" + undo}},
		"the node is newer":       {objects: append(rejected, created(zoneNode("a", "a", ""), 9*time.Minute)), texts: []string{"!" + undo}},
		"the update has been undone": {
			objects: append(rejected, strings.Replace(updatedSet(time.Second, 2, 1), `generation: "2"`, `generation: "3"`, 1)), texts: []string{"!" + undo},
		},
		"the pod has worked": {
			objects: []string{revisionPod("a", 2, 9*time.Minute, strings.Replace(startedAgo(9*time.Minute), `"True"`, `"False", lastTransitionTime: `+ago(2*time.Minute), 1))},
			texts:   []string{"!" + undo},
		},
		"mounts fail on updated nodes":  {objects: mount("a", "db", 5*time.Minute), texts: []string{"MountFailed", "no such helper", "updated nodes only", undo}},
		"mounts fail after the rollout": {objects: slices.Concat(finished, mount("a", "db", 5*time.Minute)), texts: []string{"MountFailed", undo}},
		"mounts fail on old nodes too": {
			objects: slices.Concat(mount("a", "db", 5*time.Minute), mount("b", "web", 5*time.Minute)), passes: true, texts: []string{"!" + undo},
		},
		"the mount failed before the update": {objects: mount("a", "db", 9*time.Minute+30*time.Second), passes: true, texts: []string{"!" + undo}},
		"another mount has worked": {
			objects: slices.Concat(finished, mount("a", "web", 5*time.Minute), []string{created(appPod("a", usesInline, running), time.Minute)}),
			passes:  true, texts: []string{"!" + undo},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, status := newAPIServer(t, rollout(test.objects...)...), 1
			for _, node := range []string{"a", "b", "c"} {
				if !strings.Contains(name, "mount") {
					s.logs["disk-"+node+"/sidecar"] = rejectionLine(collision)
				}
			}
			if test.passes {
				status = 0
			}
			s.runAndReplay("nodes").expect(status, test.texts...)
			s.runAndReplay("why", "-A").expect(1, test.texts...)
			s.runAndReplay("why", "node/a").expect(1, test.texts...)
			if !strings.Contains(name, "mount") && name != "the pod has worked" {
				s.put(appPod("a", usesInline, creating))
				s.runAndReplay("why", "db").expect(1, test.texts...)
			}
		})
	}
}

func TestChangedTopologyNamesTheVolumeThatNeedsTheLabel(t *testing.T) {
	t.Parallel()
	s := newAPIServer(t, rollout(revisionPod("a", 2, 9*time.Minute, notReady), boundClaim, zoneVolume("a"))...)
	s.logs["disk-a/sidecar"] = problemLine("TopologyChanged", "the driver now reports the topology example.com/zone=b, but the Node has the label example.com/zone=a")
	s.runAndReplay("nodes").expect(1, "shop/data needs example.com/zone=a.", "Do not change the label", undo)
}

func TestNamedDriverShowsAYoungFault(t *testing.T) {
	t.Parallel()
	s := newAPIServer(t, append(healthy("a"), created(diskPod("a", crashing("driver")), time.Second))...)
	s.run("why", "csidriver/"+disk).expect(0, "does not work on a", "!Nothing is stuck")
}

// TestWhatTheGateSees checks one poll of "nodes --wait".
func TestWhatTheGateSees(t *testing.T) {
	const statefulSet = `
kind: StatefulSet
metadata: {name: solo, namespace: kube-system, generation: 2, managedFields: [{time: %s}]}
status: {observedGeneration: 2, currentRevision: r1, updateRevision: r2}
spec:
 replicas: 1
 selector: {matchLabels: {app: solo}}
 template: {spec: {` + socketVolume + `, containers: [{name: sidecar, args: [--kubelet-registration-path=/plugins/solo.example.com/csi.sock]}]}}`
	solo := []string{fmt.Sprintf(statefulSet, ago(time.Minute)), csiDriver("solo.example.com", "")}
	finished := []string{updatedSet(10*time.Minute, 3, 1), revisionPod("b", 2, 8*time.Minute, running), revisionPod("c", 2, 8*time.Minute, running)}
	done := func(more ...string) []string { return slices.Concat(finished, more) }
	onDelete := func(updated int) string {
		return strings.Replace(updatedSet(10*time.Minute, updated, 1), "rollingUpdate: {maxUnavailable: 1}", "type: OnDelete", 1)
	}
	var large []string
	for i := range 101 {
		large = append(large, nodeObject(fmt.Sprint("virtual-", i), "linux", "spec: {taints: [{key: virtual-kubelet.io/provider, effect: NoSchedule}]}"))
	}
	uninstalled := []string{appPod("a", usesClaim, running), boundClaim, strings.Replace(diskVolume, disk, "gone.example.com", 1)}
	for name, test := range map[string]struct {
		objects []string
		// code is that of the first error. It is empty if the gate opens.
		code     report.Code
		definite bool
		text     string
	}{
		"finished":             {objects: done()},
		"pods left to replace": {code: report.UpdateIncomplete, text: "has pods left to replace"},
		"just started":         {objects: done(revisionPod("a", 2, time.Second, startedAgo(time.Second))), code: report.UpdateIncomplete, text: "just started"},
		"the CSINode may be stale": {
			objects: done(revisionPod("a", 2, 20*time.Second, startedAgo(20*time.Second))), code: report.UpdateIncomplete, text: "just started",
		},
		"slow start": {objects: []string{revisionPod("a", 2, 9*time.Minute, creating)}, code: report.DriverPodNotRunning},
		"crash":      {objects: []string{revisionPod("a", 2, 9*time.Minute, crashing("driver"))}, code: report.DriverPodNotRunning, definite: true},
		"a crash that the update is to mend": {
			objects: []string{revisionPod("b", 1, 99*time.Hour, crashing("driver"))}, code: report.DriverPodNotRunning,
		},
		"a mount has not been tried again": {
			objects: done(appPod("a", usesInline, creating), event("shop/db", "FailedMount",
				`MountVolume.SetUp failed for volume "data" : driver name `+disk+` not found in the list of registered CSI drivers`, 9*time.Minute)),
			code: report.RetryPending,
		},
		"the first mount hangs": {
			objects: done(created(appPod("a", usesInline, creating), time.Minute)), code: report.UpdateIncomplete, text: "first mount",
		},
		"a later mount is under way": {
			objects: done(created(appPod("a", usesInline, creating), time.Second), created(renamed(appPod("a", usesInline, running), "web"), time.Minute)),
		},
		"OnDelete has replaced no pod": {
			objects: []string{onDelete(0), revisionPod("a", 1, 99*time.Hour, running)}, code: report.UpdateIncomplete, text: "has replaced no pod",
		},
		"OnDelete has replaced one":    {objects: []string{onDelete(1)}},
		"between a StatefulSet's pods": {objects: done(solo...), code: report.DriverPodMissing, text: "has 0 of its 1 pods"},
		"its CSINode entry is left":    {objects: append(done(solo...), csiNode("a", disk, "solo.example.com")), code: report.DriverPodMissing},
		"its account does not exist": {
			objects: append(done(solo...), event("kube-system/solo", "FailedCreate", "serviceaccount not found", 0), appPod("a", "csi: {driver: solo.example.com}", running)),
			code:    report.DriverPodMissing, definite: true, text: "serviceaccount not found",
		},
		"uninstalled under its pods":     {objects: done(uninstalled...), code: report.DriverNotInstalled, definite: true, text: "needed by the pod shop/db"},
		"the same on a large cluster":    {objects: slices.Concat(finished, uninstalled, large), code: report.DriverNotInstalled, definite: true},
		"a virtual node needs no driver": {objects: done(large[0], appPod("virtual-0", usesInline, running))},
		"a node was down already": {
			objects: done(zoneNode("c", "a", nodeIsDown), revisionPod("c", 1, 99*time.Hour, notReady), updatedSet(10*time.Minute, 2, 2)),
		},
		"it stalls the update": {objects: []string{zoneNode("c", "a", nodeIsDown)}, code: report.UpdateIncomplete, definite: true, text: "cannot go on"},
		"a node goes down during the wait": {
			objects: done(zoneNode("c", "a", strings.Replace(nodeIsDown, "Unknown", "Unknown, lastTransitionTime: "+ago(time.Second), 1))), code: "KubeletSilent",
		},
		"every node is down": {objects: done(zoneNode("a", "a", nodeIsDown), zoneNode("b", "a", nodeIsDown), zoneNode("c", "a", nodeIsDown)), code: "KubeletSilent"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rules.Nodes(newAPIServer(t, rollout(test.objects...)...).view(), rules.NodesOptions{WaitingSince: time.Now().Add(-time.Minute)})
			var first report.Finding
			if i := slices.IndexFunc(r.Findings, func(g report.DriverGroup) bool { return g.Explained() }); i >= 0 {
				first = r.Findings[i].Finding
			}
			if first.Code != test.code || first.Definite != test.definite || !strings.Contains(first.Message, test.text) || (r.Result == report.OK) != (test.code == "") {
				t.Errorf("the result is %s, with %+v", r.Result, r.Findings)
			}
		})
	}
}

func (s *apiServer) view() *cluster.View {
	c := connection{kubeconfig: s.kubeconfig}
	client, _, err := c.connect(s.t.Context())
	testutil.Check(s.t, err)
	return client.NewView(s.t.Context())
}

func TestWaitNeedsProof(t *testing.T) {
	t.Parallel()
	s := newAPIServer(t, append(healthy("a"), appPod("a", usesClaim, running), boundClaim, diskVolume)...)
	s.run("nodes", "--wait", "1h").expect(0)
	s.denied = []string{"list persistentvolumes"} // one of them may belong to a driver that is gone
	s.run("nodes", "--wait", "1h").expect(2, "Missing permission")
	s.denied = nil
	s.put(diskPod("a", startedAgo(-time.Hour))) // so it has only just started, however slowly the test runs
	s.run("nodes", "--wait", "50ms").expect(1, "only just started")
}

func TestWaitWarnsOfANodeThatWasDown(t *testing.T) {
	t.Parallel()
	s := newAPIServer(t, append(healthy("a", "b"), nodeObject("b", "linux", nodeIsDown))...)
	s.run("nodes", "--wait", "1h").expect(0, "on b (warning): KubeletSilent")
	s.run("nodes").expect(1, "on b: KubeletSilent")
}
