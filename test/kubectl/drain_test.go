package kubectl

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// What becomes of a real drain.
const (
	passes  = "passes"
	fails   = "fails"
	strands = "strands a pod"
)

// TestDrainForecasts compares each forecast with what kubectl drain then does.
func TestDrainForecasts(t *testing.T) {
	machines := threeNodes(t)
	drained, other := machines[0].Name(), machines[1].Name()
	// start runs replicas of an application on the node that will be drained.
	start := func(t *testing.T, name, volume string, replicas int) {
		node.Kubectl(t, "cordon", node.Name, other)
		node.Apply(t, deployment(name, "Recreate", volume, ""))
		node.Kubectl(t, "scale", "deployment", name, fmt.Sprint("--replicas=", replicas))
		node.Kubectl(t, "rollout", "status", "--timeout", timeout.String(), "deployment", name)
		node.Kubectl(t, "uncordon", node.Name, other)
	}
	withVolume := func(t *testing.T, d *driver, name string) {
		node.Apply(t, d.claim(name))
		start(t, name, claimOf(name), 1)
	}
	budget := func(t *testing.T, name, app, spec string) {
		node.Apply(t, fmt.Sprintf("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %s}}, %s}}", name, app, spec))
		node.Kubectl(t, "wait", "--timeout", timeout.String(), "pdb/"+name, "--for=jsonpath={.status.observedGeneration}=1")
	}
	for _, test := range []struct {
		name    string
		stage   func(t *testing.T, d *driver)
		outcome string
		texts   []string
	}{
		{"healthy", func(t *testing.T, d *driver) {
			d.Args = append(d.Args, "--max-volumes=1", "--topology=example.com/drain=a")
			node.Apply(t, d.everywhere(t).pinnedClaim(d.ID, "example.com/drain", "a"))
			start(t, d.ID, claimOf(d.ID), 1)
			start(t, "web", "emptyDir: {}", 2)
			budget(t, "web", "web", "maxUnavailable: 1")
		}, passes, []string{"No budget, volume or driver"}},
		{"unready", func(t *testing.T, d *driver) {
			start(t, d.ID, "emptyDir: {}", 1)
			budget(t, d.ID, d.ID, "minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow")
			name := strings.TrimSpace(node.Kubectl(t, "get", "pods", "-l", "app="+d.ID, "-o", "name"))
			node.Kubectl(t, "set", "image", name, "*=localhost/absent:local")
			node.Kubectl(t, "wait", "--timeout", timeout.String(), "--for=condition=Ready=False", name)
		}, passes, nil},
		{"budget", func(t *testing.T, d *driver) {
			start(t, d.ID, "emptyDir: {}", 1)
			budget(t, d.ID, d.ID, "minAvailable: 1")
		}, fails, []string{"EvictionBlocked", "allows no eviction"}},
		{"budgets", func(t *testing.T, d *driver) {
			start(t, d.ID, "emptyDir: {}", 1)
			budget(t, "first", d.ID, "maxUnavailable: 1")
			budget(t, "second", d.ID, "maxUnavailable: 1")
		}, fails, []string{"EvictionBlocked", "can never be evicted"}},
		{"pinned", func(t *testing.T, d *driver) {
			node.Apply(t, d.everywhere(t).pinnedClaim(d.ID, "kubernetes.io/hostname", drained))
			start(t, d.ID, claimOf(d.ID), 1)
		}, strands, []string{"VolumeAffinityConflict", "kubernetes.io/hostname=" + drained}},
		{"full", func(t *testing.T, d *driver) {
			d.Args = append(d.Args, "--max-volumes=1")
			withVolume(t, d.everywhere(t), d.ID)
			for _, name := range []string{node.Name, other} {
				node.Apply(t, d.claim(name)+"---"+pod(name, claimOf(name), "nodeName: "+name))
				awaitRunning(t, node.Pod(name))
			}
		}, strands, []string{"VolumeLimitReached"}},
		{"lonely", func(t *testing.T, d *driver) {
			d.NodeSelector = "{kubernetes.io/hostname: " + drained + "}"
			withVolume(t, d.install(t), d.ID)
		}, strands, []string{"DriverPodMissing", "works on no other node"}},
		{"crashed", func(t *testing.T, d *driver) {
			withVolume(t, d.everywhere(t), d.ID)
			d.patch(t, `{"updateStrategy": {"rollingUpdate": {"maxUnavailable": 3}}}`)
			d.Args = append(d.Args, "--type=tape")
			d.install(t).await(t, failure("DriverPodNotRunning", `"ready": 0`, "use csi, device or dra"))
		}, fails, []string{"UnmountNeedsDriver"}},
		{"evicted", func(t *testing.T, d *driver) {
			d.Kind, d.Tolerations, d.NodeSelector = "StatefulSet", "[]", "{kubernetes.io/hostname: "+drained+"}"
			d.install(t)
			node.Apply(t, strings.Replace(pod(d.ID, "csi: {driver: "+d.Name+"}", "nodeName: "+drained+"\n  terminationGracePeriodSeconds: 10"),
				`"localhost/pause:local"`, `"localhost/busybox:local", command: [sleep, "3600"]`, 1))
			awaitRunning(t, node.Pod(d.ID))
		}, fails, []string{"UnmountNeedsDriver", "would also evict"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Cleanup(func() { // this runs last, when the drivers may have gone before their pods
				node.Kubectl(t, "uncordon", drained)
				node.Kubectl(t, "delete", "pods", "--all", "--all-namespaces", "--force")
			})
			test.stage(t, newDriver(test.name))
			forecast, status := operator(t).run(t, "why", "node/"+drained, "--drain"), 1
			t.Log(forecast)
			if test.outcome == passes {
				status = 0
			}
			expect(t, forecast, status, test.texts...)
			if got := drain(t, drained); got != test.outcome {
				t.Errorf("the drain %s, want that it %s", got, test.outcome)
			}
			if strings.HasPrefix(test.name, "budget") {
				expect(t, operator(t).run(t, "why", "node/"+drained), 1, test.texts...)
			}
		})
	}
}

func drain(t *testing.T, name string) string {
	t.Helper()
	const patience = 45 * time.Second
	got := capture(t, exec.Command("kubectl", "drain", name, "--ignore-daemonsets", "--delete-emptydir-data", "--force", "--timeout", patience.String()))
	if t.Log(got); got.status != 0 {
		return fails
	}
	err := testutil.Poll(patience, func() error {
		time.Sleep(time.Second)
		if phases := node.Kubectl(t, "get", "pods", "-o", "jsonpath={.items[*].status.phase}"); strings.Contains(phases, "Pending") {
			return fmt.Errorf("the pods are %s", phases)
		}
		return nil
	})
	if err != nil {
		return strands
	}
	return passes
}
