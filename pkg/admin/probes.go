package admin

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/registrar/registrar/internal/core/driverhttp"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

// check is one line of a probe's answer. Anyone who can reach the port can read it, so it has problem codes and no messages.
type check struct {
	name string
	// failure is empty if the check passed.
	failure string
}

// probeHandler writes the API server's format: ok, or a line for each check on failure or with ?verbose.
func probeHandler(registrar *registration.Registrar, path string, failureCode int, p probe) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := registrar.Status()
		code, result := http.StatusOK, "passed"
		if !p.passes(status) {
			code, result = failureCode, "failed"
		} else if !driverhttp.IsVerbose(r) {
			driverhttp.Reply(w, r, status.Name, code, "ok")
			return
		}
		var body strings.Builder
		for _, c := range p.checks(status) {
			if c.failure == "" {
				fmt.Fprintf(&body, "[+]%s ok\n", c.name)
			} else {
				fmt.Fprintf(&body, "[-]%s failed: %s\n", c.name, c.failure)
			}
		}
		fmt.Fprintf(&body, "%s check %s\n", strings.TrimPrefix(path, "/"), result)
		driverhttp.Reply(w, r, status.Name, code, body.String())
	}
}

// probe says whether a status passes, and explains why.
type probe struct {
	passes func(api.Status) bool
	checks func(api.Status) []check
}

var (
	liveness  = probe{func(s api.Status) bool { return s.Live }, livenessChecks}
	readiness = probe{func(s api.Status) bool { return s.Ready }, readinessChecks}
)

// livenessChecks has a check for each problem that fails liveness. Each is about a mounted directory.
func livenessChecks(status api.Status) []check {
	var checks []check
	for _, entry := range problem.Entries() {
		if !entry.FailsLiveness {
			continue
		}
		c := check{name: string(entry.Area) + "-dir"}
		if !status.Live && problem.Find(status.Problems, entry.Code) != nil {
			c.failure = string(entry.Code)
		}
		checks = append(checks, c)
	}
	return checks
}

func readinessChecks(status api.Status) []check {
	var ofDriver, others []string
	for _, found := range status.Problems {
		switch {
		case found.Severity == api.SeverityWarning:
		case !status.Driver.Ready && found.Area == api.AreaDriver:
			ofDriver = append(ofDriver, string(found.Code))
		default:
			others = append(others, string(found.Code))
		}
	}
	if len(ofDriver) == 0 && status.Registered {
		ofDriver = others // the cause may be in another area, as EndpointShared is
	}
	driver, registered := check{name: "driver"}, check{name: "registration"}
	if !status.Driver.Ready {
		driver.failure = cmp.Or(strings.Join(ofDriver, ", "), "no answer yet")
	}
	if !status.Registered || status.Driver.Ready && !status.Ready {
		registered.failure = cmp.Or(strings.Join(others, ", "), string(status.State))
	}
	return []check{driver, registered}
}
