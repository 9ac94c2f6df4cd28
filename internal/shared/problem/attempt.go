package problem

import (
	"strings"
	"time"

	"github.com/registrar/registrar/pkg/api"
)

const nextAttemptPrefix = "The kubelet will try again at about "

// DescribeNextAttempt is a sentence that says when the kubelet will retry a rejection.
func DescribeNextAttempt(at time.Time) string {
	return nextAttemptPrefix + at.UTC().Format(time.TimeOnly) + " UTC."
}

// WithNextAttempt starts a rejection's fix with that sentence. At the end it could be taken for part of a path or a flag.
func WithNextAttempt(p api.Problem, at time.Time) api.Problem {
	p.Fix = DescribeNextAttempt(at) + " " + p.Fix
	return p
}

// WithoutNextAttempt takes it out again, for a text that must not change with each attempt.
func WithoutNextAttempt(fix string) string {
	if strings.HasPrefix(fix, nextAttemptPrefix) {
		_, fix, _ = strings.Cut(fix, ". ")
	}
	return fix
}
