package admin_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/api"
)

func TestMain(m *testing.M) { testutil.Main(m) }

const loopback = "127.0.0.1:1234"

func configOf(running testnode.Running) admin.Config {
	return admin.Config{Registrar: running.Registrar, Driver: running.Monitor}
}

func settled(t *testing.T) (*testnode.Node, admin.Config) {
	node := testnode.New(t)
	running := node.Start()
	testnode.Await(t, running.Registrar, testnode.Settled)
	return node, configOf(running)
}

func askFrom(client string, handler http.Handler, method, target string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	request.RemoteAddr = client
	request.Header.Set("X-Forwarded-For", "127.0.0.1") // which must count for nothing
	handler.ServeHTTP(answer, request)
	return answer
}

func get(handler http.Handler, target string) *httptest.ResponseRecorder {
	return askFrom(loopback, handler, http.MethodGet, target)
}

func expectAnswer(t *testing.T, handler http.Handler, target string, code int, body string) {
	t.Helper()
	if got := get(handler, target); got.Code != code || got.Body.String() != body {
		t.Errorf("%s answers %d %q, want %d %q", target, got.Code, got.Body, code, body)
	}
}

func expectFailure(t *testing.T, got *httptest.ResponseRecorder, code int, part string) {
	t.Helper()
	var body struct {
		Code  int
		Error string
	}
	err := json.Unmarshal(got.Body.Bytes(), &body)
	if err != nil || got.Code != code || body.Code != code || !strings.Contains(body.Error, part) || got.Header().Get("Content-Type") != "application/json" {
		t.Errorf("got %d %q, want a JSON error %d with %q", got.Code, got.Body, code, part)
	}
}

func TestUnknownRoutesAndMethodsWhereverItIsMounted(t *testing.T) {
	t.Parallel()
	_, config := settled(t)
	router := chi.NewRouter()
	router.Mount("/chi", admin.Handler(config))
	for prefix, handler := range map[string]http.Handler{
		"":     admin.Handler(config),
		"/chi": router,
		"/std": http.StripPrefix("/std", admin.Handler(config)),
	} {
		expectAnswer(t, handler, prefix+"/readyz", http.StatusOK, "ok")
		if got := askFrom(loopback, handler, http.MethodHead, prefix+"/readyz"); got.Code != http.StatusOK {
			t.Errorf("HEAD under %q answers %d", prefix, got.Code)
		}
		for _, route := range []string{"/nothing", "/healthz/", "/api/v1/plugins", "/debug/pprof/"} {
			expectFailure(t, get(handler, prefix+route), http.StatusNotFound, "no such route")
		}
		for _, method := range []string{http.MethodPost, http.MethodDelete, http.MethodOptions} {
			got := askFrom(loopback, handler, method, prefix+"/api/v1/events")
			expectFailure(t, got, http.StatusMethodNotAllowed, "method")
			if allowed := strings.Join(got.Header().Values("Allow"), ", "); allowed != "GET, HEAD" {
				t.Errorf("%s under %q allows %q", method, prefix, allowed)
			}
		}
	}
}

func TestAccessRestrictsThePageAndTheAPIAlone(t *testing.T) {
	t.Parallel()
	_, config := settled(t)
	const remote = "192.0.2.1:1234"
	tests := []struct {
		access  admin.Access
		client  string
		allowed bool
	}{
		{"", loopback, true},
		{"", remote, false},
		{admin.Loopback, "[::1]:1234", true},
		{admin.Loopback, "[::ffff:127.0.0.1]:1234", true},
		{admin.Loopback, remote, false},
		{admin.Loopback, "@", false},
		{admin.All, remote, true},
		{admin.Off, loopback, false},
		{"misspelled", loopback, false},
	}
	for _, test := range tests {
		t.Run(string(test.access)+" "+test.client, func(t *testing.T) {
			config.Access = test.access
			handler := admin.Handler(config)
			for route, restricted := range map[string]bool{
				"/": true, "/api/v1/registrations": true, "/api/v1/events": true, "/api/v1/openapi.yaml": true,
				"/healthz": false, "/livez": false, "/readyz": false, "/healthz/driver": false, "/metrics": false,
			} {
				if got := askFrom(test.client, handler, http.MethodGet, route); restricted && !test.allowed {
					expectFailure(t, got, http.StatusForbidden, "this route is")
					if !strings.Contains(got.Body.String(), "port-forward") && !strings.Contains(got.Body.String(), "turned off") {
						t.Errorf("the refusal gives no reason: %s", got.Body)
					}
				} else if got.Code != http.StatusOK {
					t.Errorf("%s answers %d %q", route, got.Code, got.Body)
				}
			}
		})
	}
}

func TestOnlyTheRestrictedRoutesShowTheKubeletsText(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	node.Collide()
	running := node.Start()
	testnode.Await(t, running.Registrar, testnode.In(api.Rejected))
	handler := admin.Handler(configOf(running))
	for route, want := range map[string]bool{"/api/v1/registrations": true, "/api/v1/events": true, "/readyz?verbose": false, "/livez?verbose": false, "/metrics": false} {
		if body := get(handler, route).Body.String(); strings.Contains(body, "zone") != want {
			t.Errorf("%s names the label: %t, want %t\n%s", route, !want, want, body)
		}
	}
}

func TestWithoutAMonitorThereIsNoDriverRoute(t *testing.T) {
	t.Parallel()
	_, config := settled(t)
	handler := admin.Handler(admin.Config{Registrar: config.Registrar})
	expectFailure(t, get(handler, "/healthz/driver"), http.StatusNotFound, "no such route")
	if got := get(handler, "/metrics"); got.Code != http.StatusOK || strings.Contains(got.Body.String(), "csi_sidecar") {
		t.Errorf("/metrics answers %d\n%s", got.Code, got.Body)
	}
}
