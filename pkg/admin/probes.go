package admin

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/text"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
)

// probes answer anyone who can reach the port, so the sidecar's own show problem codes and no texts.
type probes struct {
	registrar *registration.Registrar
	monitor   *health.Monitor
}

type check struct {
	name   string
	passed bool
	// reason is only worked out for a failure.
	reason func(*registration.Status) string
}

func (p probes) live(route string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := p.registrar.Status()
		report(w, r, route, http.StatusInternalServerError, status,
			check{"registry-dir", status.Live, func(*registration.Status) string { return string(api.RegistryDirGone) }})
	}
}

func (p probes) ready(w http.ResponseWriter, r *http.Request) {
	status := p.registrar.Status()
	report(w, r, "readyz", http.StatusServiceUnavailable, status,
		check{"driver", status.Driver.Ready, func(s *registration.Status) string { return cmp.Or(codesOf(s, true), "no answer yet") }},
		check{"registration", status.Registered, func(s *registration.Status) string { return cmp.Or(codesOf(s, false), string(s.State)) }})
}

// driver gives livenessprobe's codes and bodies.
func (p probes) driver(w http.ResponseWriter, r *http.Request) {
	if err := p.monitor.Probe(r.Context()); err != nil {
		replyText(w, http.StatusInternalServerError, text.Printable(text.Clip(err.Error(), text.MaxLen)))
		return
	}
	replyText(w, http.StatusOK, "ok")
}

// report writes the API server's format: ok, or a line for each check on failure or with ?verbose.
func report(w http.ResponseWriter, r *http.Request, route string, failureCode int, status registration.Status, checks ...check) {
	failed := slices.ContainsFunc(checks, func(c check) bool { return !c.passed })
	if !failed && (r.URL.RawQuery == "" || !r.URL.Query().Has("verbose")) {
		replyText(w, http.StatusOK, "ok")
		return
	}
	var body strings.Builder
	for _, c := range checks {
		if c.passed {
			fmt.Fprintf(&body, "[+]%s ok\n", c.name)
		} else {
			fmt.Fprintf(&body, "[-]%s failed: %s\n", c.name, c.reason(new(status)))
		}
	}
	if failed {
		replyText(w, failureCode, body.String()+route+" check failed\n")
	} else {
		replyText(w, http.StatusOK, body.String()+route+" check passed\n")
	}
}

// codesOf lists the codes that explain why the driver is not ready, or else all the others.
func codesOf(status *registration.Status, ofDriver bool) string {
	driverCodes := []api.ProblemCode{
		api.DriverSocketMissing, api.DriverSocketRefused, api.DriverSocketDenied, api.DriverSlow, api.DriverNotReady,
	}
	var codes []string
	for _, found := range status.Problems {
		if ofDriver == (!status.Driver.Ready && slices.Contains(driverCodes, found.Code)) {
			codes = append(codes, string(found.Code))
		}
	}
	return strings.Join(codes, ", ")
}

func replyText(w http.ResponseWriter, code int, body string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(code)
	_, _ = io.WriteString(w, body) // a client that has left needs no answer
}
