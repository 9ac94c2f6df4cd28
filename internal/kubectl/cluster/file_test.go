package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// list is laid out as "kubectl get -o yaml" prints it.
func list(items ...string) string {
	return "apiVersion: v1\nitems:\n" + strings.Join(items, "") + "kind: List\nmetadata:\n  resourceVersion: \"\"\n"
}

func item(kind *Kind, namespace, name, more string) string {
	return fmt.Sprintf("- apiVersion: %s\n  kind: %s\n  metadata:\n    name: %s\n    namespace: %q\n  %s\n",
		kind.GroupVersionKind().GroupVersion(), kind.Name, name, namespace, more)
}

func open(t *testing.T, content string) *View {
	t.Helper()
	file, err := Open(strings.NewReader(content), time.Now())
	testutil.Check(t, err)
	return file.NewView(t.Context())
}

func TestJoinedOutputs(t *testing.T) {
	const class = "allowedTopologies: []\napiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata:\n  name: fast\nprovisioner: disk\n"
	outputs := []string{list(item(Pods.Kind, "a", "one", "")), class, list(item(Pods.Kind, "a", "one", "status: {phase: Running}"), item(Pods.Kind, "a", "two", ""))}
	for _, newline := range []string{"\n", "\r\n"} {
		view := open(t, strings.ReplaceAll(strings.Join(outputs, ""), "\n", newline))
		pods, _ := List(view, Pods, Query{Namespace: "a"})
		if fast, _ := Get(view, StorageClasses, "", "fast"); len(pods) != 2 || pods[0].Status.Phase != "Running" || fast == nil || len(view.Gaps()) > 0 {
			t.Errorf("got the pods %v, the class %v and the gaps %v", pods, fast, view.Gaps())
		}
	}
	if got := splitJoined([]byte(strings.Join(outputs, ""))); len(got) != 3 || string(got[1]) != class {
		t.Errorf("the outputs are %q", got)
	}
}

func TestLongYAML(t *testing.T) {
	padding := "note: |\n    - " + strings.Repeat("x", 100_000) + "\n    kind: text"
	var items []string
	for i := range maxYAMLBytes/len(padding) + 10 {
		items = append(items, item(Nodes.Kind, "", fmt.Sprint("node-", i), padding))
	}
	if nodes, err := List(open(t, list(items...)), Nodes, Query{}); len(nodes) != len(items) || err != nil {
		t.Errorf("got %d of %d nodes: %v", len(nodes), len(items), err)
	}
	indented := "  " + strings.ReplaceAll(strings.Join(items, ""), "\n", "\n  ") + "\n"
	if _, err := Open(strings.NewReader(list(indented)), time.Now()); err == nil || !strings.Contains(err.Error(), "16 MiB. Use JSON") {
		t.Errorf("got %v for a List that cannot be read in batches", err)
	}
}

func TestWhatAnOutputCovers(t *testing.T) {
	var (
		shop    = item(Pods.Kind, "shop", "db", "")
		web     = item(Pods.Kind, "web", "app", "")
		driver  = item(Pods.Kind, "storage", "disk", "spec: {volumes: [{name: socket, hostPath: {path: /plugins}}]}")
		member  = strings.Replace(shop, "    name:", "    ownerReferences: [{kind: StatefulSet, controller: true}]\n    name:", 1)
		cluster = item(Nodes.Kind, "", "a", "") + item(CSINodes.Kind, "", "a", "spec: {drivers: [{name: disk}]}")
	)
	for name, c := range map[string]struct {
		content   string
		kind      *Kind
		namespace string
		covered   bool
	}{
		"one namespace":                     {list(shop), Pods.Kind, "shop", true},
		"another namespace":                 {list(shop), Pods.Kind, "storage", false},
		"all namespaces":                    {list(shop, driver, cluster), Pods.Kind, "", true},
		"the second of two outputs":         {list(shop) + list(web), Pods.Kind, "web", true},
		"a third namespace":                 {list(shop) + "---\n" + list(web), Pods.Kind, "storage", false},
		"two outputs merged into one":       {list(shop, web, cluster), Pods.Kind, "storage", false},
		"a kind that was not asked for":     {list(shop, driver), StatefulSets.Kind, "", false},
		"a documented kind with no objects": {list(shop, driver, cluster), StatefulSets.Kind, "", true},
		"a documented kind that has some":   {list(member, driver, cluster), StatefulSets.Kind, "", false},
		"a kind that is not documented":     {list(shop, driver, cluster), Snapshots.Kind, "", false},
	} {
		if _, err := open(t, c.content).Objects(c.kind, Query{Namespace: c.namespace}); (err == nil) != c.covered {
			t.Errorf("%s: got %v, want covered: %t", name, err, c.covered)
		}
	}
}
