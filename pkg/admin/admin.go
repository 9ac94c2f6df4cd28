// Package admin serves a registration over HTTP: probes, Prometheus metrics, a JSON API and a status page.
// Everything here is read-only, and renders the one snapshot that the Registrar keeps.
package admin

import (
	"net/http"
	"net/netip"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/registrar/registrar/internal/core/driverhttp"
	"github.com/registrar/registrar/internal/core/monitor"
	"github.com/registrar/registrar/internal/shared/httpserver"
	"github.com/registrar/registrar/pkg/admin/internal/page"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
)

// Access says which TCP clients get the status page and /api, which show node IDs and error texts.
type Access string

// The values of Access.
const (
	Loopback Access = "loopback" // enough for kubectl port-forward
	All      Access = "all"
	Off      Access = "off"
)

// Config says what to serve.
type Config struct {
	// Registrar is required.
	Registrar *registration.Registrar
	// Driver answers /healthz/driver. Without it, that route is absent.
	Driver *health.Monitor
	// Access defaults to Loopback.
	Access Access
}

// Handler serves /healthz, /livez, /readyz, /healthz/driver, /metrics, /api/v1/ and /,
// for GET and HEAD only. Mount it under a prefix with http.StripPrefix or chi's Mount.
func Handler(config Config) http.Handler {
	router := httpserver.NewRouter()
	for _, path := range []string{api.PathHealthz, api.PathLivez} {
		httpserver.Get(router, path, probeHandler(config.Registrar, path, http.StatusInternalServerError, liveness))
	}
	httpserver.Get(router, api.PathReadyz, probeHandler(config.Registrar, api.PathReadyz, http.StatusServiceUnavailable, readiness))
	if config.Driver != nil {
		httpserver.Get(router, api.PathDriverHealthz, driverhttp.Probe((*monitor.Monitor)(config.Driver), config.driverName))
	}
	httpserver.Get(router, api.PathMetrics, driverhttp.Metrics(func() prometheus.Collector { return Collector(config) }))

	router.Group(func(router chi.Router) {
		router.Use(config.restrict)
		httpserver.Get(router, "/", page.Handler().ServeHTTP)
		httpserver.Get(router, api.PathOpenAPI, httpserver.ServeOpenAPI)
		httpserver.Get(router, api.PathRegistrations, func(w http.ResponseWriter, _ *http.Request) {
			httpserver.Reply(w, http.StatusOK, api.List[api.Status]{Items: []api.Status{config.Registrar.Status()}})
		})
		httpserver.Get(router, api.PathEvents, func(w http.ResponseWriter, _ *http.Request) {
			httpserver.Reply(w, http.StatusOK, api.List[api.Event]{Items: config.Registrar.Events()})
		})
	})
	return router
}

func (c Config) driverName() string { return c.Registrar.Status().Name }

// restrict goes by the connection's address, never by a header.
func (c Config) restrict(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client, err := netip.ParseAddrPort(r.RemoteAddr)
		switch a := c.Access; {
		case a == All, (a == Loopback || a == "") && err == nil && client.Addr().IsLoopback():
			next.ServeHTTP(w, r)
		case a == Off:
			httpserver.Fail(w, http.StatusForbidden, "this route is turned off; in a sidecar with --http-admin=off, use the status command")
		default:
			httpserver.Fail(w, http.StatusForbidden, "this route is for loopback clients; use kubectl port-forward, or give a sidecar --http-admin=all")
		}
	})
}
