package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// kubectlWithFile passes an object that is too large for an argument. The last argument is the flag that takes the file.
func kubectlWithFile(t *testing.T, object any, args ...string) {
	t.Helper()
	text, err := json.Marshal(object)
	testutil.Check(t, err)
	file := filepath.Join(t.TempDir(), "object.json")
	testutil.Check(t, os.WriteFile(file, text, 0o600))
	node.Kubectl(t, append(args, file)...)
}

// This runs alone, since it removes the entry of every driver.
func TestRecreatedNode(t *testing.T) {
	driver := newDriver(t)
	pod := driver.startWatching(pluginFlags(driver.inZone("a")))
	t.Cleanup(func() { // only a kubelet that starts writes all of its labels and annotations
		node.RestartKubelet(t)
		awaitNodeLabel(t, "kubernetes.io/hostname")
	})

	node.Kubectl(t, "delete", "node", node.Name)
	driver.entry.Await(func(entry node.Entry) bool { return !entry.Present() })
	kubectlWithFile(t, map[string]any{"apiVersion": "v1", "kind": "Node", "metadata": map[string]string{"name": node.Name}}, "create", "-f")

	driver.entry.Await(node.Entry.Present)
	awaitNodeLabel(t, driver.zoneKey())
	time.Sleep(settleTime)
	if !driver.entry.Current().Present() {
		t.Error("the garbage collector deleted the new CSINode, so this kubelet remembers the old Node")
	}
	if log := pod.Logs(t, sidecarContainer); !strings.Contains(log, "CSINodeMissing") || strings.Contains(log, "webhook") {
		t.Errorf("the sidecar should report the entry, and blame no webhook:\n%s", log)
	}
	driver.expectWorking()
}

func awaitNodeLabel(t *testing.T, key string) {
	t.Helper()
	testutil.Await(t, node.Timeout, func() error {
		var object struct {
			Metadata struct{ Labels map[string]string }
		}
		testutil.Check(t, node.Get("/api/v1/nodes/"+node.Name, &object))
		return expect(object.Metadata.Labels[key] != "", "the Node has no label %s", key)
	})
}

// This runs alone, since so large a Node slows the whole cluster.
func TestLargeNode(t *testing.T) {
	if !*long {
		t.Skip("set -long to fill the Node up to etcd's limit")
	}
	driver := newDriver(t)
	driver.applyShipped(taintAccount, taintRBAC, "variants/watch-csinode/rbac.yaml", "components/events/rbac.yaml")
	inflateNode(t)
	addTaints(t, driver.taintKey()+harmless)
	pod := driver.startRegistered(driver.removingTaint(), sidecarFlags("--watch-csinode", "--emit-events"), pluginFlags(driver.inZone("a")))
	driver.awaitTaintGone()

	// Each change sends the whole Node through the watch, and a changed driver makes the sidecar read it once more.
	for i := range 10 {
		node.Kubectl(t, "label", "node", node.Name, "--overwrite", fmt.Sprintf("%s/change=%d", driver.Name, i))
	}
	driver.override("--max-volumes=7")
	driver.restart(pod, pluginContainer, "SIGKILL")
	driver.entry.Await(func(entry node.Entry) bool { return entry.Allocatable.Count == 7 })

	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	got, err := status(pod)
	if err != nil || len(got.Problems) > 0 {
		t.Errorf("status: %+v, %v", got, err)
	}
	expectWithinLimits(t, pod)
	driver.expectWorking()
}

// inflateNode fills the Node with labels, an annotation and a condition until the test ends.
// Together they are close to the 1.5 MiB that etcd stores by default.
func inflateNode(t *testing.T) {
	patch := func(label, annotation any, condition map[string]string) {
		labels := map[string]any{}
		for i := range 2000 {
			labels[fmt.Sprintf("feature.example.com/feature-%d", i)] = label
		}
		condition["type"] = "Filler"
		kubectlWithFile(t, map[string]any{
			"metadata": map[string]any{"labels": labels, "annotations": map[string]any{"example.com/filler": annotation}},
			"status":   map[string]any{"conditions": []any{condition}},
		}, "patch", "node", node.Name, "--subresource=status", "--patch-file")
	}
	t.Cleanup(func() { patch(nil, nil, map[string]string{"$patch": "delete"}) })
	patch("true", strings.Repeat("x", 250<<10), map[string]string{"status": "False", "message": strings.Repeat("x", 1000<<10)})

	var whole json.RawMessage
	testutil.Check(t, node.Get("/api/v1/nodes/"+node.Name, &whole))
	if t.Logf("the Node has %d bytes", len(whole)); len(whole) < 1400<<10 {
		t.Fatal("the Node is too small for this test to show anything")
	}
}
