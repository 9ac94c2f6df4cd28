package kube

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/test/bufconn"

	"github.com/registrar/registrar/pkg/api"
)

const (
	testNode   = "node-1"
	testDriver = "disk.example.com"
)

// apiServer speaks TLS over connections in memory, which lets a bubble's clock run.
// It refuses every request that the package comment does not list.
type apiServer struct {
	t      *testing.T
	client *Client

	mu       sync.Mutex
	token    string
	objects  map[string]string // JSON by resource and name, such as nodes/node-1
	failures map[string]int    // status codes by verb and resource, such as "watch csinodes"
	watchers []chan string
	requests []request
}

type request struct {
	action string
	at     time.Time
}

func withAPIServer(t *testing.T, test func(*testing.T, *apiServer)) {
	synctest.Test(t, func(t *testing.T) {
		api := &apiServer{t: t, objects: map[string]string{"nodes/" + testNode: "{}"}, failures: map[string]int{}}
		listener := bufconn.Listen(64 << 10)
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: api, ErrorLog: log.New(io.Discard, "", 0)}}
		server.StartTLS()
		t.Cleanup(server.Close)

		api.client = &Client{node: testNode, host: "127.0.0.1", port: "443", accountDir: t.TempDir(), transport: &http.Transport{
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return listener.DialContext(ctx) },
		}}
		api.mount("ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
		api.rotateToken("first")
		test(t, api)
	})
}

func (a *apiServer) mount(name, content string) {
	if err := os.WriteFile(filepath.Join(a.client.accountDir, name), []byte(content), 0o600); err != nil {
		a.t.Fatal(err)
	}
}

func (a *apiServer) locked(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
}

func (a *apiServer) rotateToken(token string) {
	a.locked(func() { a.token = token })
	a.mount("token", token+"\n")
}

// put stores an object without telling any watcher. The empty object deletes.
func (a *apiServer) put(key, object string) { a.locked(func() { a.objects[key] = object }) }

// fail answers an action with a status code, or as usual again for 0.
func (a *apiServer) fail(action string, code int) { a.locked(func() { a.failures[action] = code }) }

func (a *apiServer) broadcast(line string) {
	a.locked(func() {
		for _, watcher := range a.watchers {
			watcher <- line
		}
	})
	synctest.Wait()
}

func csiNodeJSON(driver string) string {
	return fmt.Sprintf(`{"spec":{"drivers":[{"name":"other.example.com"},{"name":%q}]}}`, driver)
}

func (a *apiServer) setEntry(driver string) {
	a.put("csinodes/"+testNode, csiNodeJSON(driver))
	a.broadcast(`{"type":"MODIFIED","object":` + csiNodeJSON(driver) + "}")
}

func (a *apiServer) deleteCSINode() {
	a.put("csinodes/"+testNode, "")
	a.broadcast(`{"type":"DELETED","object":` + csiNodeJSON(testDriver) + "}")
}

func (a *apiServer) expireWatches() {
	a.broadcast(`{"type":"ERROR","object":{"kind":"Status","status":"Failure","code":410}}`)
}

// times says when an action was asked for.
func (a *apiServer) times(action string) (times []time.Time) {
	a.locked(func() {
		for _, r := range a.requests {
			if r.action == action {
				times = append(times, r.at)
			}
		}
	})
	return times
}

func (a *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	verb, key := "get", strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api/v1/"), "/apis/storage.k8s.io/v1/")
	if name, selected := strings.CutPrefix(r.FormValue("fieldSelector"), "metadata.name="); selected {
		verb, key = "list", key+"/"+name
	}
	if r.FormValue("watch") == "true" {
		verb = "watch"
	}
	action := verb + " " + path.Dir(key)
	allowed := []string{"list csinodes", "watch csinodes", "get nodes", "get volumeattachments", "get csidrivers"}
	if r.Method != http.MethodGet || !slices.Contains(allowed, action) {
		a.t.Errorf("undocumented request: %s %s", r.Method, r.URL)
	}

	a.mu.Lock()
	a.requests = append(a.requests, request{action, time.Now()})
	token, object, failure := a.token, a.objects[key], a.failures[action]
	a.mu.Unlock()
	switch {
	case r.Header.Get("Authorization") != "Bearer "+token:
		http.Error(w, "not JSON", http.StatusUnauthorized)
	case failure != 0:
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, `{"kind":"Status","message":"cannot `+action+`"}`, failure)
	case verb == "watch":
		a.serveWatch(w, r)
	case verb == "list":
		fmt.Fprintf(w, `{"metadata":{"resourceVersion":"7"},"items":[%s]}`, object)
	case object == "":
		http.NotFound(w, r)
	default:
		fmt.Fprint(w, object)
	}
}

// serveWatch ignores timeoutSeconds, as a proxy does that has lost its server.
func (a *apiServer) serveWatch(w http.ResponseWriter, r *http.Request) {
	if version := r.FormValue("resourceVersion"); version != "7" {
		a.t.Errorf("the watch starts at version %q, and not at the list's", version)
	}
	lines := make(chan string, 64)
	a.locked(func() { a.watchers = append(a.watchers, lines) })
	for {
		_ = http.NewResponseController(w).Flush()
		select {
		case line := <-lines:
			fmt.Fprintln(w, line)
		case <-r.Context().Done():
			return
		}
	}
}

// expectProblems takes, for each problem, its code and then a part of its message or fix.
func expectProblems(t *testing.T, got []api.Problem, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(p api.Problem, want string) bool {
		code, part, _ := strings.Cut(want, " ")
		return p.Code == api.ProblemCode(code) && strings.Contains(p.Message+p.Fix, part)
	}) {
		t.Fatalf("problems:\n got %#v\nwant %q", got, want)
	}
}
