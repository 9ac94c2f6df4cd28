package manifests

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const addedByMigrate = "app.kubernetes.io/created-by=kubectl-registrar"

func (d daemonSet) taintKey() string { return d.driver() + "/agent-not-ready" }

// features are the flags of migrate that turn everything on.
func (d daemonSet) features() []string {
	return []string{"--metrics-port=29900", "--emit-events", "--watch-csinode", "--startup-taint=" + d.taintKey()}
}

// taintNode uses a JSON patch, because kubectl taint could undo another test's change of the list.
func (d daemonSet) taintNode(t *testing.T, effect string) {
	t.Helper()
	taint := fmt.Sprintf(`{"key": %q, "effect": %q}`, d.taintKey(), effect)
	testutil.Await(t, node.Timeout, func() error {
		patch := func(text string) error {
			return pipe("", "kubectl", "patch", "node", node.Name, "--type=json", "-p", text)
		}
		if patch(`[{"op": "add", "path": "/spec/taints/-", "value": `+taint+`}]`) == nil {
			return nil
		}
		return patch(`[{"op": "test", "path": "/spec/taints", "value": null}, {"op": "add", "path": "/spec/taints", "value": [` + taint + `]}]`)
	})
	t.Cleanup(func() { _ = pipe("", "kubectl", "taint", "node", node.Name, d.taintKey()+"-") }) // it is usually gone
}

func (d daemonSet) isNodeTainted(t *testing.T) bool {
	t.Helper()
	var object struct {
		Spec struct{ Taints []struct{ Key string } }
	}
	testutil.Check(t, node.Get("/api/v1/nodes/"+node.Name, &object))
	return strings.Contains(fmt.Sprint(object.Spec.Taints), "{"+d.taintKey()+"}")
}

func (d daemonSet) awaitTaintGone(t *testing.T) {
	t.Helper()
	testutil.Await(t, node.Timeout, func() error {
		if d.isNodeTainted(t) {
			return errors.New("the Node still has the taint " + d.taintKey())
		}
		return nil
	})
}

// expectDefaultAccount checks that a rollback has left no reference to the account that migrate added, which may be deleted.
func (d daemonSet) expectDefaultAccount(t *testing.T) {
	t.Helper()
	if account := node.Kubectl(t, "get", "daemonset", string(d), "-n", namespace, "-o", "jsonpath={..serviceAccountName}"); account != "" {
		t.Errorf("the pods still use the account %s", account)
	}
}

// It is not parallel, since its taint keeps other pods off the node.
func TestOneMigrationTurnsEverythingOn(t *testing.T) {
	const set = daemonSet("adopt")
	upstream := upstreamChart(t, set, "hostNetwork=true,host=localhost,port=29650")
	t.Cleanup(func() { testutil.Check(t, pipe(upstream, "kubectl", "delete", "--wait=false", "-f", "-")) })
	set.describeOnFailure(t)
	apply(t, upstream)
	set.awaitRollout(t)

	// The new pod's driver is rejected at first, which causes an Event and must keep the taint.
	overrides := node.KubeletRoot + "/plugins/adopt/overrides"
	write(t, overrides, "--node-info-error=no metadata service")
	set.taintNode(t, "NoSchedule")
	migrated := migrate(t, upstream, set.features()...)
	apply(t, migrated)
	testutil.Await(t, node.Timeout, func() error {
		var events struct{ Items []struct{ Message string } }
		testutil.Check(t, node.Get("/api/v1/namespaces/"+namespace+"/events?fieldSelector=source=registrar,reason=NodeInfoFailed", &events))
		if !strings.Contains(fmt.Sprint(events), "no metadata service") {
			return fmt.Errorf("the sidecar's Events are %v", events)
		}
		return nil
	})
	if !set.isNodeTainted(t) {
		t.Error("the taint was removed while the driver was rejected")
	}
	testutil.Check(t, os.Remove(overrides))
	set.awaitTaintGone(t)
	pod := expectWorking(t, set, 2, node.RegistrarImage)

	ports := containersOf(t, pod)["node-driver-registrar"].Ports
	_, metrics, err := node.Fetch(pod.URL(t, 29900, "/metrics"), node.Timeout)
	if fmt.Sprint(ports) != "[{registrar 29900}]" || !strings.Contains(metrics, `registrar_registered{driver_name="adopt.example.com"} 1`) {
		t.Errorf("the sidecar has the ports %v, and a scrape gives %v\n%s", ports, err, metrics)
	}
	if report, err := pod.Exec("node-driver-registrar", "/registrar", "doctor"); err != nil || strings.Contains(report, "forbidden") {
		t.Errorf("doctor gives %v\n%s", err, report)
	}
	tokenUsers := node.Kubectl(t, "get", "pod", path.Base(string(pod)), "-n", namespace, "-o", "jsonpath={.spec..mountPath}")
	if strings.Count(tokenUsers, "/serviceaccount") != 1 {
		t.Errorf("the containers mount %s, want one token", tokenUsers)
	}

	apply(t, upstream)
	testutil.Check(t, pipe(migrated, "kubectl", "delete", "-l", addedByMigrate, "-f", "-"))
	expectWorking(t, set, 3, ":upstream")
	set.expectDefaultAccount(t)
}
