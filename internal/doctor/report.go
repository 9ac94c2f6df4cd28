package doctor

import (
	"slices"
	"time"

	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/registration"
)

// Report is the outcome of an examination.
type Report struct {
	// OK says that no check failed.
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
	// KubeletError is the kubelet's latest rejection, verbatim.
	KubeletError string `json:"kubeletError,omitempty"`
}

// Check is one link of the chain.
type Check struct {
	Name     string            `json:"name"`
	Result   Result            `json:"result"`
	Detail   string            `json:"detail"`
	Problems []problem.Problem `json:"problems"`
}

// Result is how a check ended.
type Result string

// The results.
const (
	Pass Result = "pass"
	Fail Result = "fail"
	Skip Result = "skip"
)

func judge(name, ifPassed string, found ...problem.Problem) Check {
	if len(found) > 0 {
		return Check{Name: name, Result: Fail, Detail: string(found[0].Code), Problems: found}
	}
	return Check{Name: name, Result: Pass, Detail: ifPassed, Problems: []problem.Problem{}}
}

func skip(name, why string) Check {
	return Check{Name: name, Result: Skip, Detail: why, Problems: []problem.Problem{}}
}

// newReport dates each problem: from when the sidecar first saw it, or else from now.
func newReport(status registration.Status, checks ...Check) Report {
	for _, check := range checks {
		for i := range check.Problems {
			found := &check.Problems[i]
			if known := problem.Find(status.Problems, found.Code); known != nil {
				found.Since = known.Since
			} else if found.Since.IsZero() {
				found.Since = time.Now()
			}
		}
	}
	failed := slices.ContainsFunc(checks, func(c Check) bool { return c.Result == Fail })
	return Report{OK: !failed, Checks: checks, KubeletError: status.Kubelet.LastError}
}
