package doctor

import (
	"slices"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// newCheck passes with detail if there is no problem. Otherwise the most severe problem decides the result.
func newCheck(area api.Area, detail string, found ...api.Problem) api.Check {
	if i := slices.IndexFunc(found, isError); i >= 0 {
		return api.Check{Name: string(area), Result: api.CheckFail, Detail: string(found[i].Code), Problems: found}
	}
	if len(found) > 0 {
		return api.Check{Name: string(area), Result: api.CheckWarn, Detail: string(found[0].Code), Problems: found}
	}
	return withResult(area, api.CheckPass, detail)
}

// withResult returns a check that has no problem to show.
func withResult(area api.Area, result api.CheckResult, detail string) api.Check {
	return api.Check{Name: string(area), Result: result, Detail: detail, Problems: []api.Problem{}}
}

// skipUnless returns a skipped check, unless there are problems to show.
func skipUnless(area api.Area, why string, found ...api.Problem) api.Check {
	if len(found) > 0 {
		return newCheck(area, "", found...)
	}
	return withResult(area, api.CheckSkip, why)
}

// isError is also true for a problem of unknown severity.
func isError(p api.Problem) bool { return p.Severity != api.SeverityWarning }

// merge adds to preferred the other problems whose codes it lacks.
func merge(preferred, others []api.Problem) []api.Problem {
	return slices.Concat(preferred, slices.DeleteFunc(others, func(p api.Problem) bool { return problem.Find(preferred, p.Code) != nil }))
}

// report words each problem for the sidecar, and dates it: from when the sidecar first saw it, or else from now.
func (r *run) report(checks ...api.Check) api.DoctorReport {
	for _, check := range checks {
		for i, found := range check.Problems {
			if known := problem.Find(r.status.Problems, found.Code); known != nil {
				found.Since = known.Since
			} else if found.Since.IsZero() {
				found.Since = time.Now()
			}
			check.Problems[i] = r.Reword(found)
		}
	}
	failed := slices.ContainsFunc(checks, func(c api.Check) bool { return c.Result == api.CheckFail })
	return api.DoctorReport{OK: !failed, Checks: checks, KubeletError: r.status.Kubelet.LastError}
}
