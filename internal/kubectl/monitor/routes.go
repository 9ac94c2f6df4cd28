package monitor

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/registrar/registrar/internal/shared/httpserver"
	"github.com/registrar/registrar/pkg/api"
)

const pathFindings = "/api/v1/findings"

// Access says which clients get the findings, which have the names of objects and quote errors. It is a flag's value.
type Access string

// The values of Access.
const (
	Loopback Access = "loopback" // enough for kubectl port-forward
	All      Access = "all"
	Off      Access = "off"
)

func (a *Access) String() string { return string(*a) }

// Type implements pflag.Value.
func (a *Access) Type() string { return "clients" }

// Set implements pflag.Value.
func (a *Access) Set(value string) error {
	if !slices.Contains([]Access{Loopback, All, Off}, Access(value)) {
		return errors.New("use loopback, all or off")
	}
	*a = Access(value)
	return nil
}

func (m *monitor) handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	router := httpserver.NewRouter()
	httpserver.Get(router, api.PathMetrics, promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP)
	httpserver.Get(router, api.PathLivez, m.serveLivez)
	httpserver.Get(router, api.PathReadyz, m.serveReadyz)
	httpserver.Get(router, pathFindings, m.serveFindings)
	return router
}

// serveLivez fails only for a sweep that hangs. A restart cannot bring an API server or a permission back.
func (m *monitor) serveLivez(w http.ResponseWriter, _ *http.Request) {
	if age := time.Since(m.state.Load().swept); age > maxSweepTime {
		http.Error(w, fmt.Sprintf("no sweep has ended for %s", age.Round(time.Second)), http.StatusInternalServerError)
		return
	}
	fmt.Fprint(w, "ok")
}

// serveReadyz gives the reasons only to those who may read the findings, since an error can name a pod or an address.
func (m *monitor) serveReadyz(w http.ResponseWriter, r *http.Request) {
	switch blind := m.state.Load().blind; {
	case blind == nil:
		fmt.Fprint(w, "ok")
	case m.Access.allows(r):
		http.Error(w, strings.Join(blind, "\n"), http.StatusServiceUnavailable)
	default:
		http.Error(w, "the monitor does not see the whole cluster; its log says why", http.StatusServiceUnavailable)
	}
}

func (m *monitor) serveFindings(w http.ResponseWriter, r *http.Request) {
	switch findings := m.state.Load().findings; {
	case m.Access == Off:
		httpserver.Fail(w, http.StatusForbidden, "this route is turned off by --http-admin=off; run kubectl registrar why -A")
	case !m.Access.allows(r):
		httpserver.Fail(w, http.StatusForbidden, "this route is for loopback clients; use kubectl port-forward, or set --http-admin=all")
	case findings == nil:
		httpserver.Fail(w, http.StatusServiceUnavailable, notReadYet)
	default:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(findings) // a client that has left needs no answer
	}
}

// allows goes by the connection's address, never by a header.
func (a *Access) allows(r *http.Request) bool {
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	return *a == All || *a == Loopback && err == nil && client.Addr().IsLoopback()
}
