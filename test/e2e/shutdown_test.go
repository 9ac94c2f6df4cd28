package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// An autoscaler deletes the driver's pod together with the workloads. The sidecar has only upstream's flags, and a readiness probe.
func TestWorkloadUnmountsWhileTheDriversPodStops(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered(func(p *podSpec) { p.PluginPreStop = 22 })
	workload := node.Pod(driver.ID + "-workload")
	workload.Start(t, render(t, "slow-workload.yaml", driver))
	driverHealth := pod.URL(t, httpPort, "/healthz/driver")

	node.Kubectl(t, "delete", "pod", string(pod), string(workload), "--wait=false")
	time.Sleep(5 * time.Second)
	testutil.Check(t, checkHTTP(driverHealth, http.StatusOK))
	workload.Delete(t) // it never goes unless its volume is unmounted

	pod.Delete(t)
	driver.entry.Await(func(entry node.Entry) bool { return !entry.Present() })
}

func TestOrdinaryPodDoesNotWaitForTheShutdownTimeout(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered()
	start := time.Now()
	driver.stop(pod)
	took := time.Since(start)
	if t.Logf("the pod was gone after %v", took); took > 20*time.Second {
		t.Error("the sidecar waited although its driver had ended")
	}
}

func TestSidecarDoesNotWaitForADriverOnTheHost(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	testutil.Check(t, driver.serveDriver(sampleplugin.Behavior{}))
	pod := driver.startRegistered(withoutDriver, sidecarFlags("--shutdown-timeout=0s")) // as migrate sets it
	start := time.Now()
	driver.stop(pod)
	if took := time.Since(start); took > 20*time.Second {
		t.Errorf("the pod was gone after %v", took)
	}
}
