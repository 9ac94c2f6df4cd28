package e2e

// The tests in this file check that a driver whose volumes work is neither restarted nor held unready.

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// The sidecar cannot tell this from a directory that the kubelet has lost, so it asks for a restart of itself alone.
func TestDirectoryMovedBehindASymlink(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered(withoutLiveness)

	testutil.Check(t, os.Rename(driver.dir(), driver.dir()+"-moved"))
	testutil.Check(t, os.Symlink(driver.dir()+"-moved", driver.dir()))
	awaitHTTP(t, pod, "/healthz", http.StatusInternalServerError, "DriverDirGone")
	testutil.Check(t, checkHTTP(pod.URL(t, httpPort, "/healthz/driver"), http.StatusOK))
	node.Mount(t, driver.Name)

	driver.restart(pod, sidecarContainer, "SIGTERM") // as its liveness probe would
	expectHealthy(t, pod)
	node.Mount(t, driver.Name)
}

// The migrate command sets this timeout for a driver that had no livenessprobe.
func TestRolloutWaitsOnlyForAProbeThatSaysNo(t *testing.T) {
	t.Parallel()
	driver, slow, patient := newDriver(t), pluginFlags("--probe-delay=4s"), sidecarFlags("--probe-timeout=2m")
	noLivenessProbe := func(p *podSpec) { p.PluginLiveness = "" }
	driver.awaitOnly(driver.deploy("old", upstreamSidecar, slow))
	driver.awaitOnly(driver.deploy("slow", migrated, noLivenessProbe, patient, slow))
	node.Mount(t, driver.Name)

	bad := driver.deploy("bad", migrated, noLivenessProbe, patient, slow, pluginFlags("--not-ready"))
	for start := time.Now(); time.Since(start) < 15*time.Second; time.Sleep(500 * time.Millisecond) {
		if bad.Container(t, sidecarContainer).Ready {
			t.Fatal("the pod became ready, which lets the rollout go on")
		}
	}
	awaitHTTP(t, bad, "/readyz", http.StatusServiceUnavailable, "DriverNotReady")
}
