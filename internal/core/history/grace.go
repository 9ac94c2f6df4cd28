package history

import (
	"slices"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// stableAfter is how long a group must be free of problems before it gets its full grace period again.
	stableAfter = time.Minute
	// maxRelapses is how often a problem may come back within its grace period, however briefly.
	maxRelapses = 5
)

// group stands for the codes that one fault goes through. A driver that restarts, for example, refuses
// connections, has no socket and is not ready. Such codes have the same area and the same grace period.
type group struct {
	area  api.Area
	grace time.Duration
	code  api.ProblemCode // set only for a problem with no grace period, which is a group of its own
}

func groupOf(code api.ProblemCode) group {
	if entry := problem.Lookup(code); entry.Grace > 0 {
		return group{area: entry.Area, grace: entry.Grace}
	}
	return group{code: code}
}

// graceTimer adds up the time for which a group has had a listed problem. It does not start again with
// each code or each crash, because a driver in a crash loop would then never be reported.
type graceTimer struct {
	used    time.Duration
	running bool
	// updated is when it was last seen running.
	updated time.Time
}

// GraceTimers decides when problems have lasted long enough to be reported. The zero value is ready for use.
type GraceTimers struct {
	timers map[group]*graceTimer
}

// Update takes the problems that are listed now. Call it for each snapshot, and before Left.
func (t *GraceTimers) Update(now time.Time, problems []api.Problem) {
	if t.timers == nil {
		t.timers = map[group]*graceTimer{}
	}
	for g, timer := range t.timers {
		if timer.running {
			timer.used += now.Sub(timer.updated)
			timer.updated = now
			timer.running = slices.ContainsFunc(problems, func(p api.Problem) bool { return groupOf(p.Code) == g })
		} else if now.Sub(timer.updated) >= stableAfter {
			delete(t.timers, g)
		}
	}
	for _, p := range problems {
		g := groupOf(p.Code)
		if timer := t.timers[g]; timer == nil {
			t.timers[g] = &graceTimer{running: true, updated: now}
		} else if !timer.running {
			*timer = graceTimer{used: timer.used + g.grace/maxRelapses, running: true, updated: now}
		}
	}
}

// Left says how much longer a problem must last before it is reported. It is 0 if the problem is due.
func (t *GraceTimers) Left(code api.ProblemCode) time.Duration {
	g := groupOf(code)
	if timer := t.timers[g]; timer != nil {
		return max(0, g.grace-timer.used)
	}
	return g.grace
}
