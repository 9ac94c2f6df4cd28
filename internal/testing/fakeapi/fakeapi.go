// Package fakeapi is an API server for tests of the sidecar's controllers. It serves TLS over
// connections in memory, so that it works with the clock of testing/synctest.
package fakeapi

import (
	"context"
	"encoding/base64"
	"encoding/json"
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

	"github.com/registrar/registrar/internal/sidecar/kube"
)

// What the token says about its pod.
const (
	Node      = "node-1"
	Namespace = "storage"
	Pod       = "disk-csi-x7k2p"
	PodUID    = "0b1c6f0e-52b7-4a41-9d0c-3f5a8e7d2c19"
)

// RetryAfter is what the server asks for when it answers 429.
const RetryAfter = 32 * time.Second

// Server stores JSON objects under keys such as nodes/node-1. An action is a verb and a resource, such as "watch nodes".
type Server struct {
	// Config makes a client of this server. It leaves the Node's name to the token.
	Config kube.Config

	t       *testing.T
	allowed []string

	mu       sync.Mutex
	token    string
	objects  map[string]string
	failures map[string]int
	watchers map[chan string]string // to the key
	// sinceList has the lines for a key since its latest list. A watch replays them first, as on a real server.
	sinceList map[string][]string
	requests  []Request
	patch     func(object, patch string) (patched string, ok bool)
}

// Request is a request that the server has received.
type Request struct {
	Action, Body string
	At           time.Time
}

// Run runs a test in a synctest bubble, with a server that has an empty Node.
// A request for an action that is not allowed fails the test, so that the documented RBAC rules stay complete.
func Run(t *testing.T, allowed []string, test func(*testing.T, *Server)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := &Server{
			t: t, allowed: allowed,
			objects: map[string]string{"nodes/" + Node: "{}"}, failures: map[string]int{}, watchers: map[chan string]string{},
			sinceList: map[string][]string{},
			patch:     func(_, patch string) (string, bool) { return patch, true },
		}
		listener := bufconn.Listen(64 << 10)
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: s, ErrorLog: log.New(io.Discard, "", 0)}}
		// net/http sets a past deadline after each request, which bufconn can apply late, to the next one.
		server.Config.SetKeepAlivesEnabled(false)
		server.StartTLS()
		t.Cleanup(server.Close)

		s.Config = kube.Config{Host: "127.0.0.1", Port: "443", AccountDir: t.TempDir(),
			Dial: func(ctx context.Context, _, _ string) (net.Conn, error) { return listener.DialContext(ctx) },
		}
		s.Mount("ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
		s.RotateToken(Token(Node))
		test(t, s)
	})
}

// Token returns the projected token of a pod on a node. With no node it is that of Kubernetes before 1.30.
func Token(node string) string {
	claims := fmt.Sprintf(`"namespace":%q,"pod":{"name":%q,"uid":%q},"serviceaccount":{"name":"disk-csi"}`, Namespace, Pod, PodUID)
	if node != "" {
		claims += fmt.Sprintf(`,"node":{"name":%q}`, node)
	}
	payload := fmt.Appendf(nil, `{"aud":["https://kubernetes.default.svc"],"iat":%d,"kubernetes.io":{%s}}`, time.Now().Unix(), claims)
	return "header." + base64.RawURLEncoding.EncodeToString(payload) + ".signature"
}

// Client returns a new client with the current Config.
func (s *Server) Client() *kube.Client { return kube.New(s.Config) }

// Mount writes one of the service account's files.
func (s *Server) Mount(name, content string) {
	if err := os.WriteFile(filepath.Join(s.Config.AccountDir, name), []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// RotateToken mounts a token, and accepts no other.
func (s *Server) RotateToken(token string) {
	s.locked(func() { s.token = token })
	s.Mount("token", token+"\n")
}

// Object returns a stored object, or "".
func (s *Server) Object(key string) (object string) {
	s.locked(func() { object = s.objects[key] })
	return object
}

// Put stores an object without telling any watcher. The empty object deletes.
func (s *Server) Put(key, object string) { s.locked(func() { s.objects[key] = object }) }

// Update is Put, and also tells the watchers.
func (s *Server) Update(key, object string) {
	s.locked(func() { s.update(key, object) })
	synctest.Wait()
}

// Send sends a line to the watchers of a key.
func (s *Server) Send(key, line string) {
	s.locked(func() { s.send(key, line) })
	synctest.Wait()
}

// ExpireWatches ends the watches of a key as the API server does when their version is too old.
func (s *Server) ExpireWatches(key string) {
	s.Send(key, `{"type":"ERROR","object":{"kind":"Status","status":"Failure","code":410}}`)
}

// Fail answers an action with a status code, or as usual again for 0.
func (s *Server) Fail(action string, code int) { s.locked(func() { s.failures[action] = code }) }

// PatchWith sets how patches are applied; by default a patch replaces the object. If not ok, the answer is 422,
// and a patched object that is not empty stands for the change of another writer.
func (s *Server) PatchWith(apply func(object, patch string) (patched string, ok bool)) {
	s.locked(func() { s.patch = apply })
}

// Requests lists the requests for any of the actions, or all requests if no action is given.
func (s *Server) Requests(actions ...string) (found []Request) {
	s.locked(func() { found = slices.Clone(s.requests) })
	return slices.DeleteFunc(found, func(r Request) bool { return len(actions) > 0 && !slices.Contains(actions, r.Action) })
}

func (s *Server) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Server) update(key, object string) {
	if object == "" {
		s.send(key, `{"type":"DELETED","object":`+s.objects[key]+"}")
	} else {
		s.send(key, `{"type":"MODIFIED","object":`+object+"}")
	}
	s.objects[key] = object
}

func (s *Server) send(key, line string) {
	s.sinceList[key] = append(s.sinceList[key], line)
	for lines, watched := range s.watchers {
		if watched == key {
			lines <- line
		}
	}
}

// ServeHTTP answers a request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	verb, key := parse(r, body)
	action := verb + " " + path.Dir(key)
	if !slices.Contains(s.allowed, action) {
		s.t.Errorf("undocumented request: %s %s", r.Method, r.URL)
	}

	code, response := http.StatusOK, ""
	s.locked(func() {
		s.requests = append(s.requests, Request{action, string(body), time.Now()})
		switch {
		case r.Header.Get("Authorization") != "Bearer "+s.token:
			code, response = http.StatusUnauthorized, "not JSON"
		case s.failures[action] != 0:
			code, response = s.failures[action], `{"kind":"Status","message":"cannot `+action+`"}`
		default:
			code, response = s.answer(verb, key, string(body))
		}
	})
	if verb == "watch" && code == http.StatusOK {
		s.serveWatch(w, r, key)
		return
	}
	w.Header().Set("Location", "/elsewhere") // for a redirect
	if code == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", fmt.Sprint(RetryAfter.Seconds()))
	}
	w.WriteHeader(code)
	fmt.Fprintln(w, response)
}

func parse(r *http.Request, body []byte) (verb, key string) {
	key = r.URL.Path
	for _, prefix := range []string{"/apis/storage.k8s.io/v1/", "/api/v1/", "namespaces/" + Namespace + "/"} {
		key = strings.TrimPrefix(key, prefix)
	}
	name, selected := strings.CutPrefix(r.FormValue("fieldSelector"), "metadata.name=")
	switch {
	case r.Method == http.MethodPost:
		var object struct{ Metadata struct{ Name string } }
		_ = json.Unmarshal(body, &object)
		return "create", key + "/" + object.Metadata.Name
	case selected && r.FormValue("watch") == "true":
		return "watch", key + "/" + name
	case selected:
		return "list", key + "/" + name
	}
	return strings.ToLower(r.Method), key
}

func (s *Server) answer(verb, key, body string) (code int, response string) {
	switch object := s.objects[key]; {
	case verb == "watch":
		return http.StatusOK, ""
	case verb == "list":
		delete(s.sinceList, key)
		return http.StatusOK, `{"metadata":{"resourceVersion":"7"},"items":[` + object + `]}`
	case verb == "create" && object != "":
		return http.StatusConflict, ""
	case verb == "create":
		s.update(key, body)
		return http.StatusCreated, body
	case object == "":
		return http.StatusNotFound, ""
	case verb == "patch":
		patched, ok := s.patch(object, body)
		if patched != "" {
			s.update(key, patched)
		}
		if !ok {
			return http.StatusUnprocessableEntity, ""
		}
	}
	return http.StatusOK, s.objects[key]
}

// serveWatch ignores timeoutSeconds, like a proxy that has lost its server.
func (s *Server) serveWatch(w http.ResponseWriter, r *http.Request, key string) {
	if version := r.FormValue("resourceVersion"); version != "7" {
		s.t.Errorf("the watch starts at version %q, and not at the list's", version)
	}
	lines := make(chan string, 1024)
	s.locked(func() {
		s.watchers[lines] = key
		for _, line := range s.sinceList[key] {
			lines <- line
		}
	})
	defer s.locked(func() { delete(s.watchers, lines) })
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
