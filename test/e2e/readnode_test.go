package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/registrar/registrar/test/node"
)

func (p *plugin) expectRegisteredOnce() {
	p.t.Helper()
	time.Sleep(settleTime)
	if got := node.Registrations(p.t, p.Name); got != 1 {
		p.t.Fatalf("the kubelet registered the driver %d times, want once", got)
	}
}

// Without API access the sidecar could not know about this label, since the key is the driver's own.
func TestNewTopologyKeyIsCheckedAgainstTheNode(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	driver.labelNode("a")
	pod := driver.startWatching()

	driver.override(driver.inZone("b"))
	driver.restart(pod, pluginContainer, "SIGTERM")
	awaitHTTP(t, pod, "/metrics", http.StatusOK, `code="TopologyChanged"`)
	driver.expectRegisteredOnce()
	driver.expectWorking()

	driver.labelNode("b")
	driver.entry.Await(func(entry node.Entry) bool { return len(entry.TopologyKeys) == 1 })
	driver.expectWorking()
}

func TestChangeWaitsForTheAPIServer(t *testing.T) {
	t.Parallel()
	driver, proxy := newDriver(t), startAPIProxy(t)
	pod := driver.startWatching(pluginFlags("--max-volumes=8"), proxy.use)

	proxy.setDown(true)
	driver.override("--max-volumes=16")
	driver.restart(pod, pluginContainer, "SIGTERM")
	awaitHTTP(t, pod, "/metrics", http.StatusOK, `code="APIUnavailable"`)
	driver.expectRegisteredOnce()
	awaitHTTP(t, pod, "/readyz", http.StatusOK)

	proxy.setDown(false)
	driver.entry.Await(hasLimit(16))
	driver.expectWorking()
}

func TestLimitThatTheKubeletUpdatedNeedsNoRegistration(t *testing.T) {
	t.Parallel()
	node.RequireVersion(t, "1.33", "nodeAllocatableUpdatePeriodSeconds")
	driver := newDriver(t)
	node.Kubectl(t, "patch", "csidriver", driver.Name, "-p", `{"spec": {"nodeAllocatableUpdatePeriodSeconds": 10}}`)
	old := driver.startWatching(ownSocket, pluginFlags("--max-volumes=8"))

	driver.override("--max-volumes=7")
	driver.entry.Await(hasLimit(7))
	driver.restart(old, pluginContainer, "SIGTERM")
	awaitHTTP(t, old, "/readyz", http.StatusOK)
	driver.expectRegisteredOnce()

	driver.override("--max-volumes=6")
	driver.entry.Await(hasLimit(6))
	driver.startBeside(ownSocket, watchingAs(driver.ID))
	driver.stop(old)
	driver.expectRegisteredOnce()
	driver.expectWorking()
}
