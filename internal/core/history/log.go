package history

import (
	"slices"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// The messages of the log lines that describe a problem. The kubectl plugin reads them.
const (
	messagePending  = "Problem pending"
	messageFound    = "Problem found"
	messagePersists = "Problem persists"
)

// repeatInterval keeps a lasting error within reach of "kubectl logs --since", and of log stores with a short retention.
const repeatInterval = 10 * time.Minute

// logEpisodes logs what is new about the listed problems, ends the log with the most important one,
// and returns when it has more to log.
func (r *Recorder) logEpisodes(now time.Time, problems []api.Problem) (wake time.Time) {
	r.grace.Update(now, problems)
	repeat := !r.nextRepeat.IsZero() && !now.Before(r.nextRepeat)
	var cause *api.Problem
	// A snapshot lists the most basic problem first, and the log ends with it.
	for _, p := range slices.Backward(problems) {
		e := r.episode(p.Code)
		left := r.grace.Left(p.Code)
		switch {
		case !e.reported && left > 0:
			wake = earliest(wake, now.Add(left))
			if e.logged.Code == "" {
				r.log.problem(messagePending, p)
			}
		case !e.reported:
			e.reported = true
			r.log.problem(messageFound, p)
		case p != e.logged, repeat && !isWarning(p):
			r.log.problem(messagePersists, p)
		}
		e.logged = p
		if e.reported && (cause == nil || isWarning(*cause) || !isWarning(p)) {
			cause = &p
		}
	}
	r.log.endWith(cause)

	switch {
	case cause == nil || isWarning(*cause):
		r.nextRepeat = time.Time{}
	case repeat || r.nextRepeat.IsZero():
		r.nextRepeat = now.Add(repeatInterval)
	}
	return earliest(wake, r.nextRepeat)
}

func isWarning(p api.Problem) bool {
	return p.Severity == api.SeverityWarning || problem.Lookup(p.Code).Warning
}
