package api

import (
	"fmt"
	"strings"
	"time"
)

// Problem is one thing that is wrong now. It is comparable, and it is an error.
type Problem struct {
	Code ProblemCode `json:"code"`
	// Since is when the problem was first noticed. It stays the same while the problem lasts.
	Since time.Time `json:"since"`
	// Message says what is wrong, with the actual values.
	Message string `json:"message"`
	// Fix says what to do.
	Fix string `json:"fix"`
	// Command is the shell command that Fix refers to, if there is one. It runs as written.
	Command string `json:"command,omitempty"`
	// Area and Severity follow from Code. They are empty for a code that this release does not know.
	Area     Area     `json:"area,omitempty"`
	Severity Severity `json:"severity,omitempty"`
}

// Error returns the message.
func (p Problem) Error() string { return p.Message }

// WithFix returns a copy with another fix and no command. A fix of over 4 KiB is cut.
func (p Problem) WithFix(format string, args ...any) Problem {
	const maxLen = 4096
	fix, mark := fmt.Sprintf(format, args...), ""
	if len(fix) > maxLen {
		fix, mark = fix[:maxLen], "…"
	}
	p.Fix, p.Command = strings.ToValidUTF8(fix, "\uFFFD")+mark, ""
	return p
}

// WithCommand returns a copy with another command.
func (p Problem) WithCommand(command string) Problem {
	p.Command = command
	return p
}

// Area is the part of the system that a problem is in. The checks of doctor have the same names.
type Area string

// The areas.
const (
	AreaDriver       Area = "driver"       // the driver, as the registrar reaches it
	AreaRegistry     Area = "registry"     // the registration socket and its directory
	AreaEndpoint     Area = "endpoint"     // the driver, as the kubelet reaches it
	AreaPlugins      Area = "plugins"      // other plugins on the node
	AreaPort         Area = "port"         // the sidecar's HTTP port
	AreaCluster      Area = "cluster"      // the API server and its objects
	AreaTaint        Area = "taint"        // the Node's startup taints
	AreaRegistration Area = "registration" // the kubelet's result
)

// Severity says how serious a problem is.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // something does not work, or will stop working
	SeverityWarning Severity = "warning" // probably a mistake, but it does not fail doctor
)
