//go:build linux || windows

package pluginmanager

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
	"k8s.io/kubernetes/pkg/kubelet/pluginmanager"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

const (
	driverName = "disk.example.com"
	zoneKey    = "example.com/zone"
	socketName = driverName + "-reg.sock"

	// waitTimeout outlasts the longest backoff that these tests build up, on a loaded machine.
	waitTimeout = 30 * time.Second
	// settling is three of the plugin manager's passes: enough to act on any file event.
	settling = 3 * time.Second
)

// kubelet is the real plugin manager on a private directory, beside a sample driver.
// The real CSI handler needs an API server, so the stand-in's takes its place.
type kubelet struct {
	*fakekubelet.Node
	t        *testing.T
	root     string
	driver   *sampleplugin.CSIDriver
	attempts atomic.Int32

	mu     sync.Mutex
	events []fsnotify.Event
}

func startKubelet(t *testing.T) *kubelet {
	return startKubeletWatching(t, func(registry string) string { return registry })
}

// startKubeletWatching gives the plugin manager its directory as spell writes it.
func startKubeletWatching(t *testing.T, spell func(registry string) string) *kubelet {
	t.Parallel()
	k := &kubelet{Node: fakekubelet.NewNode(), t: t, root: testutil.Dir(t)}
	testutil.Check(t, os.Mkdir(k.registry(), 0o755))
	k.recordEvents()

	k.driver = sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, VendorVersion: "1", NodeID: "n1", Topology: map[string]string{zoneKey: "a"}})
	k.serve(k.driverSocket(), k.driver)

	manager := pluginmanager.NewPluginManager(spell(k.registry()), nil)
	manager.AddHandler(registerapi.CSIPlugin, handler{fakekubelet.NewCSIHandler(k.Node, fakekubelet.From136), &k.attempts})
	ctx := t.Context()
	var running sync.WaitGroup
	running.Go(func() { manager.Run(ctx, nil, ctx.Done()) })
	t.Cleanup(running.Wait)
	return k
}

func (k *kubelet) serve(path string, driver *sampleplugin.CSIDriver) {
	server, err := sampleplugin.Serve(path, driver)
	testutil.Check(k.t, err)
	k.t.Cleanup(server.Stop)
}

func (k *kubelet) registry() string     { return filepath.Join(k.root, "plugins_registry") }
func (k *kubelet) driverSocket() string { return filepath.Join(k.root, "csi.sock") }

// recordEvents notes the file events that the plugin manager acts on.
func (k *kubelet) recordEvents() {
	watcher, err := fsnotify.NewWatcher()
	testutil.Check(k.t, err)
	var recording sync.WaitGroup
	recording.Go(func() {
		for event := range watcher.Events {
			if event.Has(fsnotify.Create|fsnotify.Remove) && !strings.HasPrefix(filepath.Base(event.Name), ".") {
				k.mu.Lock()
				k.events = append(k.events, event)
				k.mu.Unlock()
			}
		}
	})
	k.t.Cleanup(func() {
		watcher.Close()
		recording.Wait()
	})
	testutil.Check(k.t, watcher.Add(k.registry()))
}

// takeEvents returns the file events since the last call.
func (k *kubelet) takeEvents() []fsnotify.Event {
	k.mu.Lock()
	defer k.mu.Unlock()
	events := k.events
	k.events = nil
	return events
}

func (k *kubelet) wantNoEvents() {
	k.t.Helper()
	if events := k.takeEvents(); len(events) > 0 {
		k.t.Errorf("the kubelet saw %v; want no event", events)
	}
}

func (k *kubelet) awaitAttempts(want int32) {
	k.t.Helper()
	testutil.Await(k.t, waitTimeout, func() error {
		if got := k.attempts.Load(); got < want {
			return fmt.Errorf("the kubelet made %d attempts; want %d", got, want)
		}
		return nil
	})
}

func (k *kubelet) awaitCounts(limit time.Duration, registrations, deregistrations int) {
	k.t.Helper()
	want := fakekubelet.Counts{Registrations: registrations, Deregistrations: deregistrations}
	testutil.Await(k.t, limit, func() error {
		if got := k.Counts(driverName); got != want {
			return fmt.Errorf("counts are %+v; want %+v", got, want)
		}
		return nil
	})
}

// handler fits the stand-in's CSI handler to the real plugin manager, and counts attempts.
type handler struct {
	csi      *fakekubelet.CSIHandler
	attempts *atomic.Int32
}

func csiPlugin(name, endpoint string, versions []string) fakekubelet.Plugin {
	return fakekubelet.Plugin{Type: registerapi.CSIPlugin, Name: name, Endpoint: endpoint, Versions: versions}
}

func (h handler) ValidatePlugin(_ context.Context, name, endpoint string, versions []string) error {
	h.attempts.Add(1)
	return h.csi.Validate(csiPlugin(name, endpoint, versions))
}

func (h handler) RegisterPlugin(ctx context.Context, name, endpoint string, versions []string, _ *time.Duration) error {
	return h.csi.Register(ctx, csiPlugin(name, endpoint, versions))
}

func (h handler) DeRegisterPlugin(_ context.Context, name, endpoint string) {
	h.csi.Deregister(csiPlugin(name, endpoint, nil))
}
