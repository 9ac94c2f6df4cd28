package e2e

// The tests in this file check that a driver whose volumes work is neither restarted nor held unready.

import (
	"net/http"
	"os"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func TestDirectoryMovedBehindASymlink(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered(migrated)

	testutil.Check(t, os.Rename(driver.dir(), driver.dir()+"-moved"))
	testutil.Check(t, os.Symlink(driver.dir()+"-moved", driver.dir()))
	driverHealth := pod.URL(t, httpPort, "/healthz/driver")
	testutil.Await(t, node.Timeout, func() error {
		testutil.Check(t, checkHTTP(driverHealth, http.StatusOK))
		return expect(node.Registrations(t, driver.Name) > 1, "the kubelet has not tested its path to the driver")
	})
	expectHealthy(t, pod)
	driver.expectWorking()

	// The next pod mounts the directory through the symlink.
	successor := driver.startBeside(migrated)
	awaitHTTP(t, successor, "/readyz", http.StatusOK)
	driver.stop(pod)
	driver.expectWorking()
}

// The driver still answers the sidecar here too, but the kubelet cannot reach it.
func TestDirectoryMovedWithNoSymlink(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered(withoutLiveness)

	testutil.Check(t, os.Rename(driver.dir(), driver.dir()+"-moved"))
	awaitHTTP(t, pod, "/readyz", http.StatusServiceUnavailable, "DriverDirGone")
	awaitHTTP(t, pod, "/healthz", http.StatusInternalServerError)
	awaitHTTP(t, pod, "/healthz/driver", http.StatusInternalServerError)
}

// The migrate command sets --probe-driver=false for a driver that had no livenessprobe.
func TestRolloutOfADriverWithASlowProbe(t *testing.T) {
	t.Parallel()
	driver, slow := newDriver(t), pluginFlags("--probe-delay=4s")
	driver.awaitOnly(driver.deploy("old", upstreamSidecar, slow))
	driver.awaitOnly(driver.deploy("new", migrated, slow, sidecarFlags("--probe-driver=false")))
	node.Mount(t, driver.Name)
}
