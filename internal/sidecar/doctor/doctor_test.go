package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

func TestMain(m *testing.M) { testutil.Main(m) }

// fixture is a Doctor with the node that it checks.
type fixture struct {
	*testing.T
	*testnode.Node
	doctor *Doctor
	report func(source string, problems ...api.Problem)
}

func (f *fixture) start(reached testnode.Condition) {
	f.Helper()
	running := f.Start()
	f.doctor = &Doctor{Registrar: running.Registrar, Driver: running.Monitor, Reword: problem.WithFlags, Timeout: time.Minute}
	f.report = running.Overlay.Report
	testnode.Await(f, running.Registrar, reached)
}

func (f *fixture) setBehavior(change func(*sampleplugin.Behavior)) { f.Driver.Set(change) }

func (f *fixture) stopKubelet() {
	f.Kubelet.Stop()
	f.doctor.Timeout = time.Millisecond
}

// failures lists the failed checks, each with its problems.
func failures(t *testing.T, report api.DoctorReport) string {
	var words []string
	for _, check := range report.Checks {
		if check.Result == api.CheckFail {
			words = append(words, check.Name+":")
		}
		for _, found := range check.Problems {
			words = append(words, string(found.Code))
			if found.Since.IsZero() || found.Message == "" || found.Fix == "" {
				t.Errorf("incomplete problem: %+v", found)
			}
		}
	}
	if report.OK != (len(words) == 0) {
		t.Errorf("OK is %t beside %q", report.OK, words)
	}
	return strings.Join(words, " ")
}

func TestEachFaultFailsItsOwnCheck(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		setUp func(*fixture)
		want  string
	}{
		"none": {func(f *fixture) { f.start(testnode.Settled) }, ""},
		"no driver": {func(f *fixture) {
			f.Server.Stop()
			f.start(testnode.Has(api.DriverSocketMissing))
		}, "driver: DriverSocketMissing registration:"},
		"a driver that died": {func(f *fixture) {
			f.start(testnode.Settled)
			f.Server.Kill()
		}, "driver: DriverSocketRefused"},
		"a driver that is no longer ready": {func(f *fixture) {
			f.start(testnode.Settled)
			f.setBehavior(func(b *sampleplugin.Behavior) { b.NotReady = true })
		}, "driver: DriverNotReady"},
		"a driver that has not named itself yet": {func(f *fixture) {
			f.setBehavior(func(b *sampleplugin.Behavior) { b.InfoDelay, b.NotReady = time.Hour, true })
			f.start(func(s api.Status) bool { return s.Driver.Address != "" })
		}, "driver: DriverNotReady registration:"},
		"an invalid name": {func(f *fixture) {
			f.setBehavior(func(b *sampleplugin.Behavior) { b.Name = "no name" })
			f.start(testnode.Has(api.DriverNameInvalid))
		}, "driver: DriverNameInvalid registration:"},
		"NodeGetInfo fails": {func(f *fixture) {
			f.setBehavior(func(b *sampleplugin.Behavior) { b.NodeInfoError = errors.New("no metadata") })
			f.start(testnode.Has(api.NodeInfoFailed))
		}, "driver: NodeInfoFailed registration:"},
		"a file in the way": {func(f *fixture) {
			testutil.Check(f, os.Mkdir(f.Socket, 0o700))
			f.start(testnode.Has(api.SocketPathOccupied))
		}, "registry: SocketPathOccupied registration:"},
		"a path with room for the test socket alone": {func(f *fixture) {
			f.Registry = filepath.Join(f.Registry, strings.Repeat("d", socket.MaxPath-len(new(Doctor).testSocketPath(f.Registry))-1))
			testutil.Check(f, os.Mkdir(f.Registry, 0o700))
			testutil.Check(f, f.Kubelet.Restart())
			f.start(testnode.Has(api.SocketPathTooLong))
		}, "registry: SocketPathTooLong registration:"},
		"no registry": {func(f *fixture) {
			f.Registry = filepath.Join(f.Dir, "missing", "reg")
			f.start(func(s api.Status) bool { return len(s.Problems) > 0 })
		}, "registry: WrongRegistryDir registration:"},
		"no registry, and no driver to show it": {func(f *fixture) {
			f.Server.Stop()
			f.Registry = filepath.Join(f.Dir, "missing")
			f.start(testnode.Has(api.DriverSocketMissing))
		}, "driver: DriverSocketMissing registry: WrongRegistryDir registration:"},
		"a long path, and no driver to show it": {func(f *fixture) {
			f.Server.Stop()
			f.Registry = filepath.Join(f.Dir, strings.Repeat("d", 100))
			testutil.Check(f, os.Mkdir(f.Registry, 0o700))
			f.start(testnode.Has(api.DriverSocketMissing))
		}, "driver: DriverSocketMissing registry: SocketPathTooLong registration:"},
		"no kubelet": {func(f *fixture) {
			f.Kubelet.Stop()
			f.start(testnode.In(api.WaitingForKubelet))
			f.stopKubelet()
		}, "registry: KubeletSilent registration:"},
		"a kubelet that stopped": {func(f *fixture) {
			f.start(testnode.Settled)
			f.stopKubelet()
		}, "registry: KubeletSilent"},
		"a label in the way": {func(f *fixture) {
			f.Collide()
			f.start(testnode.In(api.Rejected))
		}, "registration: TopologyCollision"},
		"a second installation": {func(f *fixture) {
			f.start(testnode.Settled)
			// The kubelet accepts a higher version. A twin that it rejects withdraws its socket, and reports the fault itself.
			twin, err := registration.New(registration.Config{
				Name: testnode.DriverName, Endpoint: f.Endpoint, RegistryDir: f.Registry, SocketName: "twin.sock", SupportedVersions: []string{"1.1.0"},
			})
			testutil.Check(f, err)
			testutil.Go(f, func(ctx context.Context) { _ = twin.Run(klog.NewContext(ctx, klog.Logger{})) })
			testnode.Await(f, twin, func(s api.Status) bool { return s.Attempts > 0 })
		}, "plugins: DuplicateDriver"},
		"another name on the same endpoint": {func(f *fixture) {
			f.start(testnode.Settled)
			other, err := registration.New(registration.Config{Name: "other.example.com", Endpoint: f.Endpoint, RegistryDir: f.Registry})
			testutil.Check(f, err)
			testutil.Go(f, func(ctx context.Context) { _ = other.Run(klog.NewContext(ctx, klog.Logger{})) })
			testnode.Await(f, other, func(s api.Status) bool { return s.Attempts > 0 })
		}, "plugins: EndpointShared"},
		"a taken port": {func(f *fixture) {
			f.start(testnode.Settled)
			f.report("http", problem.New(api.PortInUse, "taken"))
			testnode.Await(f, f.doctor.Registrar, testnode.Has(api.PortInUse))
		}, "port: PortInUse"},
		"no API, which the watch has found too": {func(f *fixture) {
			f.start(testnode.Settled)
			f.doctor.Cluster = kube.InCluster("") // without a node's name it dials nothing
			f.report("cluster", problem.New(api.APIUnavailable, "no API"))
			testnode.Await(f, f.doctor.Registrar, testnode.Has(api.APIUnavailable))
		}, "cluster: APIUnavailable"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := &fixture{T: t, Node: testnode.New(t)}
			test.setUp(f)
			report := f.doctor.Run(t.Context())
			if got := failures(t, report); got != test.want {
				t.Errorf("the failures are %q, want %q\n%+v", got, test.want, report)
			}
			if said := f.doctor.Registrar.Status().Kubelet.LastError; report.KubeletError != said {
				t.Errorf("the report quotes %q, but the kubelet said %q", report.KubeletError, said)
			}
		})
	}
}

func TestManyRunsNeverTouchTheRegistration(t *testing.T) {
	t.Parallel()
	f := &fixture{T: t, Node: testnode.New(t)}
	f.start(testnode.Settled)
	before := f.doctor.Registrar.Status()
	var operators sync.WaitGroup
	for range 3 {
		operators.Go(func() {
			for range 15 {
				report := f.doctor.Run(t.Context())
				if want := fmt.Sprintf("a kubelet watches %s as %[1]s", f.Registry); !report.OK || report.Checks[1].Detail != want {
					t.Errorf("want a pass with %q, got %+v", want, report)
				}
			}
		})
	}
	operators.Wait()

	after, counts := f.doctor.Registrar.Status(), f.Kubelet.Counts(testnode.DriverName)
	if counts != (fakekubelet.Counts{Registrations: 1}) || after.Since != before.Since || after.Kubelet != before.Kubelet {
		t.Errorf("the kubelet counted %+v, and the status went from\n%+v to\n%+v", counts, before, after)
	}
	if left, _ := filepath.Glob(filepath.Join(f.Registry, testSocketPrefix+"*")); len(left) > 0 {
		t.Errorf("test sockets are left: %q", left)
	}
}

func TestWarningsDoNotFailTheReport(t *testing.T) {
	t.Parallel()
	f := &fixture{T: t, Node: testnode.New(t)}
	f.Endpoint = filepath.Join(f.Dir, "plugins_registry", "csi.sock")
	testutil.Check(t, os.Mkdir(filepath.Dir(f.Endpoint), 0o700))
	server, err := sampleplugin.Serve(f.Endpoint, f.Driver)
	testutil.Check(t, err)
	t.Cleanup(server.Stop)
	f.start(testnode.Settled)
	f.report("http", problem.New(api.PortOnLoopback, "127.0.0.1"))
	testnode.Await(t, f.doctor.Registrar, testnode.Has(api.PortOnLoopback))

	report := f.doctor.Run(t.Context())
	for area, code := range map[api.Area]api.ProblemCode{api.AreaPort: api.PortOnLoopback, api.AreaEndpoint: api.EndpointInRegistry} {
		if check := checkOf(report, area); !report.OK || check.Result != api.CheckWarn || len(check.Problems) != 1 || check.Problems[0].Code != code {
			t.Errorf("want OK with one warning %s, got %+v", code, report)
		}
	}
}

func checkOf(report api.DoctorReport, area api.Area) api.Check {
	return report.Checks[slices.IndexFunc(report.Checks, func(c api.Check) bool { return c.Name == string(area) })]
}

func TestEveryProblemIsShownOnceInTheCheckOfItsArea(t *testing.T) {
	t.Parallel()
	f := &fixture{T: t, Node: testnode.New(t)}
	f.start(testnode.Settled)
	for _, code := range problem.Codes() {
		if code == api.KubeletSilent || code == api.WrongRegistryDir {
			continue // the test socket disproves these
		}
		f.report("test", problem.New(code, "a test"))
		testnode.Await(t, f.doctor.Registrar, testnode.Has(code))
		entry, report := problem.Lookup(code), f.doctor.Run(t.Context())
		for _, check := range report.Checks {
			if shown := problem.Find(check.Problems, code); (shown != nil) != (check.Name == string(entry.Area)) {
				t.Errorf("%s is in the area %s, and the check %s has %+v", code, entry.Area, check.Name, check.Problems)
			} else if shown != nil && strings.Contains(shown.Fix, "Config.") {
				t.Errorf("%s does not have the sidecar's fix: %+v", code, *shown)
			}
		}
		if report.OK != entry.Warning {
			t.Errorf("with %s, OK is %t", code, report.OK)
		}
	}
}

func TestTaintCheck(t *testing.T) {
	for state, want := range map[api.TaintState]api.CheckResult{api.TaintAbsent: api.CheckPass, api.TaintPresent: api.CheckWarn, api.TaintUnknown: api.CheckWarn} {
		r := run{status: api.Status{StartupTaints: []api.TaintStatus{{Key: "a", State: state}, {Key: "b", State: api.TaintAbsent}}}}
		if got := r.checkTaints(); got.Result != want || got.Detail != "a: "+string(state)+", b: Absent" {
			t.Errorf("%s: got %+v, want %s", state, got, want)
		}
	}
}

func TestNoFalseAlarmDuringReregister(t *testing.T) {
	t.Parallel()
	f := &fixture{T: t, Node: testnode.New(t)}
	f.start(testnode.Settled)
	for range 30 {
		var reregister sync.WaitGroup
		reregister.Go(func() {
			if err := f.doctor.Registrar.Reregister(t.Context()); err != nil {
				t.Error(err)
			}
		})
		if report := f.doctor.Run(t.Context()); !report.OK {
			t.Errorf("got %+v", report)
		}
		reregister.Wait()
	}
}

func TestCanceledRunRemovesItsSocket(t *testing.T) {
	t.Parallel()
	f := &fixture{T: t, Node: testnode.New(t)}
	f.start(testnode.Settled)
	f.Kubelet.Stop()
	cancel := testutil.Go(t, func(ctx context.Context) { f.doctor.Run(ctx) })
	testutil.Eventually(t, "the test socket exists", func() bool { return len(socket.ListWithID(f.Registry, testSocketPrefix, "")) == 1 })
	cancel()
	if left := socket.ListWithID(f.Registry, testSocketPrefix, ""); len(left) > 0 {
		t.Errorf("test sockets are left: %q", left)
	}
}

func TestOneTestSocketNameWhereTheKubeletMissesRemovals(t *testing.T) {
	t.Parallel()
	f := &fixture{T: t, Node: testnode.New(t)}
	f.Collide()
	f.start(testnode.In(api.Rejected))
	f.doctor.Windows = true
	if first, second := f.doctor.testSocketPath(f.Registry), f.doctor.testSocketPath(f.Registry); first != second {
		t.Errorf("the names differ: %s and %s", first, second)
	}
	if check := checkOf(f.doctor.Run(t.Context()), api.AreaRegistry); check.Result != api.CheckPass {
		t.Errorf("the first test gives %+v", check)
	}

	f.Kubelet.SetLabel("zone", "b")
	testnode.Await(t, f.doctor.Registrar, testnode.Settled)
	if report := f.doctor.Run(t.Context()); !report.OK || checkOf(report, api.AreaRegistry).Result != api.CheckSkip {
		t.Errorf("beside a registered plugin the test is not skipped: %+v", report)
	}
}

func TestOnWindowsAnUnansweredTestSaysWhatItFound(t *testing.T) {
	t.Parallel()
	f := &fixture{T: t, Node: testnode.New(t)}
	f.Kubelet.Stop()
	f.start(testnode.In(api.WaitingForKubelet))
	f.doctor.Windows, f.doctor.Timeout = true, time.Millisecond
	check := checkOf(f.doctor.Run(t.Context()), api.AreaRegistry)
	if len(check.Problems) != 1 || !strings.Contains(check.Problems[0].Message, "no kubelet answers a test socket") || strings.Contains(check.Problems[0].Fix, "doctor") {
		t.Errorf("the check gives %#v", check)
	}
}

func TestRemoveStaleRemovesOnlyDeadTestSockets(t *testing.T) {
	t.Parallel()
	dir := testutil.Dir(t)
	justKilled, live, foreign := new(Doctor).testSocketPath(dir), new(Doctor).testSocketPath(dir), filepath.Join(dir, "dr-iver.sock")
	testutil.DeadSocket(t, justKilled)
	testutil.DeadSocket(t, foreign)
	listener, err := socket.Listen(live)
	testutil.Check(t, err)
	defer listener.Close()
	RemoveStaleTestSockets(dir)
	for path, want := range map[string]bool{justKilled: false, live: true, foreign: true} {
		if _, err := os.Lstat(path); (err == nil) != want {
			t.Errorf("%s is kept: %t, want %t", path, err == nil, want)
		}
	}
}

func TestRemoveStaleWaitsForATestThatIsStarting(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot set the time of a socket")
	}
	path := new(Doctor).testSocketPath(testutil.Dir(t))
	testutil.DeadSocket(t, path)
	synctest.Test(t, func(t *testing.T) {
		testutil.Check(t, os.Chtimes(path, time.Time{}, time.Now()))
		var removal sync.WaitGroup
		defer removal.Wait()
		removal.Go(func() { RemoveStaleTestSockets(filepath.Dir(path)) })
		time.Sleep(listenDelay - time.Millisecond)
		if _, err := os.Lstat(path); err != nil {
			t.Error(err)
		}
	})
}
