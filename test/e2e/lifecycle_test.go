package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func TestFromRegistrationToRemoval(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	registry := driver.privateRegistry()
	pod := driver.startRegistered(staging, registryAt(registry), pluginFlags("--max-volumes=8", driver.inZone("west")))

	entry := driver.entry.Current()
	if entry.NodeID != node.Name || entry.Allocatable.Count != 8 || !slices.Equal(entry.TopologyKeys, []string{driver.zoneKey()}) {
		t.Errorf("CSINode has %+v", entry)
	}
	for _, path := range []string{"/healthz", "/livez", "/readyz", "/healthz/driver"} {
		awaitHTTP(t, pod, path, http.StatusOK, "ok")
	}
	awaitHTTP(t, pod, "/metrics", http.StatusOK, `registrar_registered{driver_name="`+driver.Name+`"} 1`)
	awaitHTTP(t, pod, "/api/v1/registrations", http.StatusForbidden, "--http-admin")

	driver.apply("volume.yaml")
	node.MountClaim(t, driver.ID)
	expectText(t, pod.Logs(t, pluginContainer), "NodeStageVolume", "NodePublishVolume")

	driver.stop(pod)
	driver.entry.Await(func(entry node.Entry) bool { return !entry.Present() })
	driver.expectRestarts(0)
	driver.expectEmpty(registry)
	driver.expectEmpty(driver.dir())
}

func TestHealthySidecarIsSilent(t *testing.T) {
	t.Parallel()
	pod := newDriver(t).startRegistered(sidecarFlags("--v=5"))
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	logs := func() string { return pod.Logs(t, sidecarContainer) + pod.Logs(t, pluginContainer) }

	before := logs()
	for range 10 {
		for _, path := range hotRoutes {
			awaitHTTP(t, pod, path, http.StatusOK)
		}
		time.Sleep(4 * time.Second)
	}
	// The driver logs each call but Probe, so this also shows that NodeGetInfo is not polled.
	if after := logs(); after != before {
		t.Errorf("the logs grew from\n%s\nto\n%s", before, after)
	}
}

func TestDriverProbeRestartsOnlyTheDriver(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered(func(p *podSpec) { p.PluginLiveness = eagerProbe("/healthz/driver") })
	awaitHTTP(t, pod, "/healthz/driver", http.StatusOK)

	testutil.Check(t, os.Remove(driver.socket())) // the driver still serves old connections
	awaitRestart(t, pod, pluginContainer, 0)
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	driver.expectWorking()
}

func TestDeletedRegistryRestartsTheSidecar(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	registry := driver.privateRegistry()
	pod := driver.startRegistered(registryAt(registry))

	// The sidecar may put its socket back before the directory has gone.
	testutil.Await(t, node.Timeout, func() error { return os.RemoveAll(registry) })
	awaitHTTP(t, pod, "/healthz", http.StatusInternalServerError)
	awaitHTTP(t, pod, "/readyz", http.StatusServiceUnavailable, "RegistryDirGone")
	awaitRestart(t, pod, sidecarContainer, 0)
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	node.Mount(t, driver.Name)
	driver.expectRestarts(1)
}

// privateRegistry is a directory that no other test uses. The kubelet watches subdirectories too.
func (p *plugin) privateRegistry() string { return filepath.Join(node.Registry, p.ID) }
