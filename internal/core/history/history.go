// Package history turns a registration's snapshots into its log and its list of events.
//
// Both record episodes and not attempts: a fault that lasts for hours takes as much room as one that lasts a minute.
package history

import (
	"fmt"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// retryVerbosity is the level at which the steps of each retry are logged.
const retryVerbosity = 4

// Recorder belongs to one goroutine. Readers get the events from the value that it was given.
type Recorder struct {
	log    *problemLog
	events eventList

	// state is the last state that was recorded. It stays Rejected during a retry.
	state    api.State
	episodes []*episode
	grace    GraceTimers
	// nextRepeat is when the errors that last are logged again.
	nextRepeat time.Time
}

// NewRecorder returns a Recorder that writes to log and to events.
func NewRecorder(log klog.Logger, events *notify.Value[[]api.Event]) *Recorder {
	return &Recorder{log: newProblemLog(log), events: eventList{readers: events}}
}

// Observe records how next differs from previous, and sets the Since fields in next. hidden are the problems that
// are still present, but hidden by one in next. It returns when to call it again if nothing changes, or the zero time.
func (r *Recorder) Observe(previous api.Status, next *api.Status, hidden []api.Problem) time.Time {
	defer r.events.flush()
	now := time.Now()
	r.observeState(now, previous, next)
	if next.ReadySince = previous.ReadySince; next.Ready != previous.Ready {
		next.ReadySince = now
	}
	if next.State == api.Stopping {
		// The problems have not ended, so the log of a stopped container ends with their cause.
		r.setSince(now, next.Problems)
		r.log.close()
		return time.Time{}
	}
	if next.Registered {
		r.events.endOutage()
	}
	message := next.Kubelet.LastError
	isNew := message != "" && message != previous.Kubelet.LastError
	if isNew {
		r.log.Info("The kubelet rejected the plugin", "kubeletError", text.Printable(message))
	}

	// A sidecar in standby learns of a rejection from the owner, with no attempt of its own.
	rejected := isNew || message != "" && next.Attempts > previous.Attempts
	r.updateEpisodes(now, next, hidden, rejected)
	clearAt := r.clearEpisodes(now, next.Ready)
	for _, p := range next.Problems {
		r.episode(p.Code).recordListed(now, &r.events, rejected)
	}
	r.setSince(now, next.Problems)
	return earliest(clearAt, r.logEpisodes(now, next.Problems))
}

func (r *Recorder) observeState(now time.Time, previous api.Status, next *api.Status) {
	if r.state == "" {
		r.state = previous.State
	}
	next.Since = previous.Since
	if next.State == previous.State {
		return
	}
	level := retryVerbosity
	retrying := r.state == api.Rejected && (next.State == api.Registering || next.State == api.WaitingForKubelet)
	from := previous.State
	if !retrying && next.State != r.state {
		from, r.state, next.Since = r.state, next.State, now
		if r.events.addOrCount(now, "StateChanged", fmt.Sprintf("%s -> %s", from, next.State)) {
			level = 0
		}
	}
	r.log.V(level).Info("State changed", "driver", text.Printable(next.Name), "from", string(from), "to", string(next.State))
}

// Record notes something that was done to the registration socket.
func (r *Recorder) Record(reason, format string, args ...any) {
	defer r.events.flush()
	message, level := fmt.Sprintf(format, args...), retryVerbosity
	isRetry := reason == "Published" && r.state == api.Rejected
	if r.events.addOrCount(time.Now(), reason, message) && !isRetry {
		level = 0
	}
	r.log.V(level).Info(reason, "message", text.Printable(message))
}

// earliest ignores a zero time.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
