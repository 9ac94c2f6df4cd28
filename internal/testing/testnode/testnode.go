// Package testnode is a sample driver and a stand-in kubelet in a temporary
// directory, for the tests of the sidecar and of its parts.
package testnode

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/overlay"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
)

// DriverName is the sample driver's.
const DriverName = "disk.example.com"

// Node lasts until its test ends.
type Node struct {
	Kubelet *fakekubelet.Kubelet
	Driver  *sampleplugin.CSIDriver
	// Plugin is Driver, until a test serves another. Server serves it at Endpoint.
	Plugin sampleplugin.Plugin
	Server *sampleplugin.Server

	Dir, Registry, Endpoint string
	// Socket is where the registration socket belongs, and Control where Args puts the control socket.
	Socket, Control string

	t testing.TB
}

// KubeletSecond is how long a pass of the node's kubelet takes.
const KubeletSecond = 20 * time.Millisecond

// New starts a kubelet, whose seconds are short, and a healthy driver.
func New(t testing.TB, options ...func(*fakekubelet.Config)) *Node {
	t.Helper()
	dir := testutil.Dir(t)
	n := &Node{t: t, Dir: dir, Registry: filepath.Join(dir, "reg"), Endpoint: filepath.Join(dir, "csi.sock"), Control: filepath.Join(dir, "control.sock")}
	n.Socket = filepath.Join(n.Registry, DriverName+"-reg.sock")
	n.Driver = sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: DriverName, VendorVersion: "1.2", NodeID: "n1", MaxVolumes: 16, Topology: map[string]string{"zone": "b"}})

	config := fakekubelet.Config{Dir: n.Registry, Second: KubeletSecond, ProbeSockets: runtime.GOOS == "windows"}
	for _, option := range options {
		option(&config)
	}
	var err error
	n.Kubelet, err = fakekubelet.Start(config)
	testutil.Check(t, err)
	t.Cleanup(n.Kubelet.Stop)
	n.Serve(n.Driver)
	return n
}

// Serve starts a plugin at Endpoint, after killing the one before it.
func (n *Node) Serve(plugin sampleplugin.Plugin) {
	n.t.Helper()
	if n.Server != nil {
		n.Server.Kill()
	}
	server, err := sampleplugin.Serve(n.Endpoint, plugin)
	testutil.Check(n.t, err)
	n.t.Cleanup(server.Stop)
	n.Plugin, n.Server = plugin, server
}

// Restart kills the plugin, changes it, and starts it again.
func (n *Node) Restart(change func(*sampleplugin.Behavior)) {
	n.t.Helper()
	n.Server.Kill()
	n.Plugin.Set(change)
	n.Serve(n.Plugin)
}

// Files lists the names in the registry.
func (n *Node) Files() (names []string) {
	n.t.Helper()
	entries, err := os.ReadDir(n.Registry)
	testutil.Check(n.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Collide makes the kubelet reject the driver for its topology.
func (n *Node) Collide() { n.Kubelet.SetLabel("zone", "a") }

// Args is a command line that keeps a sidecar inside the node's directory.
func (n *Node) Args(more ...string) []string {
	return append([]string{
		"--csi-address=" + n.Endpoint, "--kubelet-registration-path=" + n.Endpoint, "--plugin-registration-path=" + n.Registry,
		"--admin-socket=" + n.Control, "--probe-timeout=1m",
	}, more...)
}

// Running is the library at work.
type Running struct {
	Registrar *registration.Registrar
	Monitor   *health.Monitor
	Overlay   *overlay.Overlay
	Stop      func()
}

// Start registers the driver through the library.
func (n *Node) Start() Running {
	n.t.Helper()
	monitor, err := health.New(health.Config{Address: n.Endpoint, Timeout: time.Minute, ProbeTimeout: time.Minute})
	testutil.Check(n.t, err)
	registrar, err := registration.New(registration.Config{Endpoint: n.Endpoint, RegistryDir: n.Registry, Driver: monitor})
	testutil.Check(n.t, err)
	testutil.Go(n.t, monitor.Run)
	program := new(overlay.Overlay)
	return Running{registrar, monitor, program, testutil.Go(n.t, func(ctx context.Context) {
		if err := registrar.Run(klog.NewContext(overlay.NewContext(ctx, program), klog.Logger{})); err != nil {
			n.t.Errorf("Run: %v", err)
		}
	})}
}

// Condition is something to wait for.
type Condition func(api.Status) bool

// Settled is met once nothing more happens to a healthy registration.
func Settled(s api.Status) bool {
	return s.State == api.Registered && s.Ready && s.Driver.NodeID != ""
}

// In is met in the state, once the driver has passed a probe.
func In(state api.State) Condition {
	return func(s api.Status) bool { return s.State == state && s.Driver.Ready }
}

// Has is met while the problem is shown.
func Has(code api.ProblemCode) Condition {
	return func(s api.Status) bool { return problem.Find(s.Problems, code) != nil }
}

// Await returns the first status that meets the condition. Its limit only ends a failing test.
func Await(t testing.TB, registrar *registration.Registrar, met Condition) api.Status {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for status := range registrar.Watch(ctx) {
		if met(status) {
			return status
		}
	}
	t.Fatalf("gave up waiting at %+v", registrar.Status())
	return api.Status{}
}
