package e2e

// The tests in this file update a DaemonSet with surge. Its driver removes the socket's path at its start and at its exit.

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const (
	// returnTime is the target for going back to the old pod's driver when the new one ends.
	returnTime = time.Second
	// layoutChangeTime is the target for an update from or to a pod whose driver listens at the endpoint itself.
	layoutChangeTime = 1500 * time.Millisecond
)

var (
	// surging is the pod of "migrate --surge".
	surging = all(migrated, ownSocket)
	// releasedSurging is the pod that the latest release's manifests had for surge.
	releasedSurging = all(migrated, releasedSidecar, surgeOnOneSocket)
)

func surgeOnOneSocket(p *podSpec) { p.Surge = true }

func TestRolloutLosesNoDial(t *testing.T) {
	t.Parallel()
	for name, pod := range map[string]option{
		"an ordinary driver":       surging,
		"a driver that binds late": all(surging, pluginFlags("--bind-delay=3s")),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			driver.awaitOnly(driver.deploy("old", pod))
			driver.expectUndisturbed(func() {
				driver.expectListening(noGap, func() { driver.awaitOnly(driver.deploy("new", pod)) })
			})
			node.Mount(t, driver.Name)
			driver.uninstall()
			driver.expectEmpty(driver.dir())
		})
	}
}

func TestFirstRolloutFromASharedSocketAndBack(t *testing.T) {
	t.Parallel()
	for name, shared := range map[string]option{"upstream": upstreamSidecar, "the latest release": releasedSurging} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			driver.awaitOnly(driver.deploy("old", shared))
			driver.expectListening(layoutChangeTime, func() { driver.awaitOnly(driver.deploy("new", surging)) })
			node.Mount(t, driver.Name)
			// "kubectl rollout undo" restores the pod, and keeps maxSurge.
			driver.expectListening(layoutChangeTime, func() { driver.awaitOnly(driver.deploy("back", shared, surgeOnOneSocket)) })
			node.Mount(t, driver.Name)
			driver.uninstall()
			driver.expectEmpty(driver.dir())
		})
	}
}

// The new pod works and has the endpoint. The old pod still runs, as it does during minReadySeconds.
func TestEndpointReturnsToTheOldDriver(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(driver *plugin, fresh node.Pod){
		"after a rollback": (*plugin).stop,
		"after a crash": func(driver *plugin, fresh node.Pod) {
			driver.override("--start-delay=1h") // only a driver that starts reads this
			driver.restart(fresh, pluginContainer, "SIGKILL")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			old := driver.startRegistered(surging)
			fresh := driver.startBeside(surging)
			driver.expectMountBy(fresh)
			driver.expectUndisturbed(func() { driver.expectListening(returnTime, func() { end(driver, fresh) }) })
			driver.expectMountBy(old)
		})
	}
}

func (p *plugin) mountsBy(pod node.Pod) int {
	p.t.Helper()
	return strings.Count(pod.Logs(p.t, pluginContainer), "call NodePublishVolume")
}

func (p *plugin) expectMountBy(pod node.Pod) {
	p.t.Helper()
	before := p.mountsBy(pod)
	if node.Mount(p.t, p.Name); p.mountsBy(pod) == before {
		p.t.Errorf("the driver in %s did not get the mount", pod)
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
		"never listens":                     {surging, neverListens, "DriverSocketMissing"},
		"never listens, after upstream":     {upstreamSidecar, neverListens, "DriverSocketMissing"},
		"fails its probe":                   {surging, with(pluginFlags("--not-ready")), "DriverNotReady"},
		"fails NodeGetInfo":                 {surging, with(pluginFlags("--node-info-error=no metadata")), "NodeInfoFailed"},
		"fails NodeGetInfo, after upstream": {upstreamSidecar, with(pluginFlags("--node-info-error=no metadata")), "NodeInfoFailed"},
		"topology collides":                 {surging, func(p *plugin) option { return pluginFlags(p.inZone("east")) }, "Topology"},
		"another hostPath":                  {surging, otherDir, "WrongEndpointPath"},
		"another hostPath, after upstream":  {upstreamSidecar, otherDir, "WrongEndpointPath"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			west := pluginFlags(driver.inZone("west"))
			old := driver.deploy("old", tc.from, west)
			driver.awaitOnly(old)
			start := time.Now()
			driver.expectListening(noGap, func() {
				bad := driver.deploy("bad", surging, west, tc.fault(driver))
				awaitHTTP(t, bad, "/readyz", http.StatusServiceUnavailable, tc.code)
				driver.expectMountBy(old) // which also gives the controller the time for a wrong move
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

// Only the image changes in a manifest whose two drivers share one socket. Migrating it again ends the stall.
func TestReleasedSurgeManifestFailsClosed(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	old := driver.deploy("old", releasedSurging)
	driver.awaitOnly(old)

	stalled := driver.deploy("stalled", migrated, surgeOnOneSocket)
	expectProblem(t, awaitProblem(t, stalled, "DriverNotStarted").Problems, "DriverNotStarted", "migrate")
	node.Mount(t, driver.Name)
	time.Sleep(settleTime)
	if pods := driver.pods(); len(pods) != 2 || stalled.Container(t, sidecarContainer).Ready {
		t.Fatalf("the rollout did not stop: there are %d pods", len(pods))
	}

	driver.awaitOnly(driver.deploy("new", surging))
	node.Mount(t, driver.Name)
}

// A controller's pod that mounts the node's directory by mistake takes the endpoint.
func TestControllerBindsTheEndpoint(t *testing.T) {
	t.Parallel()
	t.Run("of the driver", func(t *testing.T) {
		t.Parallel()
		driver := newDriver(t)
		pod := driver.startRegistered(migrated)
		driver.runDriverOnTheHost("--controller-only")
		awaitHTTP(t, pod, "/readyz", http.StatusServiceUnavailable)
		time.Sleep(15 * time.Second) // long enough to accept the controller as a restarted driver
		testutil.Check(t, checkHTTP(pod.URL(t, httpPort, "/readyz"), http.StatusServiceUnavailable))
	})
	t.Run("that is a link", func(t *testing.T) {
		t.Parallel()
		driver := newDriver(t)
		pod := driver.startRegistered(surging)
		controller := driver.runDriverOnTheHost("--controller-only")
		awaitHTTP(t, pod, "/readyz", http.StatusServiceUnavailable, "EndpointShared")
		testutil.Check(t, controller.Stop())
		awaitHTTP(t, pod, "/readyz", http.StatusOK)
		driver.expectMountBy(pod)
	})
}

func TestRestartedSidecarsOfASurge(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	old := driver.startRegistered(surging)
	fresh := driver.startBeside(surging)
	driver.expectListening(noGap, func() {
		for _, pod := range []node.Pod{old, fresh} {
			driver.restart(pod, sidecarContainer, "SIGKILL")
			awaitHTTP(t, pod, "/readyz", http.StatusOK)
		}
	})
	driver.expectListening(returnTime, func() { driver.stop(fresh) })
	awaitHTTP(t, old, "/readyz", http.StatusOK)
	driver.expectMountBy(old)
}
