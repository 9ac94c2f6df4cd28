package e2e

// The tests in this file check that the sidecar never stays ready while mounts fail.

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const (
	// repairTime is how soon the driver must be registered again, with no restart.
	repairTime = 25 * time.Second
	// livenessTime is how soon liveness must fail when only a restart can help.
	livenessTime = 30 * time.Second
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

func TestRepairWhileTheLogIsBlocked(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	// A shell in the plugin's directory sends the sidecar's standard error to a pipe that nobody reads.
	busybox, err := exec.LookPath("busybox")
	testutil.Check(t, err)
	node.Run(t, "install", "-D", busybox, filepath.Join(driver.dir(), "sh"))
	fifo := filepath.Join(driver.dir(), "log")
	testutil.Check(t, syscall.Mkfifo(fifo, 0o600))
	pipe, err := syscall.Open(fifo, syscall.O_RDWR|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	testutil.Check(t, err)
	defer syscall.Close(pipe)
	pod := driver.startRegistered(func(p *podSpec) {
		p.SidecarCommand = []string{"/csi/sh", "-c", `exec /registrar "$@" 2>/csi/log`, "sh"}
	})
	for err == nil {
		_, err = syscall.Write(pipe, []byte{'\n'})
	}
	if !errors.Is(err, syscall.EAGAIN) {
		t.Fatalf("fill the pipe: %v", err)
	}

	// The sidecar may create the first socket before it logs anything.
	for registrations := 2; registrations <= 3; registrations++ {
		testutil.Check(t, os.Remove(driver.registrationSocket()))
		driver.awaitRegistrations(registrations)
		time.Sleep(settleTime)
	}
	for _, route := range hotRoutes {
		awaitHTTP(t, pod, route, http.StatusOK)
	}
	driver.expectWorking()
}

// TestDeletedRegistryRestartsTheSidecar has the fourth case, with the kubelet's own probe.
func TestMountedDirectoryIsNoLongerTheHosts(t *testing.T) {
	t.Parallel()
	remove := func(_ *plugin, dir string) error { return os.RemoveAll(dir) }
	rename := func(p *plugin, dir string) error { return os.Rename(dir, p.dir()+"-moved") }
	for name, tc := range map[string]struct {
		dir      func(*plugin) string
		takeAway func(p *plugin, dir string) error
		code     string
	}{
		"driver directory deleted": {(*plugin).dir, remove, "DriverDirGone"},
		"driver directory renamed": {(*plugin).dir, rename, "DriverDirGone"},
		"registry renamed":         {(*plugin).privateRegistry, rename, "RegistryDirGone"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			pod := driver.startRegistered(registryAt(driver.privateRegistry()), withoutLiveness)

			testutil.Check(t, tc.takeAway(driver, tc.dir(driver)))
			driver.restart(pod, pluginContainer, "SIGTERM") // its new container mounts a new directory
			liveness := pod.URL(t, httpPort, "/healthz")
			testutil.Await(t, livenessTime, func() error { return checkHTTP(liveness, http.StatusInternalServerError, tc.code) })
			awaitHTTP(t, pod, "/readyz", http.StatusServiceUnavailable, tc.code)

			driver.restart(pod, sidecarContainer, "SIGTERM") // as its liveness probe would
			awaitHTTP(t, pod, "/readyz", http.StatusOK)
			awaitHTTP(t, pod, "/healthz/driver", http.StatusOK)
			node.Mount(t, driver.Name)
			driver.expectRestarts(1)
		})
	}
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

func TestTwoDriversShareAnEndpoint(t *testing.T) {
	t.Parallel()
	first, second := newDriver(t), newDriver(t)
	firstPod := first.startRegistered()
	start := time.Now()
	secondPod := second.startRegistered(advertising(first.socket()), func(p *podSpec) { p.PluginDir = first.dir() })

	readiness := firstPod.URL(t, httpPort, "/readyz")
	unready := func() error { return checkHTTP(readiness, http.StatusServiceUnavailable, "EndpointShared") }
	testutil.Await(t, repairTime, unready)
	time.Sleep(15 * time.Second) // longer than the sidecar waits before it accepts a driver's new name
	testutil.Check(t, unready())
	for _, pod := range []node.Pod{firstPod, secondPod} {
		report := doctor(t, pod)
		if report.OK {
			t.Errorf("doctor passes in %s: %+v", pod, report)
		}
		expectProblem(t, report.problems(), "EndpointShared", first.Name, second.Name)
	}
	if gap := first.entry.Absence(start); gap > 0 {
		t.Errorf("the first driver was out of the CSINode for %v", gap)
	}

	second.stop(secondPod)
	first.restart(firstPod, pluginContainer, "SIGTERM") // the second driver has removed its socket
	awaitHTTP(t, firstPod, "/readyz", http.StatusOK)
	first.expectWorking()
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
			if endpoints[0] == endpoints[1] { // the old plugin has removed the socket, and a liveness probe would do this
				awaitHTTP(t, pods[1], "/healthz/driver", http.StatusInternalServerError)
				plugin.restart(pods[1], pluginContainer, "SIGTERM")
			}
			plugin.awaitDevices(2)
			plugin.useDevice()
			plugin.expectRestarts(0)
		})
	}
}
