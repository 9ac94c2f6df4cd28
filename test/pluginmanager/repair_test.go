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
			k, leaver := startRegistered(t)
			stayer := k.startSidecar()
			stayer.awaitReady()
			leaver.awaitState("Standby")
			leaver.awaitReady()
			if rollBack {
				leaver, stayer = stayer, leaver
			}

			testutil.Check(t, leaver.Stop())
			time.Sleep(settling)
			stayer.awaitState("Registered")
			stayer.awaitReady()
			k.wantNoEvents()
			k.awaitCounts(0, 1, 0)

			// The last one out takes the registration with it.
			testutil.Check(t, stayer.Stop())
			k.awaitCounts(patience, 1, 1)
		})
	}
}
