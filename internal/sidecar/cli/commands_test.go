package cli

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"

	"github.com/registrar/registrar/internal/shared/httpserver"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/control"
	"github.com/registrar/registrar/internal/sidecar/doctor"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// container has a sidecar, and runs commands beside it.
type container struct {
	*testing.T
	testnode.Running
	location control.SocketLocation
	socket   string
	// routes has the paths that were asked for.
	routes *sync.Map
}

func newContainer(t *testing.T, node *testnode.Node, reached testnode.Condition) container {
	c := container{T: t, Running: node.Start(), location: control.SocketLocation{Dirs: []string{node.Dir}, Prefix: "registrar-1-"}}
	listener, err := c.location.Listen()
	testutil.Check(t, err)
	c.socket = listener.Addr().String()
	handler := control.Handler(&doctor.Doctor{Registrar: c.Registrar, Driver: c.Monitor, Reword: problem.WithFlags, Timeout: time.Hour}, nil)
	c.routes = new(sync.Map)
	noting := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.routes.Store(r.URL.Path, true)
		handler.ServeHTTP(w, r)
	})
	testutil.Go(t, func(ctx context.Context) { _ = httpserver.Serve(ctx, listener, noting, control.AnswerTimeout) })
	testnode.Await(t, c.Registrar, reached)
	return c
}

func (c container) exec(line string) outcome {
	return run(c.Context(), append(strings.Fields(line), "--admin-socket="+c.socket)...)
}

func TestCommandsBesideAHealthySidecar(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	c := newContainer(t, node, testnode.Settled)
	endpoint, socket := regexp.QuoteMeta(node.Endpoint), regexp.QuoteMeta(node.Socket)

	c.exec("status").expect(t, 0, `\APlugin    disk.example.com \(CSIPlugin\) 1.2
State     Registered for \w+, ready
Ready     yes, since [\d: -]+ \S+ \(\w+\)
Driver    `+endpoint+`, node ID n1, up to 16 volumes, zone=b
Endpoint  `+endpoint+`
Socket    `+socket+`
Kubelet   last called \w+ ago; results: 1
`, `^\d\d:\d\d:\d\d  StateChanged    \w+ -> Registered$`)
	c.exec("status -o json").expect(t, 0, `^  "items": \[`, `"state": "Registered"`, `^  "events": \[`)
	c.exec("check live").expect(t, 0, `\Aok\n\z`)
	c.exec("check ready").expect(t, 0, `\Aok\n\z`)
	run(t.Context(), "check", "--admin-socket", c.socket, "ready").expect(t, 0, `\Aok\n\z`)
	c.exec("plugins").expect(t, 0, `^STATE  SOCKET +TYPE       NAME              ENDPOINT$`, `^live   `+socket+`  CSIPlugin  disk.example.com  `+endpoint+`$`)
	c.exec("plugins --output=json").expect(t, 0, `"state": "live"`, `"problems": \[\]`)
	c.exec("doctor").expect(t, 0, `^pass  registry      a kubelet watches `, `^skip  cluster `, `^pass  registration  `)
	c.exec("doctor -o=json").expect(t, 0, `"ok": true`)

	c.exec("reregister").expect(t, 0, `\AThe kubelet accepted disk.example.com.\n\z`)
	if counts := node.Kubelet.Counts(testnode.DriverName); counts.Registrations != 2 {
		t.Errorf("after reregister the kubelet counted %+v", counts)
	}
}

// A sidecar that is not asked for these routes takes itself for unprobed, and exits on a fault.
func TestExecProbesAskTheProbeRoutes(t *testing.T) {
	t.Parallel()
	c := newContainer(t, testnode.New(t), testnode.Settled)
	for _, probe := range [][2]string{{"status", ""}, {"check live", api.PathLivez}, {"check ready", api.PathReadyz}} {
		c.routes.Clear()
		c.exec(probe[0]).expect(t, 0)
		for _, route := range []string{api.PathLivez, api.PathReadyz} {
			if _, asked := c.routes.Load(route); asked != (route == probe[1]) {
				t.Errorf("%s has asked for %s: %t", probe[0], route, asked)
			}
		}
	}
}

func TestCommandsBesideARejectedSidecar(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	node.Collide()
	c := newContainer(t, node, testnode.In(api.Rejected))
	explanation := []string{
		`^TopologyCollision  first noticed \w+ ago\n  What: `, `^  Fix:  `, `undo the update`,
		`^Kubelet error: ` + regexp.QuoteMeta(c.Registrar.Status().Kubelet.LastError) + `$`,
	}
	c.exec("status").expect(t, 0, append(explanation, `, not ready$`)...)
	c.exec("doctor").expect(t, 1, append(explanation, `^fail  registration  TopologyCollision$`)...)
	c.exec("doctor -o json").expect(t, 1, `"ok": false`)
	c.exec("check live").expect(t, 0, `^ok$`)
	c.exec("check ready").expect(t, 1, `^not ready: the state is `, `^TopologyCollision: `, `^Fix: `)
	c.exec("reregister").expectError(t, 1, "the kubelet rejected the plugin: ")
}

func TestReregisterSaysWhenAKubeletThatBacksOffWillTry(t *testing.T) {
	t.Parallel()
	node := testnode.New(t, func(c *fakekubelet.Config) { c.Release = fakekubelet.From137 })
	node.Collide()
	c := newContainer(t, node, func(s api.Status) bool { return !s.Kubelet.NextAttempt.IsZero() })
	testutil.Eventually(t, "reregister has run between two of the kubelet's attempts", func() bool {
		return strings.HasPrefix(c.exec("reregister").stdout, "The kubelet will try again at about ")
	})
}

func TestCommandsBeforeThereIsADriver(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	node.Server.Stop()
	c := newContainer(t, node, testnode.Has(api.DriverSocketMissing))
	c.exec("status").expect(t, 0, `^Plugin    no name yet \(CSIPlugin\)$`, `, not reachable$`, `^Socket    none yet, in `, `^Kubelet   has not called$`)
	c.exec("plugins").expect(t, 0, `^There are no plugin sockets`)
	c.exec("reregister").expectError(t, 1, "the driver is not reachable")
}

func TestInterruptedDoctorLeavesNoSocket(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	c := newContainer(t, node, testnode.Settled)
	node.Kubelet.Stop() // so that the test socket waits
	hasTestSocket := func() bool {
		found, _ := filepath.Glob(filepath.Join(node.Registry, "dr-*"))
		return len(found) > 0
	}
	interrupt := testutil.Go(t, func(ctx context.Context) { run(ctx, "doctor", "--admin-socket="+c.socket) })
	testutil.Eventually(t, "the test socket exists", hasTestSocket)
	interrupt()
	testutil.Eventually(t, "the test socket is gone", func() bool { return !hasTestSocket() })
}

func TestCommandsFindTheSidecarWithNoFlag(t *testing.T) {
	t.Parallel()
	c := newContainer(t, testnode.New(t), testnode.Settled)
	var out screen
	if err := runCommand(t.Context(), "check", []string{"ready"}, newTerminal(&out), c.location); err != nil || out.String() != "ok\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
	neighbor := control.SocketLocation{Dirs: c.location.Dirs, Prefix: "registrar-2-"}
	if err := runCommand(t.Context(), "status", nil, newTerminal(&out), neighbor); !errors.Is(err, control.ErrNoSidecar) {
		t.Errorf("in another container status gives %v", err)
	}
}

func TestWithNoSidecarOnlyPluginsWorks(t *testing.T) {
	t.Parallel()
	dir := testutil.Dir(t)
	testutil.DeadSocket(t, filepath.Join(dir, "old.sock"))
	run(t.Context(), "plugins", "--dir", dir).expect(t, 0, `^dead   .*old.sock  -     -     -$`)
	run(t.Context(), "plugins", "--dir", filepath.Join(dir, "missing")).expectError(t, 1, "with --dir")
	for _, line := range []string{"status", "status --watch", "check live", "doctor", "reregister"} {
		run(t.Context(), append(strings.Fields(line), "--admin-socket="+filepath.Join(dir, "old.sock"))...).expectError(t, 1, "cannot reach the sidecar")
	}
}

func TestPluginsLooksForTheRegistryAutomatically(t *testing.T) {
	defer func(pod, node string) { podRegistry, nodeRegistry = pod, node }(podRegistry, nodeRegistry)
	podRegistry, nodeRegistry = filepath.Join(testutil.Dir(t), "pod"), filepath.Join(testutil.Dir(t), "node")
	for _, dir := range []string{nodeRegistry, podRegistry} {
		testutil.Check(t, os.Mkdir(dir, 0o700))
		testutil.DeadSocket(t, filepath.Join(dir, "old.sock"))
		var out screen
		if err := runCommand(t.Context(), "plugins", nil, newTerminal(&out), control.SocketLocation{}); err != nil || !strings.Contains(out.String(), dir) {
			t.Errorf("got %q, %v; want the socket in %s", out.String(), err, dir)
		}
	}
}

func TestWatchShowsEachEventOnceAndEndsQuietly(t *testing.T) {
	t.Parallel()
	c := newContainer(t, testnode.New(t), testnode.Settled)
	var out screen
	var status int
	stop := testutil.Go(t, func(ctx context.Context) {
		status = Run(ctx, ctx, []string{"registrar", "status", "--watch", "--admin-socket=" + c.socket}, &out, &out)
	})
	testutil.Eventually(t, "the status is shown", func() bool { return strings.Contains(out.String(), "-> Registered") })
	c.Overlay.Report("test", problem.New(api.PortInUse, "taken"))
	testutil.Eventually(t, "the event is shown", func() bool { return strings.Contains(out.String(), "PortInUse: taken") })
	stop()
	if shown := out.String(); status != 0 || strings.Count(shown, "Endpoint") != 1 || strings.Count(shown, "-> Registered") != 1 {
		t.Errorf("the exit status is %d after\n%s", status, shown)
	}
}

func TestNoControlCharacterOfADriversReachesTheTerminal(t *testing.T) {
	t.Parallel()
	const controlText = "x\x1b[2J\r\u009b\u202e\x7f\U000e0001"
	node := testnode.New(t)
	node.Driver.Set(func(b *sampleplugin.Behavior) {
		b.VendorVersion, b.NodeInfoError = controlText, errors.New(controlText)
	})
	c := newContainer(t, node, testnode.Has(api.NodeInfoFailed))
	for _, line := range []string{"status", "status -o json", "doctor", "doctor -o json", "check ready", "reregister"} {
		got := c.exec(line)
		shown := got.stdout + got.stderr
		if !strings.Contains(shown, `\u202e`) || strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("%s shows %q", line, shown)
		}
	}
	var decoded overview
	if err := json.Unmarshal([]byte(c.exec("status -o json").stdout), &decoded); err != nil || decoded.Items[0].Driver.VendorVersion != controlText {
		t.Errorf("a script does not get the driver's own text: %+v, %v", decoded, err)
	}
}
