package kubectl

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/test/node"
)

// threeNodes adds two nodes for a slow test, which must not be parallel.
func threeNodes(t *testing.T) []node.Machine {
	t.Helper()
	if !*long {
		t.Skip("this takes minutes: pass -long")
	}
	return node.Add(t, 2)
}

// everywhere installs the driver on every node, and waits until it works there.
func (d *driver) everywhere(t *testing.T) *driver {
	t.Helper()
	d.NodeSelector = "{}"
	d.install(t)
	expect(t, d.gate(t), 0)
	return d
}

func (d *driver) gate(t *testing.T) outcome {
	t.Helper()
	return waitForNodes(t, "--driver", d.Name)
}

// waitForNodes fails the test if the gate needs its whole timeout.
func waitForNodes(t *testing.T, args ...string) outcome {
	t.Helper()
	const limit = 5 * time.Minute
	began := time.Now()
	got := operator(t).run(t, append([]string{"nodes", "--wait", limit.String()}, args...)...)
	if time.Since(began) >= limit {
		t.Errorf("the gate waited until its timeout: %v", got)
	}
	t.Logf("the gate took %s: %v", time.Since(began).Round(time.Second), got)
	return got
}

// expect ignores line breaks and alignment. A text that starts with "!" must be absent.
func expect(t *testing.T, got outcome, status int, texts ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(got.stdout), " ")
	if got.status != status || slices.ContainsFunc(texts, func(text string) bool {
		text, absent := strings.CutPrefix(text, "!")
		return strings.Contains(flat, text) == absent
	}) {
		t.Fatalf("want exit status %d and %q, got %v", status, texts, got)
	}
}

// follow runs the command that a report suggests.
func follow(t *testing.T, got outcome) {
	t.Helper()
	_, command, _ := strings.Cut(got.stdout, ": kubectl ")
	command, _, _ = strings.Cut(command, "\n")
	node.Kubectl(t, strings.Fields(command)...)
}

// pinnedClaim has a volume that only nodes with the label can use.
func (d *driver) pinnedClaim(name, label, value string) string {
	return boundClaim(name, fmt.Sprintf("csi: {driver: %s, volumeHandle: %s}, "+
		"nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}", d.Name, name, label, value))
}

func (d *driver) patch(t *testing.T, spec string) {
	t.Helper()
	node.Kubectl(t, "patch", "-n", "kube-system", strings.ToLower(d.Kind), d.ID, "-p", `{"spec": `+spec+`}`)
}

func TestGateWithAnUpdateThatChangesTheZone(t *testing.T) {
	threeNodes(t)
	tests := map[string]func(*testing.T){}
	for name, use := range map[string]func(*driver){
		"probed":   func(d *driver) { d.Probed = true },
		"surge":    func(d *driver) { d.Surge, d.SidecarArgs = true, append(d.SidecarArgs, "--driver-in-pod") },
		"unprobed": func(*driver) {},
		"upstream": func(d *driver) { d.Sidecar = upstreamImage },
	} {
		tests[name] = func(t *testing.T) {
			d, label := newDriver("rezoned-"+name), "example.com/zone-"+name
			use(d)
			d.Args = append(d.Args, "--topology="+label+"=a")
			d.everywhere(t)
			node.Apply(t, d.pinnedClaim(d.ID, label, "a")+"---"+pod(d.ID, claimOf(d.ID), ""))
			awaitRunning(t, node.Pod(d.ID))

			d.Args[1] = "--topology=" + label + "=b"
			got := d.install(t).gate(t)
			code := "TopologyCollision"
			if d.Surge { // the new sidecar sees the collision coming, and leaves the registration alone
				code = "TopologyChanged"
			}
			texts := []string{code, "pv-" + d.ID + " of the claim default/" + d.ID + " needs " + label + "=a",
				"kubectl rollout undo daemonset/" + d.ID + " -n kube-system", "!kubectl label"}
			if d.Probed || d.Surge { // without a probe, the rollout may reach every node
				texts = append(texts, "This began with the update", "the old revision still works")
			}
			expect(t, got, 1, texts...)
			if !strings.Contains(got.stderr, code) {
				t.Errorf("the progress does not show the cause: %v", got)
			}
			expect(t, operator(t).run(t, "why", "csidriver", d.Name), 1, texts...)
			follow(t, got)
			expect(t, d.gate(t), 0, "3/3")
		}
	}
	together(t, tests)
}

func TestGateWithAnUpdateThatCannotMount(t *testing.T) {
	machines := threeNodes(t)
	d := newDriver("unmounting").everywhere(t)
	d.patch(t, `{"minReadySeconds": 20}`)
	time.Sleep(20 * time.Second) // the controller replaces all pods at once that are not yet available
	d.Privileged = false
	d.install(t)
	node.Kubectl(t, "wait", "-n", "kube-system", "--timeout", timeout.String(), "daemonset/"+d.ID, "--for=jsonpath={.status.updatedNumberScheduled}=1")
	for _, m := range append(machines, node.First) {
		node.Apply(t, pod("late-"+m.Name(), "csi: {driver: "+d.Name+"}", "nodeName: "+m.Name()))
	}
	got := d.gate(t)
	expect(t, got, 1, "MountFailed", "operation not permitted", "updated nodes only", "rollout undo")
	follow(t, got)
	expect(t, d.gate(t), 0, "3/3")
}

func TestGateWithAStatefulSet(t *testing.T) {
	threeNodes(t)
	node.Kubectl(t, "delete", "pods", "--all", "--force") // this gate judges every driver, and earlier tests' pods have outlived theirs
	d := newDriver("single")
	d.Kind = "StatefulSet"
	d.install(t)
	expect(t, waitForNodes(t), 0, "1/1")
	awaitRunning(t, node.Pod(d.inline(t)))

	node.Kubectl(t, "set", "env", "-n", "kube-system", "statefulset/single", "ROUND=2")
	expect(t, waitForNodes(t), 0, "1/1")
	if got := node.Kubectl(t, "get", "-n", "kube-system", "pod/single-0", "-o", "jsonpath={.spec.containers[0].env}"); !strings.Contains(got, "ROUND") {
		t.Error("the gate opened before the new pod was there")
	}

	d.patch(t, `{"template": {"spec": {"serviceAccountName": "absent"}}}`)
	got := waitForNodes(t)
	expect(t, got, 1, "DriverPodMissing", `serviceaccount "absent" not found`, "rollout undo statefulset/single")
	follow(t, got)
	expect(t, waitForNodes(t), 0, "1/1")

	node.Kubectl(t, "delete", "-n", "kube-system", "statefulset/single", "csidriver/"+d.Name)
	expect(t, waitForNodes(t), 1, "DriverNotInstalled", "needed by the pod default/single")
	d.install(t) // so that the pod can end
	node.Pod(d.ID).Delete(t)
}

func TestGateWithANodeThatIsDown(t *testing.T) {
	machines := threeNodes(t)
	d, down := newDriver("survivor").everywhere(t), machines[1]
	down.PowerOff(t)
	node.Kubectl(t, "wait", "--for=condition=Ready=Unknown", "--timeout", timeout.String(), "node/"+down.Name())
	warning := "on " + down.Name() + " (warning): KubeletSilent"
	expect(t, d.gate(t), 0, "2/3", warning)
	expect(t, operator(t).run(t, "nodes", "--driver", d.Name), 1, "KubeletSilent")

	// The node uses up maxUnavailable, so Kubernetes replaces no other pod.
	before := d.pods(t)
	d.Args = append(d.Args, "--vendor-version=2")
	expect(t, d.install(t).gate(t), 1, "UpdateIncomplete", "cannot go on", warning)
	if after := d.pods(t); !slices.Equal(before, after) {
		t.Errorf("the update did go on: the pods were %q, and are %q", before, after)
	}
	d.patch(t, `{"updateStrategy": {"rollingUpdate": {"maxUnavailable": 2}}}`)
	expect(t, d.gate(t), 0, "2/3", warning)
}
