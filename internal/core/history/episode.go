package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// clearDelay lets a problem be detected again after a driver restart, before it counts as cleared.
	clearDelay = 2 * time.Second
	// maxMessages limits the entries of one episode, because some errors have a new request ID each time.
	maxMessages = 5
)

// presence says how the latest snapshot shows a problem.
type presence int

const (
	absent   presence = iota
	listed            // in Status.Problems
	masked            // hidden by a listed problem
	replaced          // by another problem of its group, or by another rejection
)

// episode is one problem, from when it is first seen until it is cleared.
type episode struct {
	// problem is the latest one that was seen. Its Since is zero until it has been listed.
	problem  api.Problem
	presence presence
	// fromRejection is set if the problem came with a rejection, so that each further rejection repeats it.
	fromRejection bool
	// absentSince is zero unless presence is absent. wasMasked says whether it was masked until then.
	absentSince time.Time
	wasMasked   bool

	// entries has one entry for each message. current is the one that is ongoing, if any.
	entries []*entry
	current *entry

	// logged is the problem in this episode's latest log line, and reported says whether "Problem found" was among them.
	logged   api.Problem
	reported bool
}

func (r *Recorder) episode(code api.ProblemCode) *episode {
	for _, e := range r.episodes {
		if e.problem.Code == code {
			return e
		}
	}
	return nil
}

// updateEpisodes applies one snapshot. rejected says that it is the first one after a rejection.
func (r *Recorder) updateEpisodes(now time.Time, status *api.Status, hidden []api.Problem, rejected bool) {
	for _, p := range slices.Concat(status.Problems, hidden) {
		if r.episode(p.Code) == nil {
			r.episodes = append(r.episodes, &episode{problem: api.Problem{Code: p.Code}})
		}
		e := r.episode(p.Code)
		e.fromRejection = e.fromRejection || rejected && p.Message != e.problem.Message
		p.Since = e.problem.Since
		e.problem = p
	}
	for _, e := range r.episodes {
		next := presenceOf(e.problem.Code, status.Problems, hidden)
		if next == absent && e.fromRejection && status.Kubelet.LastError != "" {
			// The kubelet reports only its first error, so only an acceptance shows that an earlier one is gone.
			next = replaced
		}
		switch {
		case next != absent:
			e.absentSince = time.Time{}
		case e.presence != absent:
			e.absentSince, e.wasMasked = now, e.presence == masked
		}
		e.presence = next
		if next == absent || next == replaced {
			e.endEntry(now)
		}
	}
}

func presenceOf(code api.ProblemCode, problems, hidden []api.Problem) presence {
	hides := func(cause, symptom api.ProblemCode) bool {
		return slices.Contains(problem.Lookup(cause).Hides, symptom)
	}
	switch {
	case problem.Find(problems, code) != nil:
		return listed
	// Some symptoms cannot be checked at all while their cause lasts, so they are not in hidden.
	case problem.Find(hidden, code) != nil, slices.ContainsFunc(problems, func(p api.Problem) bool { return hides(p.Code, code) }):
		return masked
	case slices.ContainsFunc(problems, func(p api.Problem) bool { return groupOf(p.Code) == groupOf(code) && !hides(code, p.Code) }):
		return replaced
	}
	return absent
}

// clearEpisodes ends the episodes whose problem is gone, and returns when the next one is due.
func (r *Recorder) clearEpisodes(now time.Time, ready bool) (wake time.Time) {
	r.episodes = slices.DeleteFunc(r.episodes, func(e *episode) bool {
		if e.presence != absent {
			return false
		}
		if len(e.entries) == 0 {
			return true // the problem was never listed
		}
		if due := e.absentSince.Add(clearDelay); now.Before(due) && (!ready || e.wasMasked) {
			wake = earliest(wake, due)
			return false
		}
		// The entry has the time at which the problem ended, and not the later one at which we became sure of that.
		end := e.problem.Since
		for _, entry := range e.entries {
			entry.pinned = false
			if entry.LastTime.After(end) {
				end = entry.LastTime
			}
		}
		code, lasted := e.problem.Code, end.Sub(e.problem.Since).Round(time.Second)
		r.events.add(end, "ProblemCleared", code, fmt.Sprintf("%s, after %s", code, lasted))
		r.log.Info("Problem cleared", "code", string(code), "duration", lasted.String())
		return true
	})
	return wake
}

// recordListed brings the history up to date with a listed problem.
func (e *episode) recordListed(now time.Time, events *eventList, rejected bool) {
	if e.problem.Since.IsZero() {
		e.problem.Since = now
	}
	message := fmt.Sprintf("%s: %s", e.problem.Code, e.problem.Message)
	if e.current != nil && e.current.Message == message {
		if rejected && e.fromRejection {
			e.current.Count++
			e.current.LastTime = now
		}
		return
	}
	e.endEntry(now)
	i := slices.IndexFunc(e.entries, func(old *entry) bool { return old.Message == message })
	switch {
	case len(e.entries) == 0:
		e.current = events.add(now, "ProblemFound", e.problem.Code, message)
		e.entries = append(e.entries, e.current)
	case i < 0 && len(e.entries) < maxMessages:
		e.current = events.add(now, "ProblemChanged", e.problem.Code, message)
		e.entries = append(e.entries, e.current)
	default:
		if i < 0 {
			i = maxMessages - 1 // the last entry stands for all further messages, and shows the latest
		}
		e.current = e.entries[i]
		e.current.Message, e.current.LastTime = message, now
		e.current.Count++
	}
	e.current.Ongoing, e.current.pinned = true, true
}

func (e *episode) endEntry(now time.Time) {
	if e.current != nil {
		e.current.LastTime, e.current.Ongoing = now, false
		e.current = nil
	}
}

func (r *Recorder) setSince(now time.Time, problems []api.Problem) {
	for i := range problems {
		problems[i].Since = now
		if e := r.episode(problems[i].Code); e != nil && !e.problem.Since.IsZero() {
			problems[i].Since = e.problem.Since
		}
	}
}
