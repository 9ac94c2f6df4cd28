package problem

import (
	"strings"
	"time"

	"github.com/registrar/registrar/pkg/api"
)

const nextAttemptPrefix = "The kubelet waits longer after each failure, and will try again at about "

// DescribeNextAttempt is a sentence that says when the kubelet will retry a rejection.
func DescribeNextAttempt(at time.Time) string {
	return nextAttemptPrefix + at.UTC().Format(time.TimeOnly) + " UTC."
}

// WithNextAttempt adds that sentence to a rejection's fix.
func WithNextAttempt(p api.Problem, at time.Time) api.Problem {
	p.Fix += " " + DescribeNextAttempt(at)
	return p
}

// WithoutNextAttempt takes it out again, for a text that must not change with each attempt.
func WithoutNextAttempt(fix string) string {
	fix, _, _ = strings.Cut(fix, " "+nextAttemptPrefix)
	return fix
}
