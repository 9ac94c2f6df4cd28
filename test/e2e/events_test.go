package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

type podEvent struct {
	Reason string
	Count  int
}

func podEvents(t testing.TB, pod node.Pod, selector string) []podEvent {
	t.Helper()
	var list struct{ Items []podEvent }
	testutil.Check(t, node.Get("/api/v1/namespaces/default/events?fieldSelector=involvedObject.name="+string(pod)+","+selector, &list))
	return list.Items
}

func awaitEvent(t *testing.T, pod node.Pod, reason string, count int) {
	t.Helper()
	testutil.Await(t, node.Timeout, func() error {
		events := podEvents(t, pod, "reason="+reason)
		return expect(len(events) == 1 && events[0].Count == count, "the Events %s are %+v, want one with the count %d", reason, events, count)
	})
}

func expectMatch(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("nothing matches %q in:\n%s", pattern, text)
	}
}

func TestDescribeShowsTheCauseAndTheRecovery(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	driver.applyShipped("variants/events/serviceaccount.yaml", "components/events/rbac.yaml")
	driver.override("--node-info-error=no route to the metadata service")
	pod := driver.start(driver.withAccount("--emit-events"))

	awaitEvent(t, pod, "NodeInfoFailed", 1)
	expectMatch(t, node.Kubectl(t, "describe", "pod", string(pod)), `Warning +NodeInfoFailed .* registrar .*no route to the metadata service.* Fix: \w`)
	driver.override("--node-info-error=access denied")
	awaitEvent(t, pod, "NodeInfoFailed", 2)

	driver.override()
	awaitEvent(t, pod, "Recovered", 1)
	expectMatch(t, node.Kubectl(t, "events", "--for", "pod/"+string(pod)), `(?s)Warning +NodeInfoFailed [^\n]*access denied.*Normal +Recovered .*Resolved: NodeInfoFailed`)
	driver.expectRestarts(0)
}

// This is the combination that docs/cluster-view.md shows.
func TestVariantsCombine(t *testing.T) {
	t.Parallel()
	driver := newPlugin(t)
	dir := t.TempDir()
	testutil.Check(t, os.CopyFS(filepath.Join(dir, "manifests"), os.DirFS(shippedManifests)))
	// The patch leaves the Node's name to the token, and makes up for the missing kube-proxy.
	testutil.Check(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), fmt.Appendf(nil, `
resources: [manifests/variants/watch-csinode]
components: [manifests/components/events, manifests/components/startup-taint]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: sample-csi, namespace: kube-system}
      spec:
        template:
          spec:
            containers:
              - name: registrar
                env:
                  - {name: NODE_NAME, $patch: delete}
                  - {name: KUBERNETES_SERVICE_HOST, value: %s}
                  - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
`, node.IP), 0o600))
	addTaints(t, driver.taintKey()+harmless)
	node.Apply(t, driver.rename(node.Kubectl(t, "kustomize", dir)))

	driver.awaitTaintGone()
	pod := node.Pod(node.Kubectl(t, "get", "pods", "-l", "app.kubernetes.io/name="+driver.ID, "-o", "jsonpath={.items[0].metadata.name}"))
	pod.AwaitPhase(t, "Running")
	node.Mount(t, driver.Name)
	time.Sleep(settleTime)
	testutil.Check(t, checkHTTP(pod.URL(t, 9808, "/readyz"), http.StatusOK))
	if report := doctor(t, pod); !report.OK || len(report.problems()) > 0 {
		t.Errorf("doctor of a healthy pod: %+v", report)
	}
	if events := podEvents(t, pod, "source=registrar"); len(events) > 0 {
		t.Errorf("a healthy pod has the Events %+v", events)
	}

	for container, want := range map[string]bool{"driver": false, sidecarContainer: true} {
		mounts, err := os.ReadFile(fmt.Sprintf("/proc/%d/mountinfo", pod.PID(t, container)))
		testutil.Check(t, err)
		if got := strings.Contains(string(mounts), "/secrets/kubernetes.io/serviceaccount "); got != want {
			t.Errorf("the token is mounted in the container %s: %t", container, got)
		}
	}
}
