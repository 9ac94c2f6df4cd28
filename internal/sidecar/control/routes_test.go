package control

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/shared/httpserver"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/doctor"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

func TestMain(m *testing.M) { testutil.Main(m) }

func serve(t *testing.T, node *testnode.Node, handler http.Handler) Client {
	listener, err := ListenAt(node.Control)
	testutil.Check(t, err)
	testutil.Go(t, func(ctx context.Context) { _ = httpserver.Serve(ctx, listener, handler, AnswerTimeout) })
	return Client(node.Control)
}

func expectError(t *testing.T, client Client, method, route, part string) {
	t.Helper()
	if err := client.Call(t.Context(), method, route, new(any)); err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("%s %s gives %v, want an error with %q", method, route, err, part)
	}
}

func TestRoutesOverTheSocket(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	running := node.Start()
	testnode.Await(t, running.Registrar, testnode.Settled)
	client := serve(t, node, Handler(&doctor.Doctor{Reword: problem.WithFlags, Registrar: running.Registrar, Driver: running.Monitor}, nil))

	var list api.List[api.Status]
	if err := client.Call(t.Context(), http.MethodGet, "/api/v1/registrations", &list); err != nil || !list.Items[0].Ready {
		t.Errorf("the registrations are %+v, %v", list, err)
	}
	var plugins api.PluginsReport
	if err := client.Call(t.Context(), http.MethodGet, "/api/v1/plugins", &plugins); err != nil || len(plugins.Items) != 1 || plugins.Items[0].Socket != node.Socket {
		t.Errorf("the plugins are %+v, %v", plugins, err)
	}
	expectError(t, client, http.MethodGet, "/api/v1/reregister", "does not take that method")
	expectError(t, client, http.MethodPost, "/api/v1/events", "does not take that method")
	expectError(t, client, http.MethodPost, "/api/v1/other", "no such route")

	var status api.Status
	if err := client.Call(t.Context(), http.MethodPost, "/api/v1/reregister", &status); err != nil || !status.Registered || status.Attempts != 2 {
		t.Errorf("reregister gives %+v, %v; want a second acceptance", status, err)
	}
	node.Collide()
	expectError(t, client, http.MethodPost, "/api/v1/reregister", "the kubelet rejected the plugin: ")
}

func TestTheClientSaysWhenItMeetsSomethingElse(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	expectError(t, Client(node.Control), http.MethodGet, "/", "cannot reach the sidecar")
	client := serve(t, node, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.URL.RawQuery, http.StatusTeapot)
	}))
	expectError(t, client, http.MethodGet, "/?text", "not as a registrar does")
	expectError(t, client, http.MethodGet, "/?{}", "418")
}

// idleHandler has a Registrar that does not run, and so never gets a result.
func idleHandler(t *testing.T, setVerbosity func(uint) error) http.Handler {
	registrar, err := registration.New(registration.Config{Name: testnode.DriverName, Endpoint: "/unused.sock"})
	testutil.Check(t, err)
	return Handler(&doctor.Doctor{Registrar: registrar}, setVerbosity)
}

func TestReregisterGivesUpOnASilentKubelet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, answer := time.Now(), httptest.NewRecorder()
		idleHandler(t, nil).ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/api/v1/reregister", nil))
		if answer.Code != http.StatusGatewayTimeout || time.Since(began) != 150*time.Second || !strings.Contains(answer.Body.String(), "doctor command") {
			t.Errorf("after %s the answer is %d %s", time.Since(began), answer.Code, answer.Body)
		}
	})
}

func TestVerbosity(t *testing.T) {
	for body, want := range map[string][]uint{"4\n": {4}, "0": {0}, "": nil, "-1": nil, "high": nil, "2147483648": nil} {
		var got []uint
		answer := httptest.NewRecorder()
		idleHandler(t, func(level uint) error {
			got = append(got, level)
			return nil
		}).ServeHTTP(answer, httptest.NewRequest(http.MethodPut, "/debug/flags/v", strings.NewReader(body)))
		if !slices.Equal(got, want) || (answer.Code == http.StatusBadRequest) != (want == nil) {
			t.Errorf("%q sets %v and answers %d, want %v", body, got, answer.Code, want)
		}
	}
}
