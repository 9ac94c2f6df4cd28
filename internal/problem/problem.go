// Package problem is the one catalogue of what can be wrong. It feeds the log,
// the JSON, the metrics, the status page, doctor and the troubleshooting guide.
package problem

import (
	"fmt"
	"time"

	"github.com/registrar/registrar/internal/text"
)

// Code names a kind of problem. Released codes never change.
type Code string

// Problem is one thing that is wrong now.
type Problem struct {
	Code Code `json:"code"`
	// Since is when the problem was first seen. It stays the same while the problem lasts.
	Since time.Time `json:"since"`
	// Message says what is wrong, with the actual values.
	Message string `json:"message"`
	// Fix says what to do.
	Fix string `json:"fix"`
}

// New describes a problem and gives it the catalogue's fix. Whoever keeps track of it sets Since.
func New(code Code, format string, args ...any) Problem {
	return Problem{Code: code, Message: text.Clip(fmt.Sprintf(format, args...), text.MaxLen), Fix: fixFor(code)}
}

// WithFix replaces the catalogue's fix with one that knows the actual values.
func (p Problem) WithFix(format string, args ...any) Problem {
	p.Fix = text.Clip(fmt.Sprintf(format, args...), text.MaxLen)
	return p
}

// Error lets a problem travel as an error.
func (p Problem) Error() string { return p.Message }

// Find returns the first problem with the code, or nil.
func Find(problems []Problem, code Code) *Problem {
	for i := range problems {
		if problems[i].Code == code {
			return &problems[i]
		}
	}
	return nil
}
