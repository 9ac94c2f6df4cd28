// Package finding is a problem as the kubectl plugin reports it.
package finding

import (
	"time"

	"github.com/registrar/registrar/pkg/api"
)

// Finding has the JSON keys of api.Problem. Code is empty where no code fits, and Since where the start is unknown.
type Finding struct {
	Code    api.ProblemCode `json:"code,omitempty"`
	Since   time.Time       `json:"since,omitzero"`
	Message string          `json:"message"`
	Fix     string          `json:"fix,omitempty"`
	Command string          `json:"command,omitempty"`
}

// Of converts a problem.
func Of(p api.Problem) Finding {
	return Finding{Code: p.Code, Since: p.Since.UTC().Truncate(time.Second), Message: p.Message, Fix: p.Fix, Command: p.Command}
}

// Result is the conclusion of a command. It decides the exit status.
type Result string

// The results.
const (
	OK      Result = "ok"
	Failed  Result = "failed"
	Unknown Result = "unknown"
)
