// Package openapi checks the OpenAPI document against the real responses of every route.
package openapi

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/control"
	"github.com/registrar/registrar/internal/sidecar/doctor"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/api"
)

// contract checks responses against the document, and remembers which it has seen.
type contract struct {
	*testing.T
	document *openapi3.T
	seen     map[string]bool
}

func newContract(t *testing.T) contract {
	document, err := openapi3.NewLoader().LoadFromData([]byte(api.OpenAPI()))
	testutil.Check(t, err)
	testutil.Check(t, document.Validate(t.Context()))
	c := contract{t, document, map[string]bool{}}
	for _, e := range c.endpoints() {
		for _, response := range e.Operation.Responses.Map() {
			if json := response.Value.Content.Get("application/json"); json != nil {
				forbidUnlistedFields(json.Schema)
			}
		}
	}
	return c
}

// forbidUnlistedFields makes an undocumented field fail here. Clients must allow for new ones, so the document does not.
func forbidUnlistedFields(schema *openapi3.SchemaRef) {
	if schema == nil {
		return
	}
	forbidUnlistedFields(schema.Value.Items)
	for _, property := range schema.Value.Properties {
		schema.Value.AdditionalProperties.Has = new(false)
		forbidUnlistedFields(property)
	}
}

// endpoints are keyed as "GET /readyz".
func (c contract) endpoints() map[string]*routers.Route {
	all := map[string]*routers.Route{}
	for path, item := range c.document.Paths.Map() {
		for method, operation := range item.Operations() {
			all[method+" "+path] = &routers.Route{Spec: c.document, Path: path, PathItem: item, Method: method, Operation: operation}
		}
	}
	return all
}

func (c contract) request(ctx context.Context, handler http.Handler, name, body string) {
	c.Helper()
	route := c.endpoints()[name]
	request, response := httptest.NewRequestWithContext(ctx, route.Method, route.Path, strings.NewReader(body)), httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	c.seen[name+" "+strconv.Itoa(response.Code)] = true
	if err := openapi3filter.ValidateResponse(c.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 response.Code,
		Header:                 response.Header(),
		Body:                   io.NopCloser(response.Body),
		Options:                &openapi3filter.Options{IncludeResponseStatus: true},
	}); err != nil {
		c.Errorf("%s returns %d: %v", name, response.Code, err)
	}
}

// requestAll leaves reregister for last, since that changes the state.
func (c contract) requestAll(running testnode.Running) {
	c.Helper()
	const reregister = "POST /api/v1/reregister"
	for name := range c.endpoints() {
		if name != reregister {
			c.request(c.Context(), controlHandler(running), name, "4")
		}
	}
	c.request(c.Context(), controlHandler(running), reregister, "")
}

func controlHandler(running testnode.Running) http.Handler {
	return control.Handler(&doctor.Doctor{Registrar: running.Registrar, Driver: running.Monitor, Reword: problem.WithFlags}, func(uint) error { return nil })
}

func tcpHandler(running testnode.Running) http.Handler {
	return admin.Handler(admin.Config{Registrar: running.Registrar, Driver: running.Monitor})
}

func (c contract) start(prepare func(*testnode.Node), reached testnode.Condition) (*testnode.Node, testnode.Running) {
	node := testnode.New(c)
	prepare(node)
	running := node.Start()
	testnode.Await(c, running.Registrar, reached)
	return node, running
}

func TestEveryDocumentedResponseIsReturnedAndValid(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("some responses need a directory to vanish while it is watched")
	}
	c := newContract(t)

	_, absent := c.start(func(n *testnode.Node) { n.Server.Stop() }, testnode.Has(api.DriverSocketMissing))
	c.requestAll(absent)
	_, rejected := c.start(func(n *testnode.Node) {
		n.Collide()
		testutil.DeadSocket(t, filepath.Join(n.Registry, "dead.sock"))
	}, testnode.In(api.Rejected))
	c.requestAll(rejected)
	node, running := c.start(func(*testnode.Node) {}, testnode.Settled)
	c.requestAll(running)

	c.request(t.Context(), controlHandler(running), "PUT /debug/flags/v", "loud")
	for name, route := range c.endpoints() {
		if !slices.Contains(route.Operation.Tags, "control") {
			c.request(t.Context(), tcpHandler(running), name, "") // httptest's client is not on loopback
		}
	}

	node.Kubelet.Stop()
	expired, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	c.request(expired, controlHandler(running), "POST /api/v1/reregister", "")
	testutil.Eventually(t, "the registry is gone", func() bool { return os.RemoveAll(node.Registry) == nil })
	testnode.Await(t, running.Registrar, testnode.Has(api.RegistryDirGone))
	c.requestAll(running)
	running.Stop()
	c.requestAll(running)

	for name, route := range c.endpoints() {
		for status := range route.Operation.Responses.Map() {
			if !c.seen[name+" "+status] {
				t.Errorf("%s never returned %s", name, status)
			}
		}
	}
}

func TestEveryRouteIsDocumentedOnItsOwnSide(t *testing.T) {
	c := newContract(t)
	_, running := c.start(func(*testnode.Node) {}, testnode.Settled)
	unserved := c.endpoints()
	for controlOnly, handler := range map[bool]http.Handler{false: tcpHandler(running), true: controlHandler(running)} {
		testutil.Check(t, chi.Walk(handler.(chi.Routes), func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			name := strings.Replace(method, http.MethodHead, http.MethodGet, 1) + " " + path
			if route := c.endpoints()[name]; route == nil || slices.Contains(route.Operation.Tags, "control") != controlOnly {
				t.Errorf("%s is not documented as it is served; control socket only: %t", name, controlOnly)
			}
			delete(unserved, name)
			return nil
		}))
	}
	for name := range unserved {
		t.Errorf("%s is documented, but not served", name)
	}
}
