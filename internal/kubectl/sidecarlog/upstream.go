package sidecarlog

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

var (
	socketName = regexp.MustCompile(`([^/\\ ]+)-reg\.sock`)
	// The status is printed by Go, by two protobuf libraries or as JSON, depending on the release.
	accepted = regexp.MustCompile(`^(&RegistrationStatus)?\{?"?(PluginRegistered|plugin_registered)"?: *true`)
)

// readUpstream reads a line of node-driver-registrar. Older releases put the values into the message.
func (s *Log) readUpstream(l line) bool {
	// is reports whether the message starts with prefix, and keeps the value that goes with it.
	var value string
	is := func(prefix, key string) bool {
		if len(l.message) < len(prefix) || !strings.EqualFold(l.message[:len(prefix)], prefix) {
			return false
		}
		value = cmp.Or(l.values[key], strings.TrimLeft(l.message[len(prefix):], ": "))
		return true
	}
	report := func(code api.ProblemCode, format string) {
		p := problem.New(code, format, value)
		p.Since = l.time
		s.add(p)
	}

	switch {
	case is("Still connecting to", "address"), is("Still connecting", "address"):
		report(api.DriverSocketMissing, "node-driver-registrar cannot connect to the driver at %s")
	case is("Error connecting to CSI driver", "err"):
		report(api.DriverSocketMissing, "node-driver-registrar cannot connect to the driver: %s")
	case is("Error retreiving CSI driver name", "err") && strings.Contains(value, "DeadlineExceeded"): // spelled as upstream does
		s.Problems = nil
		report(api.DriverSlow, "GetPluginInfo timed out: %s")
	case is("Starting Registration Server", "socketPath"), is("Registration Server started", "socketPath"):
		s.Problems = nil
		if match := socketName.FindStringSubmatch(value); match != nil {
			s.Driver = match[1]
		}
	case is("Failed to listen on socket", "err") &&
		(strings.Contains(value, "permission denied") || strings.Contains(value, "read-only file system")):
		report(api.RegistryDirUnwritable, "node-driver-registrar cannot create the registration socket: %s")
	case is("Received NotifyRegistrationStatus call", "status"):
		s.Registered, s.Rejection = accepted.MatchString(value), ""
	case is("Registration process failed with error", "err"):
		s.Registered, s.Rejection = false, strings.TrimSuffix(value, ", restarting registration container.")
	default:
		return false
	}
	return true
}
