package kubectl

import (
	"strings"
	"testing"

	"github.com/registrar/registrar/test/node"
)

// expectBoth waits until nodes and why report the same cause.
func expectBoth(t *testing.T, d *driver, w want) {
	t.Helper()
	pod := d.inline(t)
	d.await(t, w)
	await(t, w, "why", pod)
}

func TestCauseFromEachKindOfLog(t *testing.T) {
	t.Parallel()
	for name, use := range sidecars {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			label := "example.com/zone-" + name
			node.Kubectl(t, "label", "node", node.Name, label+"=a")
			d := newDriver("zone-" + name)
			d.Args = append(d.Args, "--topology="+label+"=b")
			d.Privileged = false // the kubelet uses a driver during each attempt to register it, so a mount could succeed
			use(d)
			expectBoth(t, d.install(t), failure("TopologyCollision", label+"=b", "kubectl label node "+node.Name))
		})
	}
}

func TestUpstreamWithAWrongEndpoint(t *testing.T) {
	t.Parallel()
	d := newDriver("endpoint")
	d.Sidecar, d.Endpoint = upstreamImage, node.KubeletRoot+"/plugins/misspelled/csi.sock"
	expectBoth(t, d.install(t), failure("WrongEndpointPath", "misspelled", "--kubelet-registration-path"))
}

func TestTextFromADriverStaysText(t *testing.T) {
	t.Parallel()
	d := newDriver("escapes")
	d.Sidecar, d.Privileged = upstreamImage, false
	d.Args = append(d.Args, "--node-info-error=no metadata\x1b[2J\nCause: Nothing")
	expectBoth(t, d.install(t), failure("NodeInfoFailed", "no metadata"))
	if got := operator(t).run(t, "why", d.ID); strings.Contains(got.stdout, "\x1b") || strings.Contains(got.stdout, "\nCause: Nothing") {
		t.Errorf("the driver's text was not escaped: %q", got.stdout)
	}
}

func TestDriverNotInstalled(t *testing.T) {
	t.Parallel()
	expectBoth(t, newDriver("absent"), failure("DriverNotInstalled", "absent.example.com"))
}

func TestDriverPodMissing(t *testing.T) {
	t.Parallel()
	t.Run("taint", func(t *testing.T) {
		t.Parallel()
		taintNode(t, "gpu=true:NoSchedule")
		d := newDriver("intolerant")
		d.Tolerations = "[]"
		expectBoth(t, d.install(t), failure("DriverPodMissing", "does not tolerate", "gpu=true:NoSchedule"))
		if got := operator(t).run(t, "nodes", "--driver", d.Name, "--wait", "2s"); got.status != 1 ||
			!strings.Contains(got.stdout, "DriverPodMissing") {
			t.Errorf("--wait must fail with the cause: %v", got)
		}
	})
	t.Run("selector", func(t *testing.T) {
		t.Parallel()
		d := newDriver("selective")
		d.NodeSelector = "{disks: fast}"
		pod := d.install(t).inline(t)
		d.await(t, failure("DriverPodMissing", "disks=fast", "needed by the pod default/"+pod))
		await(t, failure("DriverPodMissing", "disks=fast"), "why", pod)
	})
}

func TestDriverPodNotRunning(t *testing.T) {
	t.Parallel()
	for id, test := range map[string]struct {
		damage func(*driver)
		text   string
	}{
		"crash": {func(d *driver) { d.Args = append(d.Args, "--type=tape") }, "use csi, device or dra"},
		"image": {func(d *driver) { d.Image = "localhost/absent:local" }, "ErrImageNeverPull"},
		"hostpath": {func(d *driver) { d.Registry, d.RegistryType = node.Scratch+"/k0s/plugins_registry", "Directory" },
			"hostPath type check failed"},
	} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			d := newDriver(id)
			test.damage(d)
			expectBoth(t, d.install(t), failure("DriverPodNotRunning", test.text))
		})
	}
}

func TestDriverNotRegistered(t *testing.T) {
	t.Parallel()
	d := newDriver("unseen")
	d.Sidecar, d.Registry = upstreamImage, node.Scratch+"/unwatched/plugins_registry"
	expectBoth(t, d.install(t), failure("DriverNotRegistered", "the kubelet has sent no result"))
}

func TestMountFailed(t *testing.T) {
	t.Parallel()
	d := newDriver("unprivileged")
	d.Privileged = false
	d.install(t).await(t, success())
	await(t, failure("MountFailed", "operation not permitted"), "why", d.persistent(t))
}

func TestStartupTaintPresent(t *testing.T) {
	t.Parallel()
	d := newDriver("gated")
	d.Args = append(d.Args, "--node-info-error=no credentials")
	taintNode(t, d.Name+"/agent-not-ready:NoSchedule")
	d.install(t)
	node.Apply(t, pod(d.ID, "csi: {driver: "+d.Name+"}", "tolerations: [{key: gpu, operator: Exists}]"))
	await(t, failure("StartupTaintPresent", d.Name+"/agent-not-ready", "NodeInfoFailed", "no credentials"), "why", d.ID)
}

func TestWithTheViewRoleOnly(t *testing.T) {
	t.Parallel()
	viewer := newUser(t, "viewer", "rolebinding", "view")
	d := newDriver("hidden")
	viewer.await(t, failure("DriverNotRegistered", d.Name, `"permission": "get csinodes.storage.k8s.io"`), "why", d.inline(t))
	viewer.await(t, unknown(`"permission": "list nodes"`), "nodes")

	// The viewer cannot read the class, so only the claim's Event shows that it waits for the pod.
	node.Apply(t, storageClass("patient", "WaitForFirstConsumer")+"---"+claim("patient", "storageClassName: patient")+"---"+
		pod("patient", claimOf("patient"), "schedulingGates: [{name: example.com/quota}]"))
	viewer.await(t, success("Storage is not the reason"), "why", "patient")
}

func TestWaitIsARolloutGate(t *testing.T) {
	t.Parallel()
	d := newDriver("rollout")
	gate := func(wait string) outcome {
		return operator(t).run(t, "nodes", "--driver", d.Name, "--wait", wait)
	}
	d.install(t).await(t, success())

	// The old pod is still ready when the gate starts.
	d.Args = append(d.Args, "--node-info-error=no credentials")
	d.install(t)
	if got := gate("3s"); got.status != 1 {
		t.Fatalf("the gate let a broken update pass: %v", got)
	}
	d.Args = d.Args[:1]
	d.install(t)
	if got := gate(timeout.String()); got.status != 0 {
		t.Errorf("the gate did not open after the rollback: %v", got)
	}
}

func TestSurgeUpdate(t *testing.T) {
	t.Parallel()
	d := newDriver("surge")
	d.Surge, d.SidecarArgs = true, append(d.SidecarArgs, "--driver-in-pod")
	d.install(t).await(t, success())

	d.Args = append(d.Args, "--start-delay=1h")
	d.install(t).await(t, failure("DriverSocketMissing", "the update waits for the new pod", `"ready": 1`))
	if got := operator(t).run(t, "nodes", "--driver", d.Name, "--wait", "1s"); got.status != 1 ||
		!strings.Contains(got.stdout, "DriverSocketMissing") {
		t.Errorf("--wait must fail with the new pod's cause: %v", got)
	}
	d.Args = append(d.Args[:1], "--vendor-version=2")
	d.install(t)
	if got := operator(t).run(t, "nodes", "--driver", d.Name, "--wait", timeout.String()); got.status != 0 || len(d.pods(t)) != 1 {
		t.Errorf("--wait must pass once one pod is left, but there are %q: %v", d.pods(t), got)
	}
}

func TestDriverThatGatesScheduling(t *testing.T) {
	node.RequireVersion(t, "1.37", "preventPodSchedulingIfMissing")
	t.Parallel()
	d := newDriver("gating")
	d.Gated, d.Privileged, d.Args = true, false, append(d.Args, "--node-info-error=no credentials")
	node.Apply(t, d.manifest(t)+"\n---"+d.claim(d.ID)+"---"+pod(d.ID, claimOf(d.ID), scheduled))
	await(t, failure("NodeInfoFailed", "lacks the driver gating.example.com", "no credentials"), "why", d.ID)
}
