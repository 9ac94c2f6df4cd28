package registration_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"google.golang.org/grpc"
	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/monitor"
	"github.com/registrar/registrar/internal/core/overlay"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

func TestMain(m *testing.M) { testutil.Main(m) }

// quietPeriod is longer than any repair or event of the kubelet can be on its way.
const quietPeriod = registration.RepairDelay + 10*testnode.KubeletSecond

// strategy is a way to own the socket. Whatever is not about one of them is tested with both.
type strategy struct {
	name     string
	system   socket.System
	seamless bool
}

var (
	native  = strategy{"native", socket.Native(), runtime.GOOS == "linux"}
	windows = strategy{"windows", testutil.WindowsLike(), false}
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

// node is a testnode whose sidecars use one strategy, and can be killed or frozen.
type node struct {
	*testing.T
	*testnode.Node
	strategy
	// name is the plugin's.
	name string
}

func newNode(t *testing.T, strategy strategy, release fakekubelet.Release) *node {
	base := testnode.New(t, func(c *fakekubelet.Config) { c.Release, c.ProbeSockets = release, !strategy.seamless })
	return &node{T: t, Node: base, strategy: strategy, name: testnode.DriverName}
}

// withSecondPlugin returns the same node, for a plugin with an endpoint of its own.
func (n *node) withSecondPlugin(plugin sampleplugin.Plugin) *node {
	second := *n
	second.Node = new(*n.Node)
	second.Endpoint, second.Server = n.Endpoint+"2", nil
	second.Serve(plugin)
	return &second
}

func (n *node) counts() fakekubelet.Counts { return n.Kubelet.Counts(n.name) }

func (n *node) awaitKubelet(what string, met func(fakekubelet.Plugin) bool) {
	n.Helper()
	testutil.Eventually(n, "the kubelet "+what, func() bool {
		plugin, registered := n.Kubelet.Plugin(n.name)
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
	n.expectCountsToStay(fakekubelet.Counts{Registrations: 1})
}

func (n *node) expectCountsToStay(want fakekubelet.Counts) {
	n.Helper()
	time.Sleep(quietPeriod)
	if got := n.counts(); got != want {
		n.Errorf("the kubelet counted %+v, want %+v", got, want)
	}
}

func (n *node) expectEmptyRegistry() {
	n.Helper()
	if files := n.Files(); len(files) > 0 {
		n.Errorf("the registry still holds %q", files)
	}
}

func (n *node) dial() *grpc.ClientConn {
	conn, err := socket.Client(n.Socket)
	testutil.Check(n, err)
	n.Cleanup(func() { _ = conn.Close() })
	return conn
}

// sidecar is a Registrar with its own view of the plugin.
type sidecar struct {
	*registration.Registrar
	*faults
	overlay overlay.Overlay
	node    *node
	stop    func()
	// failures counts the log's lines that say what could not be done.
	failures atomic.Int32
}

func (n *node) start(changes ...func(*registration.Config)) *sidecar {
	return n.startAt(n.Endpoint, func(*overlay.Overlay) {}, changes...)
}

// startAt starts a sidecar whose driver listens at address, with the settings that only the program has.
func (n *node) startAt(address string, asProgram func(*overlay.Overlay), changes ...func(*registration.Config)) *sidecar {
	config := registration.Config{Endpoint: n.Endpoint, RegistryDir: n.Registry}
	for _, change := range changes {
		change(&config)
	}
	driver, err := monitor.New(monitor.Config{Type: config.Type, Address: address, System: &n.system})
	testutil.Check(n, err)
	config.Driver = driver
	registrar, err := registration.New(config)
	testutil.Check(n, err)

	s := &sidecar{Registrar: registrar, faults: new(faults), node: n}
	asProgram(&s.overlay)
	sys := regsocket.Native()
	sys.System, sys.Links = n.system, n.seamless
	registrar.UseSystem(s.wrap(sys))
	stopMonitor := testutil.Go(n, func(ctx context.Context) { driver.Run(klog.NewContext(ctx, klog.Logger{})) })
	log := funcr.New(func(_, line string) {
		if strings.Contains(line, `"msg"="Cannot `) {
			s.failures.Add(1)
		}
	}, funcr.Options{})
	stopRegistrar := testutil.Go(n, func(ctx context.Context) {
		if err := registrar.Run(klog.NewContext(overlay.NewContext(ctx, &s.overlay), log)); err != nil && !s.killed.Load() {
			n.Errorf("Run: %v", err)
		}
	})
	s.stop = func() {
		s.clear()
		stopRegistrar()
		stopMonitor()
	}
	n.Cleanup(func() {
		if n.Failed() {
			n.Logf("sidecar: %+v\nevents: %+v", s.Status(), s.Events())
		}
		s.stop()
	})
	return s
}

// withTypo advertises an endpoint that does not exist.
func withTypo(c *registration.Config) { c.Endpoint += "x" }

// startSettled also waits until the sidecar knows the node information that the kubelet has.
func (n *node) startSettled(changes ...func(*registration.Config)) *sidecar {
	s := n.start(changes...)
	s.await("is registered", testnode.Settled)
	return s
}

// kill ends the sidecar as SIGKILL would: its sockets die, and its files stay.
func (s *sidecar) kill() {
	s.killed.Store(true)
	s.stop()
}

func (s *sidecar) await(what string, met testnode.Condition) (status api.Status) {
	s.node.Helper()
	testutil.Eventually(s.node, "the sidecar "+what, func() bool {
		status = s.Status()
		return met(status)
	})
	return status
}

func (s *sidecar) awaitReady(state api.State) api.Status {
	s.node.Helper()
	return s.await("is ready in "+string(state), func(status api.Status) bool {
		return status.State == state && status.Ready && len(status.Problems) == 0
	})
}

// awaitOnly waits for one problem with no symptom beside it.
func (s *sidecar) awaitOnly(code api.ProblemCode) api.Status {
	s.node.Helper()
	return s.await("reports only "+string(code), func(status api.Status) bool {
		return slices.Equal(registration.CodesOf(status), []api.ProblemCode{code})
	})
}
