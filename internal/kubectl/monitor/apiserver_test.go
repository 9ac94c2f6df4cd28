package monitor

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// apiServer serves lists, watches and logs to the holder of the shipped role. test/manifests uses the real one.
type apiServer struct {
	t     *testing.T
	rules []rbacv1.PolicyRule

	mu sync.Mutex
	// history has every change. The resourceVersion of each is its position, from 1.
	history []change
	changed chan struct{}
	// old is a server before Kubernetes 1.32, which cannot stream a list.
	old, hasSnapshots bool
	// down answers every request with an error. lostEtcd keeps watches open, and only fails /readyz.
	down, lostEtcd bool
	// denied and silent are resources that are forbidden, and whose watches bring nothing and never end.
	denied, silent string
	log            string
	lists, logs    int
}

type change struct {
	Type   watch.EventType            `json:"type"`
	Object *unstructured.Unstructured `json:"object"`
}

func newAPIServer(t *testing.T) *apiServer {
	manifest, err := os.ReadFile("../../../manifests/monitor/rbac.yaml")
	testutil.Check(t, err)
	var role rbacv1.ClusterRole
	testutil.Check(t, yaml.Unmarshal([]byte(strings.Split(string(manifest), "---")[1]), &role))
	return &apiServer{t: t, rules: role.Rules, changed: make(chan struct{})}
}

// with reads or changes the server's fields.
func (s *apiServer) with(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
	close(s.changed)
	s.changed = make(chan struct{})
}

// apply records a change of each object, which is in YAML. An object's UID is its name.
func (s *apiServer) apply(eventType watch.EventType, objects ...string) {
	s.with(func() {
		for _, source := range objects {
			object := new(unstructured.Unstructured)
			testutil.Check(s.t, yaml.Unmarshal([]byte(source), &object.Object))
			kind := kinds[slices.IndexFunc(kinds, func(k *cluster.Kind) bool { return k.Name == object.GetKind() })]
			object.SetGroupVersionKind(kind.GroupVersionKind())
			object.SetUID(types.UID(object.GetName()))
			object.SetCreationTimestamp(metav1.Now())
			object.SetResourceVersion(strconv.Itoa(len(s.history) + 1))
			s.history = append(s.history, change{eventType, object})
		}
	})
}

func (s *apiServer) current(kind *cluster.Kind) (objects []*unstructured.Unstructured) {
	for _, c := range s.history {
		if c.Object.GetKind() == kind.Name {
			objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetUID() == c.Object.GetUID() })
			if c.Type != watch.Deleted {
				objects = append(objects, c.Object)
			}
		}
	}
	return objects
}

func plural(kind *cluster.Kind) string { return strings.Split(kind.String(), ".")[0] }

var route = regexp.MustCompile(`^/(?:api|apis/([^/]+))/v1(?:/namespaces/[^/]+)?(?:/([^/]+)(?:/[^/]+(/log))?)?$`)

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	send := func(body any) { _ = json.NewEncoder(w).Encode(body) } // the client may have gone
	refuse := func(code int32, reason metav1.StatusReason) {
		w.WriteHeader(int(code))
		send(metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: "Failure", Code: code, Reason: reason})
	}
	match, query := route.FindStringSubmatch(r.URL.Path), r.URL.Query()
	if s.down || s.lostEtcd && r.URL.Path == "/readyz" {
		refuse(http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable)
		return
	} else if match == nil {
		if r.URL.Path != "/version" && r.URL.Path != "/readyz" {
			s.t.Errorf("the monitor asks for %s", r.URL)
		}
		return
	}

	group, resource, verb := match[1], match[2]+match[3], "list"
	if match[3] != "" {
		verb = "get"
	} else if query.Has("watch") {
		verb = "watch"
	}
	switch granted := slices.ContainsFunc(s.rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.APIGroups, group) && slices.Contains(rule.Resources, resource) && slices.Contains(rule.Verbs, verb)
	}); {
	case group == cluster.SnapshotGroup && !s.hasSnapshots:
		refuse(http.StatusNotFound, metav1.StatusReasonNotFound)
	case resource == "":
		var served metav1.APIResourceList
		for _, kind := range kinds {
			served.APIResources = append(served.APIResources, metav1.APIResource{Name: plural(kind)})
		}
		send(served)
	case !granted || r.Method != http.MethodGet:
		s.t.Errorf("the role does not allow %s %s", r.Method, r.URL)
	case resource == s.denied:
		refuse(http.StatusForbidden, metav1.StatusReasonForbidden)
	case verb == "get":
		s.logs++
		fmt.Fprint(w, s.log)
	case query.Has("sendInitialEvents") && s.old:
		refuse(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid)
	default:
		kind := kinds[slices.IndexFunc(kinds, func(k *cluster.Kind) bool { return plural(k) == resource })]
		if verb == "watch" {
			s.watch(w, r, kind, send)
			return
		}
		s.lists++
		apiVersion, _ := kind.GroupVersionKind().ToAPIVersionAndKind()
		send(map[string]any{"apiVersion": apiVersion, "kind": kind.Name + "List", "items": s.current(kind),
			"metadata": metav1.ListMeta{ResourceVersion: strconv.Itoa(len(s.history))}})
	}
}

// watch releases the lock while it waits.
func (s *apiServer) watch(w http.ResponseWriter, r *http.Request, kind *cluster.Kind, send func(any)) {
	query := r.URL.Query()
	sent, _ := strconv.Atoi(query.Get("resourceVersion")) // none means from the start
	seconds, _ := strconv.Atoi(query.Get("timeoutSeconds"))
	if query.Has("sendInitialEvents") {
		s.lists++
		for _, object := range s.current(kind) {
			send(change{watch.Added, object})
		}
		sent = len(s.history)
		end := new(unstructured.Unstructured)
		end.SetGroupVersionKind(kind.GroupVersionKind())
		end.SetResourceVersion(strconv.Itoa(sent))
		end.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		send(change{watch.Bookmark, end})
	}
	timeout := time.After(time.Duration(seconds) * time.Second)
	for open := true; open && !s.down; {
		if s.silent == plural(kind) {
			timeout = nil
		}
		for ; timeout != nil && sent < len(s.history); sent++ {
			if s.history[sent].Object.GetKind() == kind.Name {
				send(s.history[sent])
			}
		}
		changed := s.changed
		s.mu.Unlock()
		w.(http.Flusher).Flush()
		select {
		case <-changed:
		case <-timeout:
			open = false
		case <-r.Context().Done():
			open = false
		}
		s.mu.Lock()
	}
}

// pipes is a listener in memory, since a socket would stop the clock of a synctest bubble.
type pipes struct {
	connections chan net.Conn
	closed      chan struct{}
	close       func()
}

func newPipes() *pipes {
	p := &pipes{connections: make(chan net.Conn), closed: make(chan struct{})}
	p.close = sync.OnceFunc(func() { close(p.closed) })
	return p
}

func (p *pipes) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

func (p *pipes) Close() error {
	p.close()
	return nil
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.connections:
		return loopbackConn{conn, p.Addr()}, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) transport() *http.Transport {
	return &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		select {
		case p.connections <- server:
			return client, nil
		case <-p.closed:
			return nil, net.ErrClosed
		}
	}}
}

type loopbackConn struct {
	net.Conn
	remote net.Addr
}

func (c loopbackConn) RemoteAddr() net.Addr { return c.remote }
