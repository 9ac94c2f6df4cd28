//go:build unix

package fakekubelet_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

const (
	second     = 10 * time.Millisecond
	driverName = "disk.example.com"
)

// harness is a kubelet, a CSI driver that is not yet advertised, and a record of events.
type harness struct {
	*fakekubelet.Kubelet
	t      *testing.T
	root   string
	driver *sampleplugin.CSIDriver

	mu     sync.Mutex
	events []fakekubelet.Event
}

func newHarness(t *testing.T, config fakekubelet.Config) *harness {
	t.Parallel()
	h := &harness{t: t, root: testutil.Dir(t)}
	h.driver = sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, NodeID: "n1", MaxVolumes: 16, Topology: map[string]string{"zone": "a"}})
	h.serve("csi.sock", h.driver)

	config.Dir, config.Second = h.path(""), second
	config.OnEvent = func(event fakekubelet.Event) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.events = append(h.events, event)
	}
	var err error
	h.Kubelet, err = fakekubelet.Start(config)
	testutil.Check(t, err)
	t.Cleanup(h.Stop)
	return h
}

// path is where a file of that name goes in the registry directory.
func (h *harness) path(name string) string { return filepath.Join(h.root, "registry", name) }

func (h *harness) endpoint(name string) string { return filepath.Join(h.root, name) }

func (h *harness) serve(name string, plugin sampleplugin.Plugin) *sampleplugin.Server {
	server, err := sampleplugin.Serve(h.endpoint(name), plugin)
	testutil.Check(h.t, err)
	h.t.Cleanup(server.Stop)
	return server
}

// registrationServer is a minimal Registration service.
type registrationServer struct {
	registerapi.UnimplementedRegistrationServer
	plugin      fakekubelet.Plugin
	notifyError error
	results     chan *registerapi.RegistrationStatus
}

func (a *registrationServer) GetInfo(context.Context, *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	return &registerapi.PluginInfo{Type: a.plugin.Type, Name: a.plugin.Name, Endpoint: a.plugin.Endpoint, SupportedVersions: a.plugin.Versions}, nil
}

func (a *registrationServer) NotifyRegistrationStatus(_ context.Context, result *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	select {
	case a.results <- result:
	default:
	}
	return &registerapi.RegistrationStatusResponse{}, a.notifyError
}

func (h *harness) csi(versions ...string) fakekubelet.Plugin {
	return fakekubelet.Plugin{Type: registerapi.CSIPlugin, Name: driverName, Endpoint: h.endpoint("csi.sock"), Versions: versions}
}

func (h *harness) advertise(name string, plugin fakekubelet.Plugin) *registrationServer {
	return h.createSocket(name, &registrationServer{plugin: plugin})
}

// createSocket renames a live socket to name, over whatever is there.
func (h *harness) createSocket(name string, a *registrationServer) *registrationServer {
	a.results = make(chan *registerapi.RegistrationStatus, 100)
	server := grpc.NewServer()
	registerapi.RegisterRegistrationServer(server, a)
	listener := h.listen(".new")
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	h.t.Cleanup(func() {
		server.Stop()
		serving.Wait()
	})
	testutil.Check(h.t, os.Rename(h.path(".new"), h.path(name)))
	return a
}

func (h *harness) listen(name string) net.Listener {
	listener, err := socket.Listen(h.path(name))
	testutil.Check(h.t, err)
	return listener
}

func (h *harness) result(a *registrationServer) *registerapi.RegistrationStatus {
	h.t.Helper()
	h.await("a result", func() bool { return len(a.results) > 0 })
	return <-a.results
}

func (h *harness) wantAccepted(a *registrationServer) {
	h.t.Helper()
	if result := h.result(a); !result.PluginRegistered {
		h.t.Fatalf("rejected: %s", result.Error)
	}
}

func (h *harness) wantRejected(a *registrationServer, fragment string) {
	h.t.Helper()
	result := h.result(a)
	if result.PluginRegistered || !strings.HasPrefix(result.Error, "RegisterPlugin error -- ") || !strings.Contains(result.Error, fragment) {
		h.t.Fatalf("result is {%v}; want a rejection with %q", result, fragment)
	}
}

// wantCounts waits for the driver's counts, and checks that they then stay the same.
func (h *harness) wantCounts(want fakekubelet.Counts) {
	h.t.Helper()
	h.await("the counts", func() bool { return h.Counts(driverName) == want })
	time.Sleep(10 * second)
	if got := h.Counts(driverName); got != want {
		h.t.Fatalf("counts went on to %+v; want %+v", got, want)
	}
}

func (h *harness) registered(name string) bool {
	_, registered := h.Plugin(name)
	return registered
}

func (h *harness) eventsSoFar() []fakekubelet.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.events)
}

func (h *harness) awaitEvent(kind fakekubelet.EventKind) {
	h.t.Helper()
	h.await(string(kind), func() bool {
		return slices.ContainsFunc(h.eventsSoFar(), func(event fakekubelet.Event) bool { return event.Kind == kind })
	})
}

func (h *harness) await(what string, done func() bool) {
	h.t.Helper()
	testutil.Await(h.t, 20*time.Second, func() error {
		if done() {
			return nil
		}
		return fmt.Errorf("still waiting for %s; counts %+v, events %q", what, h.Counts(driverName), h.eventsSoFar())
	})
}
