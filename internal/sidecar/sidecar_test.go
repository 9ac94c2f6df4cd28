package sidecar

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-logr/logr/funcr"
	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestMain(m *testing.M) { testutil.Main(m) }

const anyPort = "--http-endpoint=127.0.0.1:0"

// running is a sidecar that logs at --v=5.
type running struct {
	*Sidecar
	t       *testing.T
	stop    func()
	ended   chan error
	address atomic.Value

	logMu sync.Mutex
	log   strings.Builder
}

func start(t *testing.T, node *testnode.Node, args ...string) *running {
	return startWith(t, func(string) string { return "" }, node, args...)
}

func startInPod(t *testing.T, node *testnode.Node, args ...string) *running {
	return startWith(t, func(name string) string { return map[string]string{"KUBERNETES_SERVICE_HOST": "203.0.113.1"}[name] }, node, args...)
}

func startWith(t *testing.T, getenv func(string) string, node *testnode.Node, args ...string) *running {
	c, err := config.Parse(node.Args(args...), config.Environment{Paths: paths.For(runtime.GOOS), Getenv: getenv})
	testutil.Check(t, err)
	r := &running{t: t, ended: make(chan error, 1)}
	r.Sidecar, err = New(c)
	testutil.Check(t, err)
	r.hostsFile = "" // the test may itself run in a pod
	r.OnListen = func(address net.Addr) { r.address.Store(address.String()) }
	r.stop = testutil.Go(t, func(ctx context.Context) { r.ended <- r.Run(r.logTo(ctx)) })
	return r
}

func (r *running) logTo(ctx context.Context) context.Context {
	return klog.NewContext(ctx, funcr.New(func(_, line string) {
		r.logMu.Lock()
		defer r.logMu.Unlock()
		r.log.WriteString(line + "\n")
	}, funcr.Options{Verbosity: 5}))
}

func (r *running) logged() string {
	r.logMu.Lock()
	defer r.logMu.Unlock()
	return r.log.String()
}

// expect makes a request on a new connection, as the kubelet's probes do.
func (r *running) expect(method, route string, want int) {
	r.t.Helper()
	testutil.Eventually(r.t, "the port is open", func() bool { return r.address.Load() != nil })
	request, err := http.NewRequest(method, "http://"+r.address.Load().(string)+route, nil)
	testutil.Check(r.t, err)
	answer, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		r.t.Errorf("%s %s: %v", method, route, err)
		return
	}
	defer answer.Body.Close()
	if body, _ := io.ReadAll(answer.Body); answer.StatusCode != want {
		r.t.Errorf("%s %s answers %d %.200q, want %d", method, route, answer.StatusCode, body, want)
	}
}

var statusRoutes = []string{"/healthz", "/livez", "/readyz", "/readyz?verbose", "/metrics", "/", "/api/v1/registrations", "/api/v1/events", "/api/v1/openapi.yaml"}

func TestTheTCPPortIsReadOnly(t *testing.T) {
	t.Parallel()
	for flag, pprofStatus := range map[string]int{"--enable-pprof=false": http.StatusNotFound, "--enable-pprof": http.StatusOK} {
		r := start(t, testnode.New(t), anyPort, "--http-admin=all", flag)
		router := r.tcpHandler().(*chi.Mux)
		var walked int
		testutil.Check(t, chi.Walk(router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			if walked++; method != http.MethodGet && method != http.MethodHead {
				t.Errorf("with %s there is a route %s %s", flag, method, route)
			}
			r.expect(http.MethodPost, route, http.StatusMethodNotAllowed)
			return nil
		}))
		if walked == 0 {
			t.Errorf("with %s the walk found no route", flag)
		}
		r.expect(http.MethodGet, "/healthz", http.StatusOK)
		r.expect(http.MethodPost, "/healthz", http.StatusMethodNotAllowed)
		r.expect(http.MethodGet, "/api/v1/plugins", http.StatusNotFound)
		r.expect(http.MethodPost, "/api/v1/reregister", http.StatusNotFound)
		r.expect(http.MethodPost, "/api/v1/doctor", http.StatusNotFound)
		r.expect(http.MethodPut, "/debug/flags/v", http.StatusNotFound)
		for _, route := range []string{"/debug/pprof/", "/debug/pprof/goroutine", "/debug/pprof/cmdline"} {
			r.expect(http.MethodGet, route, pprofStatus)
		}
	}
}

func TestHTTPIsServedBeforeThereIsADriver(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	node.Server.Stop()
	r := start(t, node, anyPort, "--http-admin=off")
	r.expect(http.MethodGet, "/healthz", http.StatusOK)
	r.expect(http.MethodGet, "/readyz", http.StatusServiceUnavailable)
	r.expect(http.MethodGet, "/healthz/driver", http.StatusInternalServerError)
	if got := get(t, r.address.Load().(string), api.PathRegistrations); got.code != http.StatusForbidden || !strings.Contains(got.body, "--http-admin=off") {
		t.Errorf("the API answers %+v", got)
	}
}

func TestATakenPortIsRetriedWhileRegistrationGoesOn(t *testing.T) {
	t.Parallel()
	other, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(t, err)
	defer other.Close()
	r := start(t, testnode.New(t), "--http-endpoint="+other.Addr().String())
	status := testnode.Await(t, r.Registrar, func(s api.Status) bool { return s.Ready && len(s.Problems) > 0 })
	if found := status.Problems[0]; found.Code != api.PortInUse || !strings.Contains(found.Message, other.Addr().String()) {
		t.Errorf("the problem is %+v", found)
	}

	testutil.Check(t, other.Close())
	testnode.Await(t, r.Registrar, func(s api.Status) bool { return len(s.Problems) == 0 })
	r.expect(http.MethodGet, "/readyz", http.StatusOK)
}

func TestRegistrationNeedsNoControlSocket(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	r := start(t, node, "--admin-socket="+filepath.Join(node.Dir, "missing", "control.sock"))
	testutil.Eventually(t, "the log names the fix", func() bool { return strings.Contains(r.logged(), "--admin-socket") })
	testnode.Await(t, r.Registrar, testnode.Settled)
	if r.address.Load() != nil {
		t.Error("a port is open that no flag asked for")
	}
}

func TestStoppingLeavesNoFile(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	r := start(t, node, anyPort)
	testnode.Await(t, r.Registrar, testnode.Settled)
	testutil.Eventually(t, "the control socket exists", func() bool {
		_, err := os.Lstat(node.Control)
		return err == nil
	})
	r.stop()
	left, err := os.ReadDir(node.Registry)
	testutil.Check(t, err)
	if _, err := os.Lstat(node.Control); len(left) > 0 || !os.IsNotExist(err) {
		t.Errorf("the registry holds %v, and Lstat of the control socket gives %v", left, err)
	}
}

func TestRequestsDoNotMultiplyIntoCallsOnTheDriver(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	r := start(t, node, anyPort)
	testnode.Await(t, r.Registrar, testnode.Settled)
	calls := func() [2]int { return [2]int{node.Driver.Calls("GetPluginInfo"), node.Driver.Calls("NodeGetInfo")} }
	began := time.Now()
	callsBefore, probesBefore := calls(), node.Driver.Calls("Probe")
	for range 5 {
		for _, route := range statusRoutes {
			r.expect(http.MethodGet, route, http.StatusOK)
		}
	}
	// Readers share a result for 5 s.
	if probes := node.Driver.Calls("Probe") - probesBefore; probes > 1+int(time.Since(began)/(5*time.Second)) {
		t.Errorf("the readers caused %d probes", probes)
	}

	// While the driver holds one probe, many clients come and give up.
	held, release := make(chan struct{}, 100), make(chan struct{})
	node.Driver.Set(func(b *sampleplugin.Behavior) {
		b.OnCall = func(string) {
			held <- struct{}{}
			<-release
		}
	})
	var first sync.WaitGroup
	first.Go(func() { r.expect(http.MethodGet, "/healthz/driver", http.StatusOK) })
	<-held
	canceled, giveUp := context.WithCancel(t.Context())
	giveUp()
	handler := r.tcpHandler()
	for range 50 {
		handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(canceled, http.MethodGet, "/healthz/driver", nil))
	}
	if len(held) > 0 || calls() != callsBefore {
		t.Errorf("the clients made %d more calls, and the other counts went from %v to %v", len(held), callsBefore, calls())
	}
	close(release)
	first.Wait()
}

func TestAHealthySidecarIsSilentUnderProbes(t *testing.T) {
	t.Parallel()
	r := start(t, testnode.New(t), anyPort, "--timeout=1m")
	testnode.Await(t, r.Registrar, testnode.Settled)
	r.expect(http.MethodGet, "/healthz", http.StatusOK)
	before := r.logged()
	if !strings.Contains(before, `"to"="Registered"`) {
		t.Fatalf("the log lacks the registration:\n%s", before)
	}
	for range 10 {
		for _, route := range append([]string{"/healthz/driver"}, statusRoutes...) {
			r.expect(http.MethodGet, route, http.StatusOK)
		}
	}
	// The kubelet may close its connection late.
	for line := range strings.Lines(strings.TrimPrefix(r.logged(), before)) {
		if !strings.Contains(line, "connection closed") {
			t.Errorf("the probes made it log %s", line)
		}
	}
}
