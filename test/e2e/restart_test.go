package e2e

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

var long = flag.Bool("long", false, "measure: make faults outlast the kubelet's backoff, run the slow tests, and use the tight limits")

// kubeletRestart is one test's view of a restart that several tests share. Each function
// returns once every test has called it and the kubelet has been stopped, or started.
type kubeletRestart struct{ stop, start func() }

// A restart of the kubelet affects the whole node and takes long, so these tests share one.
func TestKubeletRestart(t *testing.T) {
	var beforeStop, beforeStart, tests sync.WaitGroup
	stopped, started := make(chan struct{}), make(chan struct{})
	for name, test := range map[string]func(*testing.T, *plugin, kubeletRestart){
		"lost result":  testLostResult,
		"frozen owner": testFrozenOwner,
		"power loss":   testPowerLoss,
	} {
		beforeStop.Add(1)
		beforeStart.Add(1)
		mayStop, mayStart := sync.OnceFunc(beforeStop.Done), sync.OnceFunc(beforeStart.Done)
		tests.Go(func() {
			defer mayStart() // also for a test that failed early, or that -run left out
			defer mayStop()
			t.Run(name, func(t *testing.T) {
				test(t, newDriver(t), kubeletRestart{
					stop:  func() { mayStop(); <-stopped },
					start: func() { mayStart(); <-started },
				})
			})
		})
	}
	defer tests.Wait()
	defer close(started)
	func() {
		defer close(stopped)
		beforeStop.Wait()
		node.StopKubelet(t)
	}()
	beforeStart.Wait()
	node.StartKubelet(t)
}

// The kubelet rejects the driver while the sidecar is paused, and its NotifyRegistrationStatus times out.
func testLostResult(t *testing.T, driver *plugin, kubelet kubeletRestart) {
	pod := driver.startRegistered(withoutLiveness)
	sidecar := pod.PID(t, sidecarContainer)
	kubelet.stop()
	// The delay is longer than a pause between two polls, so the signal arrives during the call.
	driver.override("--node-info-delay=2s", "--node-info-error=the cloud does not answer")
	kubelet.start()

	driver.awaitRegistrations(2)
	testutil.Check(t, syscall.Kill(sidecar, syscall.SIGSTOP))
	time.Sleep(9 * time.Second)
	driver.override()
	time.Sleep(time.Second) // for the driver to read that
	if driver.entry.Current().Present() {
		t.Error("the kubelet did not reject the driver, so this test shows nothing")
	}
	testutil.Check(t, syscall.Kill(sidecar, syscall.SIGCONT))

	driver.awaitRegistrations(3)
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	driver.expectWorking()
}

func testFrozenOwner(t *testing.T, driver *plugin, kubelet kubeletRestart) {
	standby := driver.startRegistered(ownSocket, withoutLiveness)
	owner := driver.startBeside(ownSocket, withoutLiveness)
	awaitHTTP(t, owner, "/readyz", http.StatusOK)
	frozen := owner.PID(t, sidecarContainer)
	kubelet.stop()
	testutil.Check(t, syscall.Kill(frozen, syscall.SIGSTOP))
	kubelet.start()

	driver.awaitRegistrations(2)
	awaitHTTP(t, standby, "/readyz", http.StatusOK)
	driver.expectWorking()

	// The former owner must not disturb the new one when it runs again.
	gap, err := driver.absence(func() { testutil.Check(t, syscall.Kill(frozen, syscall.SIGCONT)) })
	if gap > 0 || err != nil {
		t.Errorf("absent for %v after the former owner resumed: %v", gap, err)
	}
	awaitHTTP(t, owner, "/readyz", http.StatusOK)
}

// While a dead socket is in the registry, the kubelet's backoff for its path grows to two minutes.
func testPowerLoss(t *testing.T, driver *plugin, kubelet kubeletRestart) {
	registry := driver.privateRegistry()
	pod := driver.startRegistered(registryAt(registry))
	processes := []int{pod.PID(t, sidecarContainer), pod.PID(t, pluginContainer)}
	kubelet.stop()
	for _, pid := range processes {
		testutil.Check(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	driver.override("--start-delay=1h")
	if _, err := os.Stat(filepath.Join(registry, driver.Name+"-reg.sock")); err != nil {
		t.Fatalf("the killed sidecar left no socket, so this test shows nothing: %v", err)
	}
	kubelet.start()
	booted := time.Now()

	awaitRestart(t, pod, sidecarContainer, 0)
	if err := testutil.Poll(repairTime, func() error {
		left, err := os.ReadDir(registry)
		return expect(err == nil && len(left) == 0, "still in the registry while the driver is absent: %v, %v", left, err)
	}); err != nil {
		t.Error(err)
	}
	if *long {
		time.Sleep(time.Until(booted.Add(150 * time.Second)))
	}
	driverStarted := time.Now()
	driver.override()
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	took := time.Since(driverStarted)
	t.Logf("registered %v after the driver started", took)
	if took > 15*time.Second {
		t.Error("want 15 s at most")
	}
	node.Mount(t, driver.Name)
	driver.expectRestarts(1)
}
