//go:build linux

package pluginmanager

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// startRegistered returns a sidecar that the kubelet has accepted once.
func startRegistered(t *testing.T) (*kubelet, *sidecar) {
	k := startKubelet(t)
	s := k.startSidecar()
	s.awaitReady()
	k.awaitCounts(0, 1, 0)
	if events := k.takeEvents(); len(events) != 1 || !events[0].Has(fsnotify.Create) {
		t.Errorf("the kubelet saw %v; want one creation", events)
	}
	return k, s
}

func TestDeletedSocketIsRepaired(t *testing.T) {
	k, s := startRegistered(t)
	testutil.Check(t, os.Remove(filepath.Join(k.registry(), socketName)))
	k.awaitCounts(2*settling, 2, 1)
	s.awaitReady()
}

func TestHandoverShowsNoEvent(t *testing.T) {
	for name, rollBack := range map[string]bool{"update": false, "rollback": true} {
		t.Run(name, func(t *testing.T) {
			k, stopping := startRegistered(t)
			remaining := k.startSidecar()
			remaining.awaitReady()
			stopping.awaitState("Standby")
			stopping.awaitReady()
			if rollBack {
				stopping, remaining = remaining, stopping
			}

			testutil.Check(t, stopping.Stop())
			time.Sleep(settling)
			remaining.awaitState("Registered")
			remaining.awaitReady()
			k.wantNoEvents()
			k.awaitCounts(0, 1, 0)

			// The last sidecar removes the registration when it stops.
			testutil.Check(t, remaining.Stop())
			k.awaitCounts(waitTimeout, 1, 1)
		})
	}
}
