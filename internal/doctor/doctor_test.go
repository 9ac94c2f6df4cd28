package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/kube"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

func TestMain(m *testing.M) { testutil.Main(m) }

// patient is a Doctor with the node that it examines.
type patient struct {
	*testing.T
	*testnode.Node
	doctor *Doctor
}

func (p *patient) start(reached testnode.Condition) {
	p.Helper()
	running := p.Start()
	p.doctor = &Doctor{Registrar: running.Registrar, Driver: running.Monitor, Patience: time.Minute}
	testnode.Await(p, running.Registrar, reached)
}

func (p *patient) behave(change func(*sampleplugin.Behavior)) { p.Driver.Set(change) }

func (p *patient) stopKubelet() {
	p.Kubelet.Stop()
	p.doctor.Patience = time.Millisecond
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
		provoke func(*patient)
		want    string
	}{
		"none": {func(p *patient) { p.start(testnode.Settled) }, ""},
		"no driver": {func(p *patient) {
			p.Server.Stop()
			p.start(testnode.Has(api.DriverSocketMissing))
		}, "driver: DriverSocketMissing registration:"},
		"a driver that died": {func(p *patient) {
			p.start(testnode.Settled)
			p.Server.Kill()
		}, "driver: DriverSocketRefused"},
		"a driver that is no longer ready": {func(p *patient) {
			p.start(testnode.Settled)
			p.behave(func(b *sampleplugin.Behavior) { b.NotReady = true })
		}, "driver: DriverNotReady"},
		"a driver that has not named itself yet": {func(p *patient) {
			p.behave(func(b *sampleplugin.Behavior) { b.InfoDelay, b.NotReady = time.Hour, true })
			p.start(func(s registration.Status) bool { return s.Driver.Address != "" })
		}, "driver: DriverNotReady registration:"},
		"an invalid name": {func(p *patient) {
			p.behave(func(b *sampleplugin.Behavior) { b.Name = "no name" })
			p.start(testnode.Has(api.DriverNameInvalid))
		}, "driver: DriverNameInvalid registration:"},
		"NodeGetInfo fails": {func(p *patient) {
			p.behave(func(b *sampleplugin.Behavior) { b.NodeInfoError = errors.New("no metadata") })
			p.start(testnode.Has(api.NodeInfoFailed))
		}, "driver: NodeInfoFailed registration:"},
		"a file in the way": {func(p *patient) {
			testutil.Check(p, os.Mkdir(p.Socket, 0o700))
			p.start(testnode.Has(api.SocketPathOccupied))
		}, "registry: SocketPathOccupied registration:"},
		"a path with room for the test socket alone": {func(p *patient) {
			p.Registry = filepath.Join(p.Registry, strings.Repeat("d", socket.MaxPath-len(knockPath(p.Registry))-1))
			testutil.Check(p, os.Mkdir(p.Registry, 0o700))
			testutil.Check(p, p.Kubelet.Restart())
			p.start(testnode.Has(api.SocketPathTooLong))
		}, "registry: SocketPathTooLong registration:"},
		"no registry": {func(p *patient) {
			p.Registry = filepath.Join(p.Dir, "missing", "reg")
			p.start(func(s registration.Status) bool { return len(s.Problems) > 0 })
		}, "registry: WrongRegistryDir registration:"},
		"no registry, and no driver to show it": {func(p *patient) {
			p.Server.Stop()
			p.Registry = filepath.Join(p.Dir, "missing")
			p.start(testnode.Has(api.DriverSocketMissing))
		}, "driver: DriverSocketMissing registry: WrongRegistryDir registration:"},
		"a long path, and no driver to show it": {func(p *patient) {
			p.Server.Stop()
			p.Registry = filepath.Join(p.Dir, strings.Repeat("d", 100))
			testutil.Check(p, os.Mkdir(p.Registry, 0o700))
			p.start(testnode.Has(api.DriverSocketMissing))
		}, "driver: DriverSocketMissing registry: SocketPathTooLong registration:"},
		"no kubelet": {func(p *patient) {
			p.Kubelet.Stop()
			p.start(testnode.In(registration.WaitingForKubelet))
			p.stopKubelet()
		}, "registry: KubeletSilent registration:"},
		"a kubelet that stopped": {func(p *patient) {
			p.start(testnode.Settled)
			p.stopKubelet()
		}, "registry: KubeletSilent"},
		"a label in the way": {func(p *patient) {
			p.Collide()
			p.start(testnode.In(registration.Rejected))
		}, "registration: TopologyCollision"},
		"a second installation": {func(p *patient) {
			p.start(testnode.Settled)
			twin, err := registration.New(registration.Config{Name: testnode.DriverName, Endpoint: p.Endpoint, RegistryDir: p.Registry, SocketName: "twin.sock"})
			testutil.Check(p, err)
			testutil.Go(p, func(ctx context.Context) { _ = twin.Run(klog.NewContext(ctx, klog.Logger{})) })
			testnode.Await(p, twin, func(s registration.Status) bool { return s.Attempts > 0 })
		}, "plugins: DuplicateDriver"},
		"a taken port": {func(p *patient) {
			p.start(testnode.Settled)
			p.doctor.Registrar.Report("http", problem.New(api.PortInUse, "taken"))
			testnode.Await(p, p.doctor.Registrar, testnode.Has(api.PortInUse))
		}, "port: PortInUse"},
		"no API, which the watch has found too": {func(p *patient) {
			p.start(testnode.Settled)
			p.doctor.Cluster = kube.InCluster("") // without a node's name it dials nothing
			p.doctor.Registrar.Report("cluster", problem.New(api.APIUnavailable, "no API"))
			testnode.Await(p, p.doctor.Registrar, testnode.Has(api.APIUnavailable))
		}, "cluster: APIUnavailable"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &patient{T: t, Node: testnode.New(t)}
			test.provoke(p)
			report := p.doctor.Examine(t.Context())
			if got := failures(t, report); got != test.want {
				t.Errorf("the failures are %q, want %q\n%+v", got, test.want, report)
			}
			if said := p.doctor.Registrar.Status().Kubelet.LastError; report.KubeletError != said {
				t.Errorf("the report quotes %q, but the kubelet said %q", report.KubeletError, said)
			}
		})
	}
}

func TestManyRunsNeverTouchTheRegistration(t *testing.T) {
	t.Parallel()
	p := &patient{T: t, Node: testnode.New(t)}
	p.start(testnode.Settled)
	before := p.doctor.Registrar.Status()
	var operators sync.WaitGroup
	for range 3 {
		operators.Go(func() {
			for range 15 {
				report := p.doctor.Examine(t.Context())
				if want := fmt.Sprintf("a kubelet watches %s as %[1]s", p.Registry); !report.OK || report.Checks[1].Detail != want {
					t.Errorf("want a pass with %q, got %+v", want, report)
				}
			}
		})
	}
	operators.Wait()

	after, counts := p.doctor.Registrar.Status(), p.Kubelet.Counts(testnode.DriverName)
	if counts != (fakekubelet.Counts{Registrations: 1}) || after.Since != before.Since || after.Kubelet != before.Kubelet {
		t.Errorf("the kubelet counted %+v, and the status went from\n%+v to\n%+v", counts, before, after)
	}
	if left, _ := filepath.Glob(filepath.Join(p.Registry, knockPrefix+"*")); len(left) > 0 {
		t.Errorf("test sockets are left: %q", left)
	}
}

func TestSweepSparesATestThatIsStarting(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot set the time of a socket")
	}
	dir := testutil.Dir(t)
	stale, fresh, foreign := knockPath(dir), knockPath(dir), filepath.Join(dir, "dr-iver.sock")
	for _, path := range []string{stale, fresh, foreign} {
		testutil.DeadSocket(t, path)
	}
	synctest.Test(t, func(t *testing.T) {
		for path, age := range map[string]time.Duration{stale: time.Second, fresh: 0, foreign: time.Hour} {
			testutil.Check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		}
		Sweep(dir)
	})
	for path, want := range map[string]bool{stale: false, fresh: true, foreign: true} {
		if _, err := os.Lstat(path); (err == nil) != want {
			t.Errorf("%s is kept: %t, want %t", path, err == nil, want)
		}
	}
}
