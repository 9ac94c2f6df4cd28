// Package driverhttp serves what livenessprobe serves: the driver's Probe, and the metrics of the calls on it.
// The sidecar and the livenessprobe mode share it.
package driverhttp

import (
	"io"
	"net/http"
	"strconv"

	"github.com/registrar/registrar/internal/core/monitor"
	"github.com/registrar/registrar/internal/shared/text"
)

const (
	// NameHeader tells whose port a probe has reached, since with hostNetwork it may be another pod's.
	NameHeader = "Registrar-Driver"
	// UnknownName is livenessprobe's name for a driver that has not answered GetPluginInfo.
	UnknownName = "unknown-driver"
)

// Probe answers with livenessprobe's status codes and bodies.
func Probe(driver *monitor.Monitor, name func() string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := driver.Probe(r.Context()); err != nil {
			Reply(w, r, name(), http.StatusInternalServerError, text.Printable(text.ClipError(err.Error(), "the driver")))
			return
		}
		Reply(w, r, name(), http.StatusOK, "ok")
	}
}

// IsVerbose reports whether the request has ?verbose.
func IsVerbose(r *http.Request) bool { return r.URL.RawQuery != "" && r.URL.Query().Has("verbose") }

// Reply answers a probe, and names the driver: in a header, and with ?verbose in the first line too.
func Reply(w http.ResponseWriter, r *http.Request, name string, code int, body string) {
	name = headerValue(name)
	values := []string{"text/plain; charset=utf-8", "nosniff", name} // one allocation
	header := w.Header()
	header["Content-Type"], header["X-Content-Type-Options"], header[NameHeader] = values[0:1:1], values[1:2:2], values[2:]
	if IsVerbose(r) {
		body = "driver name: " + name + "\n" + body
	}
	w.WriteHeader(code)
	_, _ = io.WriteString(w, body) // a client that has left needs no answer
}

// headerValue quotes an invalid name, because a control character in a header would fail the kubelet's probe.
func headerValue(name string) string {
	if name == "" {
		return UnknownName
	}
	for _, r := range name {
		if r <= ' ' || r > '~' {
			return strconv.QuoteToASCII(name)
		}
	}
	return name
}
