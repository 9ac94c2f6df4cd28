package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func TestKubeletOutage(t *testing.T) {
	driver, disturbed, device, dra := newDriver(t), newDriver(t), newPlugin(t), newPlugin(t)
	device.start(device.asDevicePlugin(), pluginFlags("--devices=4"))
	driverPod, disturbedPod := driver.start(), disturbed.start()
	var draPod node.Pod
	if node.AtLeast(t, "1.32") {
		draPod = dra.start(dra.asDRA())
		awaitHTTP(t, draPod, "/readyz", http.StatusOK)
	}
	awaitHTTP(t, driverPod, "/readyz", http.StatusOK)
	awaitHTTP(t, disturbedPod, "/readyz", http.StatusOK)

	func() {
		node.StopKubelet(t)
		defer node.StartKubelet(t)
		device.override("--devices=6")
		// A stopped kubelet says nothing, so only a sidecar that needs an answer can tell.
		testutil.Check(t, os.Remove(disturbed.registrationSocket()))
		awaitHTTP(t, disturbedPod, "/readyz", http.StatusServiceUnavailable, "KubeletSilent")
		awaitHTTP(t, disturbedPod, "/healthz", http.StatusOK)
	}()

	awaitHTTP(t, disturbedPod, "/readyz", http.StatusOK)
	disturbed.expectRestarts(0)
	driver.expectWorking()
	if draPod != "" {
		dra.useClaim(draPod)
	}
	device.awaitDevices(6)
	device.expectRestarts(0)
}

// Under a root that is a link to a disk of its own, mountinfo has neither the flags' paths nor their ends.
func TestLinkedKubeletRoot(t *testing.T) {
	disk, root := node.Scratch+"/disk", node.Scratch+"/linked"
	testutil.Check(t, os.Mkdir(disk, 0o755))
	node.Run(t, "mount", "-t", "tmpfs", "tmpfs", disk)
	testutil.Check(t, os.Mkdir(disk+"/data", 0o755))
	testutil.Check(t, os.Symlink(disk+"/data", root))
	node.RestartKubelet(t, "--root-dir="+root)
	t.Cleanup(func() { node.RestartKubelet(t) })

	run := func(name string, test func(*testing.T, *plugin)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			driver.root = root
			test(t, driver)
			for pod := range driver.running {
				driver.stop(pod) // while the kubelet still knows this root
			}
		})
	}
	run("healthy CSI driver", func(t *testing.T, driver *plugin) {
		expectHealthy(t, driver.start())
		driver.expectWorking()
	})
	run("healthy DRA driver", func(t *testing.T, driver *plugin) {
		expectHealthy(t, driver.start(driver.asDRA()))
	})
	run("name too long for this root", func(t *testing.T, driver *plugin) {
		driver.Name = strings.Repeat("x", 63) // the longest that CSI allows
		shown := awaitProblem(t, driver.start(), "SocketPathTooLong").Problems
		expectProblem(t, shown, "SocketPathTooLong", driver.registrationSocket(), "--registration-socket-name")
	})
}
