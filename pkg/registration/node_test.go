package registration

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"k8s.io/klog/v2"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
)

func TestMain(m *testing.M) { testutil.Main(m) }

const (
	driverName = "disk.example.com"
	// kubeletSecond is how long a pass of the stand-in kubelet takes.
	kubeletSecond = 20 * time.Millisecond
)

// strategy is a way to hold the socket. All that is not about one of them is tested with both.
type strategy struct {
	name     string
	open     func(path string, desk *desk) site
	seamless bool
}

var (
	native  = strategy{"native", openNativeSite, runtime.GOOS == "linux"}
	windows = strategy{"windows", func(path string, desk *desk) site { return openDirectSite(path, desk, testutil.WindowsLike()) }, false}
)

func withEachStrategy(t *testing.T, test func(*node)) {
	t.Parallel()
	for _, strategy := range []strategy{native, windows} {
		t.Run(strategy.name, func(t *testing.T) {
			t.Parallel()
			test(newNode(t, strategy, fakekubelet.UpTo135))
		})
	}
}

// seamlessNode is for what only Linux can do.
func seamlessNode(t *testing.T) *node {
	t.Parallel()
	if !native.seamless {
		t.Skip("only Linux hands over without a gap")
	}
	return newNode(t, native, fakekubelet.UpTo135)
}

// node is a stand-in kubelet and a running plugin, on real sockets.
type node struct {
	*testing.T
	strategy
	kubelet *fakekubelet.Kubelet
	plugin  sampleplugin.Plugin
	server  *sampleplugin.Server

	name                       string
	registry, socket, endpoint string
}

func newNode(t *testing.T, strategy strategy, release fakekubelet.Release) *node {
	dir := testutil.Dir(t)
	n := &node{T: t, strategy: strategy, name: driverName, registry: filepath.Join(dir, "reg"), endpoint: filepath.Join(dir, "csi.sock")}
	n.socket = filepath.Join(n.registry, driverName+"-reg.sock")
	var err error
	n.kubelet, err = fakekubelet.Start(fakekubelet.Config{Dir: n.registry, Release: release, Second: kubeletSecond, ProbeSockets: !strategy.seamless})
	testutil.Check(t, err)
	t.Cleanup(n.kubelet.Stop)
	n.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, VendorVersion: "1.2", NodeID: "n1", MaxVolumes: 16, Topology: map[string]string{"zone": "b"}}))
	return n
}

// serve starts a plugin, and kills the one before it.
func (n *node) serve(plugin sampleplugin.Plugin) {
	if n.server != nil {
		n.server.Kill()
	}
	server, err := sampleplugin.Serve(n.endpoint, plugin)
	testutil.Check(n, err)
	n.Cleanup(server.Stop)
	n.plugin, n.server = plugin, server
}

func (n *node) restartDriver(change func(*sampleplugin.Behavior)) {
	n.server.Kill()
	n.plugin.Set(change)
	n.serve(n.plugin)
}

func (n *node) counts() fakekubelet.Counts { return n.kubelet.Counts(n.name) }

func (n *node) awaitKubelet(what string, met func(fakekubelet.Plugin) bool) {
	n.Helper()
	testutil.Eventually(n, "the kubelet "+what, func() bool {
		plugin, registered := n.kubelet.Plugin(n.name)
		return registered && met(plugin)
	})
}

func (n *node) awaitRegistrations(count int) {
	n.Helper()
	n.awaitKubelet("has registered the plugin again", func(fakekubelet.Plugin) bool { return n.counts().Registrations >= count })
}

// expectUndisturbed gives the kubelet and any repair the time to act, and checks that neither did.
func (n *node) expectUndisturbed() {
	n.Helper()
	time.Sleep(vacancyGrace + 10*kubeletSecond)
	if got, want := n.counts(), (fakekubelet.Counts{Registrations: 1}); got != want {
		n.Errorf("the kubelet counted %+v, want %+v", got, want)
	}
}

func (n *node) files() []string {
	entries, err := os.ReadDir(n.registry)
	testutil.Check(n, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (n *node) expectEmptyRegistry() {
	n.Helper()
	if files := n.files(); len(files) > 0 {
		n.Errorf("the registry still holds %q", files)
	}
}

func (n *node) dial() *grpc.ClientConn {
	conn, err := socket.Client(n.socket)
	testutil.Check(n, err)
	n.Cleanup(func() { _ = conn.Close() })
	return conn
}

// sidecar is a Registrar with its own view of the plugin.
type sidecar struct {
	*Registrar
	node   *node
	stop   func()
	killed atomic.Bool
}

func (n *node) start(changes ...func(*Config)) *sidecar {
	config := Config{Endpoint: n.endpoint, RegistryDir: n.registry}
	for _, change := range changes {
		change(&config)
	}
	monitor, err := health.New(health.Config{Type: config.Type, Address: n.endpoint})
	testutil.Check(n, err)
	config.Driver = monitor
	registrar, err := New(config)
	testutil.Check(n, err)

	s := &sidecar{Registrar: registrar, node: n}
	registrar.openSite = func(path string, desk *desk) site { return mortalSite{n.open(path, desk), &s.killed} }
	stopMonitor := testutil.Go(n, monitor.Run)
	stopRegistrar := testutil.Go(n, func(ctx context.Context) {
		if err := registrar.Run(klog.NewContext(ctx, klog.Logger{})); err != nil {
			n.Errorf("Run: %v", err)
		}
	})
	s.stop = func() {
		stopRegistrar()
		stopMonitor()
	}
	n.Cleanup(func() {
		if n.Failed() {
			n.Logf("sidecar: %+v\nevents: %+v", s.Status(), s.Events())
		}
	})
	return s
}

// startSettled also waits until the sidecar knows the node information that the kubelet has.
func (n *node) startSettled() *sidecar {
	s := n.start()
	s.await("is registered", func(status Status) bool {
		return status.State == Registered && status.Ready && status.Driver.NodeID != ""
	})
	return s
}

func (s *sidecar) await(what string, met func(Status) bool) (status Status) {
	s.node.Helper()
	testutil.Eventually(s.node, "the sidecar "+what, func() bool {
		status = s.Status()
		return met(status)
	})
	return status
}

func (s *sidecar) awaitReady(state State) Status {
	s.node.Helper()
	return s.await("is ready in "+string(state), func(status Status) bool {
		return status.State == state && status.Ready && len(status.Problems) == 0
	})
}

// awaitOnly waits for one problem with no symptom beside it.
func (s *sidecar) awaitOnly(code api.ProblemCode) Status {
	s.node.Helper()
	return s.await("reports only "+string(code), func(status Status) bool { return slices.Equal(codesOf(status), []api.ProblemCode{code}) })
}

func codesOf(status Status) (codes []api.ProblemCode) {
	for _, found := range status.Problems {
		codes = append(codes, found.Code)
	}
	return codes
}

// kill ends the sidecar as SIGKILL would: its sockets die, and its files stay.
func (s *sidecar) kill() {
	s.killed.Store(true)
	s.stop()
}

type mortalSite struct {
	site
	killed *atomic.Bool
}

func (s mortalSite) close() error {
	if !s.killed.Load() {
		return s.site.close()
	}
	s.site.(interface{ shutDown() }).shutDown()
	return nil
}

// upstream treats the path as node-driver-registrar does.
type upstream struct {
	registerapi.UnimplementedRegistrationServer
	node     *node
	server   *socket.Server
	accepted atomic.Bool
}

func (n *node) startUpstream() *upstream {
	n.Helper()
	u := &upstream{node: n, server: socket.NewServer()}
	registerapi.RegisterRegistrationServer(u.server, u)
	n.Cleanup(u.server.Stop)
	if _, err := os.Stat(n.socket); err == nil {
		testutil.Check(n, os.Remove(n.socket))
	}
	_, err := u.server.Listen(n.socket)
	testutil.Check(n, err)
	testutil.Eventually(n, "upstream is registered", u.accepted.Load)
	return u
}

// stop unlinks the path, whoever has it.
func (u *upstream) stop() {
	testutil.Check(u.node, os.Remove(u.node.socket))
	u.server.Stop()
}

func (u *upstream) GetInfo(context.Context, *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	return &registerapi.PluginInfo{Type: string(CSIPlugin), Name: driverName, Endpoint: u.node.endpoint, SupportedVersions: []string{"1.0.0"}}, nil
}

func (u *upstream) NotifyRegistrationStatus(_ context.Context, verdict *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	u.accepted.Store(verdict.GetPluginRegistered())
	return &registerapi.RegistrationStatusResponse{}, nil
}
