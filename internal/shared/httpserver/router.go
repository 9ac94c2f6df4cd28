package httpserver

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/registrar/registrar/pkg/api"
)

// NewRouter returns a router whose own errors are JSON too.
func NewRouter() *chi.Mux {
	router := chi.NewRouter()
	router.NotFound(func(w http.ResponseWriter, _ *http.Request) {
		Fail(w, http.StatusNotFound, "there is no such route")
	})
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		// Under chi's Mount the URL keeps its prefix.
		route := cmp.Or(chi.RouteContext(r.Context()).RoutePath, r.URL.Path)
		for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut} {
			if router.Match(chi.NewRouteContext(), method, route) {
				w.Header().Add("Allow", method)
			}
		}
		Fail(w, http.StatusMethodNotAllowed, "this route does not take that method")
	})
	return router
}

// Get adds a route for GET and HEAD.
func Get(router chi.Router, pattern string, handler http.HandlerFunc) {
	router.Get(pattern, handler)
	router.Head(pattern, handler)
}

// Reply writes body as JSON.
func Reply(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // a client that has left needs no answer
}

// Fail writes a Failure.
func Fail(w http.ResponseWriter, code int, message string) {
	Reply(w, code, api.Failure{Code: code, Message: message})
}

// ServeOpenAPI writes the document that describes the routes.
func ServeOpenAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = io.WriteString(w, api.OpenAPI())
}
