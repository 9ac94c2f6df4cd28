package admin_test

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/api"
)

func TestProbesInEachState(t *testing.T) {
	t.Parallel()
	type node = *testnode.Node
	behave := func(change func(*sampleplugin.Behavior)) func(*testing.T, node) {
		return func(_ *testing.T, n node) { n.Driver.Set(change) }
	}
	tests := map[string]struct {
		prepare func(*testing.T, node)
		reached testnode.Condition
		// notReady is the list of checks, if one fails.
		notReady string
	}{
		"WaitingForDriver": {func(_ *testing.T, n node) { n.Server.Stop() }, testnode.Has(api.DriverSocketMissing),
			"[-]driver failed: DriverSocketMissing\n[-]registration failed: WaitingForDriver\n"},
		"WaitingForKubelet": {func(_ *testing.T, n node) { n.Kubelet.Stop() }, testnode.In(api.WaitingForKubelet),
			"[+]driver ok\n[-]registration failed: WaitingForKubelet\n"},
		"Registering": {behave(func(b *sampleplugin.Behavior) { b.NodeInfoDelay = time.Hour }), testnode.In(api.Registering),
			"[+]driver ok\n[-]registration failed: Registering\n"},
		"Rejected": {func(_ *testing.T, n node) { n.Collide() }, testnode.In(api.Rejected),
			"[+]driver ok\n[-]registration failed: TopologyCollision\n"},
		"Registered": {func(*testing.T, node) {}, testnode.Settled, ""},
		"Registered and not ready": {behave(func(b *sampleplugin.Behavior) { b.NotReady = true }),
			func(s api.Status) bool { return s.Registered && len(s.Problems) > 0 },
			"[-]driver failed: DriverNotReady\n[+]registration ok\n"},
		"Registered before the first probe ends": {behave(func(b *sampleplugin.Behavior) { b.ProbeDelay = time.Hour }),
			func(s api.Status) bool { return s.Registered },
			"[-]driver failed: no answer yet\n[+]registration ok\n"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := testnode.New(t)
			test.prepare(t, n)
			running := n.Start()
			testnode.Await(t, running.Registrar, test.reached)
			handler := admin.Handler(configOf(running))

			named := "driver name: " + cmp.Or(running.Registrar.Status().Name, "unknown-driver") + "\n"
			expectAnswer(t, handler, "/healthz", http.StatusOK, "ok")
			expectAnswer(t, handler, "/livez?other", http.StatusOK, "ok")
			expectAnswer(t, handler, "/healthz?verbose", http.StatusOK, named+"[+]driver-dir ok\n[+]registry-dir ok\nhealthz check passed\n")
			expectAnswer(t, handler, "/livez?verbose=1", http.StatusOK, named+"[+]driver-dir ok\n[+]registry-dir ok\nlivez check passed\n")
			if test.notReady == "" {
				expectAnswer(t, handler, "/readyz", http.StatusOK, "ok")
				expectAnswer(t, handler, "/readyz?verbose", http.StatusOK, named+"[+]driver ok\n[+]registration ok\nreadyz check passed\n")
			} else {
				expectAnswer(t, handler, "/readyz", http.StatusServiceUnavailable, test.notReady+"readyz check failed\n")
			}
		})
	}
}

func TestProbesNameTheirDriver(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{testnode.DriverName: testnode.DriverName, "a\x01\r\nb": `"a\x01\r\nb"`} {
		node := testnode.New(t)
		node.Driver.Set(func(b *sampleplugin.Behavior) { b.Name = name })
		running := node.Start()
		testnode.Await(t, running.Registrar, func(s api.Status) bool { return s.Name == name })
		for _, path := range []string{api.PathHealthz, api.PathLivez, api.PathReadyz, api.PathDriverHealthz} {
			handler := admin.Handler(configOf(running))
			header, body := get(handler, path).Header().Get("Registrar-Driver"), get(handler, path+"?verbose").Body.String()
			if header != want || !strings.HasPrefix(body, "driver name: "+want+"\n") {
				t.Errorf("%s has the header %q and the body %q, want %s in both", path, header, body, want)
			}
		}
	}
}

func TestStandbyIsReady(t *testing.T) {
	t.Parallel()
	node, older := settled(t)
	testnode.Await(t, node.Start().Registrar, testnode.Settled)
	testnode.Await(t, older.Registrar, func(s api.Status) bool { return s.State == api.Standby && s.Registered })
	expectAnswer(t, admin.Handler(older), "/livez", http.StatusOK, "ok")
	expectAnswer(t, admin.Handler(older), "/readyz", http.StatusOK, "ok")
}

func TestStoppingIsLiveAndNotReady(t *testing.T) {
	t.Parallel()
	running := testnode.New(t).Start()
	testnode.Await(t, running.Registrar, testnode.Settled)
	running.Stop()
	handler := admin.Handler(configOf(running))
	expectAnswer(t, handler, "/livez", http.StatusOK, "ok")
	expectAnswer(t, handler, "/readyz", http.StatusServiceUnavailable, "[+]driver ok\n[-]registration failed: Stopping\nreadyz check failed\n")
}

func TestALostRegistryFailsOurLivenessAndNotTheDrivers(t *testing.T) {
	t.Parallel()
	node, config := settled(t)
	node.Kubelet.Stop()
	testutil.Eventually(t, "the registry is gone", func() bool { return os.RemoveAll(node.Registry) == nil })
	testnode.Await(t, config.Registrar, testnode.Has(api.RegistryDirGone))
	handler := admin.Handler(config)
	for _, route := range []string{"healthz", "livez"} {
		expectAnswer(t, handler, "/"+route, http.StatusInternalServerError, "[+]driver-dir ok\n[-]registry-dir failed: RegistryDirGone\n"+route+" check failed\n")
	}
	expectAnswer(t, handler, "/healthz/driver", http.StatusOK, "ok")
}

func TestTheDriversProbeAnswersAsLivenessprobeDoes(t *testing.T) {
	t.Parallel()
	node, config := settled(t)
	handler := admin.Handler(config)
	for _, test := range []struct {
		behavior sampleplugin.Behavior
		code     int
		body     string
	}{
		{sampleplugin.Behavior{NotReady: true}, http.StatusInternalServerError, "driver responded but is not ready"},
		{sampleplugin.Behavior{ProbeError: errors.New("no\x1b[2J")}, http.StatusInternalServerError, `rpc error: code = Unknown desc = no\x1b[2J`},
		{sampleplugin.Behavior{ProbeUnimplemented: true}, http.StatusOK, "ok"},
		{sampleplugin.Behavior{}, http.StatusOK, "ok"},
	} {
		node.Driver.Set(func(b *sampleplugin.Behavior) { *b = test.behavior })
		get(handler, "/healthz/driver") // which may join a probe from before the change
		expectAnswer(t, handler, "/healthz/driver", test.code, test.body)
	}

	// The connection that we hold still works, but the kubelet's next one would not.
	testutil.Check(t, os.Remove(node.Endpoint))
	get(handler, "/healthz/driver")
	expectAnswer(t, handler, "/healthz/driver", http.StatusInternalServerError, "there is no socket file at "+node.Endpoint)
}
