//go:build linux || windows

package pluginmanager

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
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

func TestSecondDriverOnThePathDecidesReadiness(t *testing.T) {
	k, s := startRegistered(t)
	k.serve(k.driverSocket(), sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, NodeID: "n2", NotReady: true}))
	s.awaitProblem("DriverNotReady")
	s.await("/healthz/driver", http.StatusInternalServerError, "")
	testutil.Eventually(t, "the kubelet has the second driver's node ID", func() bool {
		plugin, _ := k.Plugin(driverName)
		return plugin.NodeID == "n2"
	})
}

func TestEmptyFilesAreLeft(t *testing.T) {
	k := startKubelet(t)
	files := []string{filepath.Join(k.registry(), socketName), filepath.Join(k.root, "admin")}
	for _, file := range files {
		testutil.Check(t, os.WriteFile(file, nil, 0o600))
	}
	s := k.startSidecar("--admin-socket=" + files[1])
	s.awaitProblem("SocketPathOccupied")
	testutil.Eventually(t, "the log reports the second file", func() bool { return strings.Contains(s.Log(), "Cannot create the control socket") })
	testutil.Check(t, s.Stop())
	for _, file := range files {
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			t.Errorf("%s was removed or replaced: %v", file, err)
		}
	}
}

func TestHandoverShowsNoEvent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("on Windows each update registers again")
	}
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
