package e2e

// The tests in this file update a DaemonSet with surge. Its driver removes the socket's path at its start and at its exit.

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func TestRolloutKeepsTheEndpoint(t *testing.T) {
	t.Parallel()
	imageSwap := func(*podSpec) {}
	for name, tc := range map[string]struct{ from, to option }{
		"migrated":                {migrated, migrated},
		"image swap alone":        {imageSwap, imageSwap},
		"from upstream":           {upstreamSidecar, migrated},
		"from the latest release": {releasedSidecar, migrated},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			driver.awaitOnly(driver.deploy("old", tc.from))
			driver.expectListening(func() { driver.awaitOnly(driver.deploy("new", tc.to)) })
			node.Mount(t, driver.Name)

			node.Kubectl(t, "delete", "daemonset", driver.ID, "--cascade=foreground")
			if left, err := os.ReadDir(driver.dir()); err != nil || len(left) > 0 {
				t.Errorf("left in the driver's directory: %v, %v", left, err)
			}
		})
	}
}

func TestBadRolloutStopsAndIsUndone(t *testing.T) {
	t.Parallel()
	with := func(fault option) func(*plugin) option { return func(*plugin) option { return fault } }
	neverListens := with(withoutDriver)
	otherDir := func(p *plugin) option { return func(spec *podSpec) { spec.PluginDir = p.dir() + "-typo" } }
	for name, tc := range map[string]struct {
		from  option
		fault func(*plugin) option
		code  string
	}{
		"never listens":                    {migrated, neverListens, "DriverNotStarted"},
		"never listens, after upstream":    {upstreamSidecar, neverListens, "DriverNotStarted"},
		"fails its probe":                  {migrated, with(pluginFlags("--not-ready")), "DriverNotReady"},
		"fails NodeGetInfo":                {migrated, with(pluginFlags("--node-info-error=no metadata")), "NodeInfoFailed"},
		"topology collides":                {migrated, func(p *plugin) option { return pluginFlags(p.inZone("east")) }, "Topology"},
		"another hostPath":                 {migrated, otherDir, "WrongEndpointPath"},
		"another hostPath, after upstream": {upstreamSidecar, otherDir, "WrongEndpointPath"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			west := pluginFlags(driver.inZone("west"))
			old := driver.deploy("old", tc.from, west)
			driver.awaitOnly(old)
			start := time.Now()
			driver.expectListening(func() {
				bad := driver.deploy("bad", migrated, west, tc.fault(driver))
				awaitHTTP(t, bad, "/readyz", http.StatusServiceUnavailable, tc.code)
				node.Mount(t, driver.Name) // which also gives the controller the time for a wrong move
				testutil.Check(t, checkHTTP(bad.URL(t, httpPort, "/readyz"), http.StatusServiceUnavailable, tc.code))

				node.Kubectl(t, "rollout", "undo", "daemonset", driver.ID)
				driver.awaitOnly(old)
			})
			if gap := driver.entry.Absence(start); gap > 0 {
				t.Errorf("the driver was out of the CSINode for %v", gap)
			}
			node.Mount(t, driver.Name)
		})
	}
}

// The old pod's driver is no longer at the path, and the new pod's was there before its restarted sidecar.
func TestRestartedSidecarsFindTheirOwnDrivers(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	old := driver.startRegistered(migrated, pluginFlags("--vendor-version=old"))
	fresh := driver.startBeside(migrated, pluginFlags("--vendor-version=new"))
	for pod, version := range map[node.Pod]string{old: "old", fresh: "new"} {
		driver.restart(pod, sidecarContainer, "SIGKILL")
		testutil.Await(t, node.Timeout, func() error {
			got, err := status(pod)
			return expect(err == nil && got.Ready && got.Driver.VendorVersion == version, "%s has %+v, %v", pod, got, err)
		})
	}
	driver.expectListening(func() { driver.stop(fresh) })
	awaitHTTP(t, old, "/readyz", http.StatusOK)
	node.Mount(t, driver.Name)
}
