package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// Parallel tests use this effect, which keeps no other test's pod off the node.
const harmless = ":PreferNoSchedule"

const (
	taintAccount = "variants/startup-taint/serviceaccount.yaml"
	taintPolicy  = "components/startup-taint/policy.yaml"
	taintRBAC    = "components/startup-taint/rbac.yaml"
)

func (p *plugin) taintKey() string { return p.Name + "/agent-not-ready" }

func (p *plugin) removingTaint() option { return p.withAccount("--startup-taint=" + p.taintKey()) }

func nodeTaints(t testing.TB) (keys []string) {
	t.Helper()
	var object struct {
		Spec struct{ Taints []struct{ Key string } }
	}
	testutil.Check(t, node.Get("/api/v1/nodes/"+node.Name, &object))
	for _, taint := range object.Spec.Taints {
		keys = append(keys, taint.Key)
	}
	return keys
}

// changeTaints takes the arguments of kubectl taint. That command sends the whole list, and may thereby
// undo the change of another writer, so this reads the Node and replaces it at the same resourceVersion.
func changeTaints(t testing.TB, changes ...string) {
	t.Helper()
	const script = `set -o pipefail; kubectl taint node "$@" --overwrite --dry-run=client -o json | kubectl replace --validate=false -f -`
	testutil.Await(t, node.Timeout, func() error {
		out, err := exec.Command("bash", append([]string{"-c", script, "bash", node.Name}, changes...)...).CombinedOutput()
		return expect(err == nil, "kubectl taint %s: %s", changes, out)
	})
}

// addTaints also removes them when the test ends.
func addTaints(t testing.TB, taints ...string) {
	t.Helper()
	t.Cleanup(func() {
		for _, taint := range taints {
			if key := taint[:strings.IndexAny(taint, "=:")]; slices.Contains(nodeTaints(t), key) {
				changeTaints(t, key+"-")
			}
		}
	})
	changeTaints(t, taints...)
}

func (p *plugin) awaitTaintGone() {
	p.t.Helper()
	testutil.Await(p.t, node.Timeout, func() error {
		return expect(!slices.Contains(nodeTaints(p.t), p.taintKey()), "the Node still has the taint %s", p.taintKey())
	})
}

func (p *plugin) expectTaintStays() {
	p.t.Helper()
	time.Sleep(settleTime)
	if !slices.Contains(nodeTaints(p.t), p.taintKey()) {
		p.t.Fatalf("the taint %s was removed too early", p.taintKey())
	}
}

func TestTaintWaitsForARegisteredAndReadyDriver(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	driver.applyShipped(taintAccount, taintPolicy, taintRBAC)
	addTaints(t, driver.taintKey()+harmless)

	driver.override("--node-info-error=no metadata service")
	pod := driver.start(driver.removingTaint())
	awaitHTTP(t, pod, "/readyz", http.StatusServiceUnavailable, "NodeInfoFailed")
	driver.expectTaintStays()

	driver.override("--not-ready")
	driver.entry.Await(node.Entry.Present)
	driver.expectTaintStays()

	driver.override()
	driver.awaitTaintGone()
	driver.expectWorking()
}

func TestPluginsOfAllTypesRemoveTheirTaintsTogether(t *testing.T) {
	t.Parallel()
	csi, dra, device := newDriver(t), newPlugin(t), newPlugin(t)
	plugins := map[*plugin]option{csi: pluginFlags(), device: device.asDevicePlugin()}
	if node.AtLeast(t, "1.32") {
		plugins[dra] = dra.asDRA()
	}
	var theirs []string
	for p, pluginType := range plugins {
		p.applyShipped(taintAccount, taintPolicy, taintRBAC)
		awaitHTTP(t, p.start(pluginType, p.removingTaint()), "/readyz", http.StatusOK)
		theirs = append(theirs, p.taintKey()+"=late"+harmless)
	}

	// In each round the taints come back, and then another writer replaces its own while they are being removed.
	other := func(round int) string { return fmt.Sprintf("%s/other-%d", csi.Name, round) }
	addTaints(t, other(0)+harmless)
	for round := 1; round <= 3; round++ {
		addTaints(t, append(theirs, other(round)+harmless)...)
		changeTaints(t, other(round-1)+"-")
		for p := range plugins {
			p.awaitTaintGone()
		}
		if taints := nodeTaints(t); !slices.Contains(taints, other(round)) || slices.Contains(taints, other(round-1)) {
			t.Fatalf("after round %d the Node has the taints %q", round, taints)
		}
	}
}

func TestTaintIsRemovedOnceRBACAndTheAPIServerAllow(t *testing.T) {
	t.Parallel()
	driver, proxy := newDriver(t), startAPIProxy(t)
	driver.applyShipped(taintAccount, taintPolicy)
	addTaints(t, driver.taintKey()+harmless)

	proxy.setDown(true)
	pod := driver.start(driver.removingTaint(), proxy.use)
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	awaitHTTP(t, pod, "/metrics", http.StatusOK, `code="StartupTaintStuck"`)
	proxy.setDown(false)
	testutil.Await(t, node.Timeout, func() error {
		return expect(strings.Contains(pod.Logs(t, sidecarContainer), "403 nodes"), "the log does not show the missing permission")
	})
	expectProblem(t, doctor(t, pod).problems(), "StartupTaintStuck", driver.taintKey(), "forbidden", "get, list, watch and patch Nodes")

	driver.applyShipped(taintRBAC)
	driver.awaitTaintGone()
	expectHealthy(t, pod)
	driver.expectRestarts(0)
	if got := node.Registrations(t, driver.Name); got != 1 {
		t.Errorf("the driver was registered %d times", got)
	}
}
