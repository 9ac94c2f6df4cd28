// Package admin serves a registration over HTTP: probes, Prometheus metrics, a JSON API and a status page.
// Everything here is read-only, and renders the one snapshot that the Registrar publishes.
package admin

import (
	"net/http"
	"net/netip"

	"github.com/go-chi/chi/v5"

	"github.com/registrar/registrar/internal/httpserver"
	"github.com/registrar/registrar/pkg/admin/internal/page"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
)

// Access says which TCP clients get the status page and /api, which show node IDs and error texts.
type Access string

// The values of --http-admin.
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
	probes := probes{config.Registrar, config.Driver}
	httpserver.Get(router, "/healthz", probes.live("healthz"))
	httpserver.Get(router, "/livez", probes.live("livez"))
	httpserver.Get(router, "/readyz", probes.ready)
	if config.Driver != nil {
		httpserver.Get(router, "/healthz/driver", probes.driver)
	}
	httpserver.Get(router, "/metrics", metricsHandler(config))

	router.Group(func(router chi.Router) {
		router.Use(config.Access.guard)
		httpserver.Get(router, "/", page.Handler().ServeHTTP)
		httpserver.Get(router, "/api/v1/openapi.yaml", httpserver.ServeOpenAPI)
		httpserver.Get(router, "/api/v1/registrations", func(w http.ResponseWriter, _ *http.Request) {
			httpserver.Reply(w, http.StatusOK, api.List[registration.Status]{Items: []registration.Status{config.Registrar.Status()}})
		})
		httpserver.Get(router, "/api/v1/events", func(w http.ResponseWriter, _ *http.Request) {
			httpserver.Reply(w, http.StatusOK, api.List[registration.Event]{Items: config.Registrar.Events()})
		})
	})
	return router
}

// guard goes by the connection's address, never by a header.
func (a Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client, err := netip.ParseAddrPort(r.RemoteAddr)
		switch {
		case a == All, (a == Loopback || a == "") && err == nil && client.Addr().IsLoopback():
			next.ServeHTTP(w, r)
		case a == Off:
			httpserver.Fail(w, http.StatusForbidden, "this route is turned off by --http-admin=off; use the command registrar status")
		default:
			httpserver.Fail(w, http.StatusForbidden, "this route is for loopback clients; use kubectl port-forward, or set --http-admin=all")
		}
	})
}
