package doctor

import (
	"slices"
	"time"

	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

func judge(name, ifPassed string, found ...api.Problem) api.Check {
	if len(found) > 0 {
		return api.Check{Name: name, Result: api.CheckFail, Detail: string(found[0].Code), Problems: found}
	}
	return api.Check{Name: name, Result: api.CheckPass, Detail: ifPassed, Problems: []api.Problem{}}
}

func skip(name, why string) api.Check {
	return api.Check{Name: name, Result: api.CheckSkip, Detail: why, Problems: []api.Problem{}}
}

// newReport dates each problem: from when the sidecar first saw it, or else from now.
func newReport(status registration.Status, checks ...api.Check) api.DoctorReport {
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
	failed := slices.ContainsFunc(checks, func(c api.Check) bool { return c.Result == api.CheckFail })
	return api.DoctorReport{OK: !failed, Checks: checks, KubeletError: status.Kubelet.LastError}
}
