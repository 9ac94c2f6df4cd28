package monitor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestMain(m *testing.M) { testutil.Main(m) }

const driverName = "disk.example.com"

// pod is a Monitor and the path that it watches.
type pod struct {
	*testing.T
	*Monitor
	path string
}

func withEachSystem(t *testing.T, test func(*pod)) {
	t.Parallel()
	for name, system := range map[string]socket.System{"native": socket.Native(), "windows": testutil.WindowsLike()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newPod(t, api.CSIPlugin, system))
		})
	}
}

func newPod(t *testing.T, pluginType api.Type, system socket.System) *pod {
	path := filepath.Join(testutil.Dir(t), "plugin.sock")
	monitor, err := New(Config{Type: pluginType, Address: "unix://" + path, ProbeTimeout: time.Minute, System: &system})
	testutil.Check(t, err)
	testutil.Go(t, monitor.Run)
	return &pod{t, monitor, path}
}

func newDriver() sampleplugin.Plugin {
	return sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, VendorVersion: "1.2", NodeID: "n1"})
}

func (p *pod) serve(served sampleplugin.Plugin) *sampleplugin.Server {
	server, err := sampleplugin.Serve(p.path, served)
	testutil.Check(p, err)
	p.Cleanup(server.Stop)
	return server
}

func (p *pod) await(what string, met func(api.DriverState) bool) (state api.DriverState) {
	p.Helper()
	testutil.Eventually(p, "the plugin "+what, func() bool {
		state, _ = p.State()
		return met(state)
	})
	return state
}

func (p *pod) awaitReady() api.DriverState {
	p.Helper()
	return p.await("is ready", func(s api.DriverState) bool { return s.Ready && s.Problem == nil })
}

func (p *pod) awaitProblem(code api.ProblemCode) api.DriverState {
	p.Helper()
	return p.await("has "+string(code), func(s api.DriverState) bool { return !s.Ready && s.Problem != nil && s.Problem.Code == code })
}

// expectProbe probes twice, since the first may join a probe that began before the test's latest step.
func (p *pod) expectProbe(passes bool) {
	p.Helper()
	_ = p.Probe(p.Context())
	if err := p.Probe(p.Context()); (err == nil) != passes {
		p.Fatalf("Probe returned %v", err)
	}
}

func TestSaysWhyItIsWaiting(t *testing.T) {
	withEachSystem(t, func(p *pod) {
		p.awaitProblem(api.DriverSocketMissing)
		testutil.DeadSocket(p, p.path)
		p.awaitProblem(api.DriverSocketRefused)
		p.serve(newDriver())
		if state := p.awaitReady(); state.Name != driverName || state.VendorVersion != "1.2" || state.Address != p.path {
			p.Errorf("the state is %+v", state)
		}
	})
}

func TestSocketThatWeMayNotOpen(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" || os.Geteuid() == 0 {
		t.Skip("a file mode stops neither root nor Windows; test/e2e provokes this in a pod")
	}
	p := newPod(t, api.CSIPlugin, socket.Native())
	p.serve(newDriver())
	testutil.Check(t, os.Chmod(p.path, 0))
	p.expectProbe(false)
	p.awaitProblem(api.DriverSocketDenied)
}

func TestProbeFailsWheneverANewConnectionWould(t *testing.T) {
	for code, breakSocket := range map[api.ProblemCode]func(*pod){
		api.DriverSocketMissing: func(p *pod) { testutil.Check(p, os.Remove(p.path)) },
		api.DriverSocketRefused: func(p *pod) { testutil.DeadSocket(p, p.path) },
	} {
		t.Run(string(code), func(t *testing.T) {
			withEachSystem(t, func(p *pod) {
				p.serve(newDriver())
				p.awaitReady()
				breakSocket(p) // the driver goes on serving the connection that we have
				p.expectProbe(false)
				p.awaitProblem(code)
			})
		})
	}
}

func TestEveryProbeReachesTheDriver(t *testing.T) {
	withEachSystem(t, func(p *pod) {
		driver := newDriver()
		p.serve(driver)
		p.awaitReady()
		p.expectProbe(true)
		before := driver.Calls("Probe")
		for range 10 {
			testutil.Check(p, p.Probe(p.Context()))
		}
		if got := driver.Calls("Probe") - before; got != 10 {
			p.Errorf("10 probes made %d calls", got)
		}
	})
}

func TestRestartIsANewInstance(t *testing.T) {
	withEachSystem(t, func(p *pod) {
		first := p.serve(newDriver())
		before := p.awaitReady()
		first.Kill()
		if away := p.awaitProblem(api.DriverSocketRefused); away.Reachable || away.Name != driverName {
			p.Errorf("while the driver is away the state is %+v", away)
		}
		p.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: "other.example.com"}))
		if after := p.awaitReady(); after.Instance <= before.Instance || after.Name != "other.example.com" {
			p.Errorf("the state went from %+v to %+v", before, after)
		}
	})
}

func TestSuccessorFreesACallThatHangs(t *testing.T) {
	withEachSystem(t, func(p *pod) {
		hung := sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, ProbeDelay: time.Hour})
		p.serve(hung)
		testutil.Eventually(p, "a probe hangs", func() bool { return hung.Calls("Probe") > 0 })
		p.serve(newDriver())
		p.awaitReady()
	})
}

// The kubelet dials the path for each call, so it reaches the second driver while the first still runs.
func TestSecondDriverOnThePathIsTheOneThatCounts(t *testing.T) {
	withEachSystem(t, func(p *pod) {
		p.serve(newDriver())
		p.awaitReady()
		p.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, NotReady: true}))
		p.expectProbe(false)
		p.awaitProblem(api.DriverNotReady)
	})
}

func TestDeniedSocketOnWindowsNamesTheUser(t *testing.T) {
	found := newSocketConnector("csi.sock", true, testutil.WindowsLike()).explain(socket.Finding{Kind: socket.Unreachable, Err: os.ErrPermission})
	if all := found.Message + found.Fix; !strings.Contains(all, "runAsUserName") || strings.Contains(all, "uid") || strings.Contains(all, "SELinux") {
		t.Errorf("got %#v", found)
	}
}

func TestProbeOfEachType(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		pluginType api.Type
		served     sampleplugin.Plugin
		ready      bool
	}{
		"CSI, Probe unimplemented": {api.CSIPlugin, sampleplugin.NewCSIDriver(sampleplugin.Behavior{ProbeUnimplemented: true}), true},
		"CSI, not ready":           {api.CSIPlugin, sampleplugin.NewCSIDriver(sampleplugin.Behavior{NotReady: true}), false},
		"CSI, Probe fails":         {api.CSIPlugin, sampleplugin.NewCSIDriver(sampleplugin.Behavior{ProbeError: errors.New("no backend")}), false},
		"device, no health":        {api.DevicePlugin, sampleplugin.NewDevicePlugin(sampleplugin.Behavior{}), true},
		"device, serving":          {api.DevicePlugin, sampleplugin.NewDevicePlugin(sampleplugin.Behavior{HealthService: true}), true},
		"device, not serving":      {api.DevicePlugin, sampleplugin.NewDevicePlugin(sampleplugin.Behavior{HealthService: true, NotReady: true}), false},
		"DRA, no health":           {api.DRAPlugin, sampleplugin.NewDRADriver(sampleplugin.Behavior{}), true},
		"DRA, not serving":         {api.DRAPlugin, sampleplugin.NewDRADriver(sampleplugin.Behavior{HealthService: true, NotReady: true}), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPod(t, test.pluginType, socket.Native())
			p.serve(test.served)
			p.await("is reachable", func(s api.DriverState) bool { return s.Reachable })
			p.expectProbe(test.ready)
			if !test.ready {
				p.awaitProblem(api.DriverNotReady)
			}
		})
	}
}

func TestHugeAnswersAreNotKept(t *testing.T) {
	t.Parallel()
	const bound = 8 << 10
	for _, size := range []int{30 << 10, 3 << 20} { // under and over the limit of a message
		huge := strings.Repeat("x", size)
		for _, behavior := range []sampleplugin.Behavior{
			{Name: huge, VendorVersion: huge, NotReady: true},
			{InfoError: errors.New(huge)},
			{Name: driverName, ProbeError: errors.New(huge)},
		} {
			p := newPod(t, api.CSIPlugin, socket.Native())
			p.serve(sampleplugin.NewCSIDriver(behavior))
			state := p.await("has answered", func(s api.DriverState) bool {
				return s.Problem != nil && s.Problem.Code != api.DriverSocketMissing
			})
			if kept := len(state.Name) + len(state.VendorVersion) + len(state.Problem.Message); kept > bound {
				t.Errorf("%d bytes of an answer of %d are kept", kept, size)
			}
		}
	}
}

type namedDriver struct {
	csi.UnimplementedIdentityServer
}

func (namedDriver) GetPluginInfo(context.Context, *csi.GetPluginInfoRequest) (*csi.GetPluginInfoResponse, error) {
	return &csi.GetPluginInfoResponse{Name: driverName}, nil
}

func TestTCPTarget(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(t, err)
	server := grpc.NewServer()
	csi.RegisterIdentityServer(server, namedDriver{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	monitor, err := New(Config{Address: listener.Addr().String()})
	testutil.Check(t, err)
	testutil.Go(t, monitor.Run)
	p := &pod{T: t, Monitor: monitor}
	p.awaitReady()
	server.Stop()
	p.awaitProblem(api.DriverSocketRefused)
}

func TestConfigThatCanNeverWork(t *testing.T) {
	for field, config := range map[string]Config{
		"Address": {},
		"Type":    {Address: "/csi/csi.sock", Type: "GPUPlugin"},
		"timeout": {Address: "/csi/csi.sock", ProbeTimeout: -time.Second},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("New(%+v) = %v, want an error about the %s", config, err, field)
		}
	}
}

// closingListener closes a connection as soon as its client has sent a call.
type closingListener struct {
	net.Listener
	calls *atomic.Int64
}

func (l closingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return closingConn{conn, l.calls}, err
}

type closingConn struct {
	net.Conn
	calls *atomic.Int64
}

func (c closingConn) Read(into []byte) (int, error) {
	n, err := c.Conn.Read(into)
	if bytes.Contains(into[:n], emptyRequestFrame) {
		c.calls.Add(1)
		return 0, io.EOF
	}
	return n, err
}

// emptyRequestFrame starts the HTTP/2 DATA frame that carries an empty gRPC message and ends its stream.
var emptyRequestFrame = []byte{0, 0, 5, 0, 1}

func TestPluginThatClosesConnectionsCausesNoBusyLoop(t *testing.T) {
	t.Parallel()
	p := newPod(t, api.CSIPlugin, socket.Native())
	listener, err := socket.Listen(p.path)
	testutil.Check(t, err)
	var calls atomic.Int64
	server := grpc.NewServer()
	csi.RegisterIdentityServer(server, namedDriver{})
	go func() { _ = server.Serve(closingListener{listener, &calls}) }()
	defer server.Stop()

	// A slow machine only lowers the rate.
	began := time.Now()
	time.Sleep(2 * time.Second)
	testutil.Eventually(t, "it has called", func() bool { return calls.Load() > 0 })
	if rate := float64(calls.Load()) / time.Since(began).Seconds(); rate > 25 {
		t.Errorf("%.0f calls a second", rate)
	}
}
