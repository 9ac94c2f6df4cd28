//go:build linux || windows

package pluginmanager

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// The kubelet tries at about 0, 1, 3, 6, 11 and 20 s. The later pauses are longer than
// the sidecar waits before it re-creates its socket for a kubelet that does not retry.
const attemptsBeforeFix = 5

// wantNoNewSocket checks that a rejected sidecar keeps its socket while the kubelet retries, and after the fix.
func (k *kubelet) wantNoNewSocket(s *sidecar, problem string, fix func()) {
	k.t.Helper()
	s.awaitProblem(problem)
	k.awaitAttempts(k.attempts.Load() + 1)
	k.takeEvents()

	k.awaitAttempts(attemptsBeforeFix)
	s.awaitState("Rejected")
	fix()
	s.awaitReady()
	k.wantNoEvents()
	if _, registered := k.Plugin(driverName); !registered {
		k.t.Error("the sidecar is ready, but the kubelet does not know the driver")
	}
}

// wantWithdrawal checks that a sidecar keeps the kubelet from retrying a fault that it can see, and comes back after the fix.
func (k *kubelet) wantWithdrawal(s *sidecar, problem string, fix func()) {
	k.t.Helper()
	s.awaitProblem(problem)
	k.awaitNoSocket()
	attempts := k.attempts.Load()
	time.Sleep(2 * settling)
	if s.awaitProblem(problem); k.attempts.Load() > attempts+1 { // one may have been on its way
		k.t.Errorf("the kubelet has made %d more attempts", k.attempts.Load()-attempts)
	}

	fix()
	s.awaitReady()
	if _, registered := k.Plugin(driverName); !registered {
		k.t.Error("the sidecar is ready, but the kubelet does not know the driver")
	}
}

func (k *kubelet) awaitNoSocket() {
	k.t.Helper()
	testutil.Eventually(k.t, "the socket is withdrawn", func() bool {
		_, err := os.Lstat(filepath.Join(k.registry(), socketName))
		return errors.Is(err, os.ErrNotExist)
	})
}

func TestFailingNodeGetInfo(t *testing.T) {
	k := startKubelet(t)
	k.driver.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = errors.New("no metadata") })
	k.wantWithdrawal(k.startSidecar(), "NodeInfoFailed", func() {
		k.driver.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = nil })
	})
}

func TestCollidingLabel(t *testing.T) {
	k := startKubelet(t)
	k.SetLabel(zoneKey, "b")
	k.wantNoNewSocket(k.startSidecar(), "TopologyCollision", func() { k.DeleteLabel(zoneKey) })
}

func TestWrongEndpoint(t *testing.T) {
	k := startKubelet(t)
	wrong := filepath.Join(k.root, "wrong.sock")
	k.wantNoNewSocket(k.startSidecar("--kubelet-registration-path="+wrong), "WrongEndpointPath", func() {
		k.serve(wrong, k.driver)
	})
}

func TestDuplicateDriver(t *testing.T) {
	k := startKubelet(t)
	first := k.startSidecar("--registration-socket-name=first.sock")
	first.awaitReady()
	k.wantWithdrawal(k.startSidecar(), "DuplicateDriver", func() {
		k.awaitCounts(0, 1, 0)
		testutil.Check(t, first.Stop())
	})
}

func TestSlowAttemptIsNotDisturbed(t *testing.T) {
	k := startKubelet(t)
	k.driver.Set(func(b *sampleplugin.Behavior) { b.NodeInfoDelay = 15 * time.Second })
	s := k.startSidecar()
	s.awaitState("Registering")
	k.takeEvents()

	s.awaitReady()
	k.wantNoEvents()
	k.awaitCounts(0, 1, 0)
}
