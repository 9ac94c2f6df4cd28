package kubectl

import (
	"regexp"
	"strings"
	"testing"

	"github.com/registrar/registrar/test/node"
)

// This runs alone, since it judges the whole cluster.
func TestHealthyClusterRaisesNoAlarm(t *testing.T) {
	var drivers []*driver
	for name, use := range sidecars {
		d := newDriver("healthy-" + name)
		use(d)
		drivers = append(drivers, d)
	}
	// The name is compiled in, and the workload is not a DaemonSet.
	compiled := newDriver("stateful")
	compiled.Kind, compiled.Name, compiled.Args = "StatefulSet", "sample.example.com", []string{"--node-id=1"}
	embedded := newDriver("embedded")
	embedded.Image, embedded.Sidecar = embeddedImage, ""
	embedded.Args = append(embedded.Args, "--kubelet-registration-path="+embedded.Endpoint)
	windows := newDriver("windows")
	windows.Name, windows.Args, windows.CSIDriver, windows.NodeSelector = drivers[0].Name, drivers[0].Args, false, "{kubernetes.io/os: windows}"

	drivers = append(drivers, compiled, embedded)
	manifests := []string{windows.manifest(t)}
	for _, d := range drivers {
		manifests = append(manifests, d.manifest(t))
	}
	node.Apply(t, strings.Join(manifests, "\n---\n"))

	for _, d := range drivers {
		if got := operator(t).run(t, "nodes", "--driver", d.Name, "--wait", timeout.String()); got.status != 0 {
			t.Fatalf("--wait for %s: %v", d.Name, got)
		}
	}
	got := operator(t).throughKubectl(t, "nodes")
	t.Log(got)
	if got.status != 0 || got.stderr != "" || strings.Contains(got.stdout, "\n\n") {
		t.Errorf("want only the table, got %v", got)
	}
	for _, d := range drivers {
		if !regexp.MustCompile(`(?m)^` + d.Name + ` +1/1 +kube-system/` + d.ID).MatchString(got.stdout) {
			t.Errorf("%s is not ready in its workload %s: %v", d.Name, d.ID, got)
		}
	}

	for _, pod := range []string{drivers[0].persistent(t), compiled.inline(t)} {
		await(t, success("not waiting for a volume", "mounted"), "why", pod)
		if got := operator(t).run(t, "why", pod); strings.Contains(got.stdout, "warn") || strings.Contains(got.stdout, "unknown") {
			t.Errorf("want only passed steps, got %v", got)
		}
	}
}
