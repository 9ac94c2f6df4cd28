package e2e

// The tests in this file check that the sidecar never stays ready while mounts fail.

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const (
	// repairTime is how soon the driver must be registered again, with no restart.
	repairTime = 25 * time.Second
)

// awaitRegistrations waits up to repairTime for the kubelet to have made that many attempts.
func (p *plugin) awaitRegistrations(want int) {
	p.t.Helper()
	start := time.Now()
	testutil.Await(p.t, repairTime, func() error {
		got := node.Registrations(p.t, p.Name)
		return expect(got >= want, "the kubelet has registered the driver %d times, want %d", got, want)
	})
	p.t.Logf("registered after %v", time.Since(start).Round(100*time.Millisecond))
}

// withoutDriver leaves the driver's socket to serveDriver.
func withoutDriver(p *podSpec) { p.PluginArgs = append(p.PluginArgs, "--start-delay=1h") }

// serveDriver runs the driver in the test's own process, where the test can act during a call.
// Every user may connect to it. It can be called from any goroutine.
func (p *plugin) serveDriver(behavior sampleplugin.Behavior) error {
	if err := os.MkdirAll(p.dir(), 0o755); err != nil {
		return err
	}
	behavior.Name, behavior.NodeID = p.Name, node.Name
	server, err := sampleplugin.Serve(p.socket(), sampleplugin.NewCSIDriver(behavior))
	if err != nil {
		return err
	}
	p.t.Cleanup(server.Stop)
	return os.Chmod(p.socket(), 0o666)
}

func TestDriverReplacedDuringTheKubeletsNodeGetInfo(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	replace := sync.OnceFunc(func() {
		if err := driver.serveDriver(sampleplugin.Behavior{MaxVolumes: 20, InfoDelay: 800 * time.Millisecond}); err != nil {
			t.Error(err)
		}
	})
	testutil.Check(t, driver.serveDriver(sampleplugin.Behavior{
		MaxVolumes:    10,
		NodeInfoDelay: 400 * time.Millisecond,
		OnCall: func(method string) {
			if method == "NodeGetInfo" && node.Registrations(t, driver.Name) > 0 {
				replace()
			}
		},
	}))
	pod := driver.start(withoutDriver)

	driver.entry.Await(node.Entry.Present)
	driver.awaitRegistrations(2)
	driver.entry.Await(hasLimit(20))
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	driver.expectWorking()
}

// The kubelet drops the resource when either plugin goes, so the survivor must register again.
func TestDevicePluginsOverlap(t *testing.T) {
	t.Parallel()
	for name, endpoints := range map[string][2]string{
		"one endpoint":  {"card.sock", "card.sock"},
		"two endpoints": {"old.sock", "new.sock"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plugin := newPlugin(t)
			var pods [2]node.Pod
			for i, socket := range endpoints {
				pods[i] = plugin.start(plugin.asDevicePlugin(), pluginFlags("--endpoint=/csi/"+socket), advertising(filepath.Join(plugin.dir(), socket)),
					sidecarFlags("--plugin-address=/csi/"+socket, fmt.Sprintf("--registration-socket-name=%s-%d.sock", plugin.ID, i)))
				awaitHTTP(t, pods[i], "/readyz", http.StatusOK)
				time.Sleep(settleTime)
			}
			plugin.awaitDevices(4)

			plugin.override("--devices=2") // only a new ListAndWatch call sees this
			plugin.stop(pods[0])
			plugin.awaitDevices(2)
			plugin.useDevice()
			plugin.expectRestarts(0)
		})
	}
}
