// Package history turns a registration's snapshots into its log and its list of events.
package history

import (
	"fmt"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/text"
	"github.com/registrar/registrar/pkg/api"
)

// MaxEvents is how many events are kept.
const MaxEvents = 100

// Recorder belongs to one goroutine. Readers get the events from the value that it was given.
type Recorder struct {
	log    klog.Logger
	events *notify.Value[[]api.Event]
}

// NewRecorder returns a Recorder that writes to log and to events.
func NewRecorder(log klog.Logger, events *notify.Value[[]api.Event]) *Recorder {
	return &Recorder{log: log, events: events}
}

// Observe records how next differs from previous, and sets the Since fields in next. hidden are the problems that
// are still present, but hidden by one in next. It returns when to call it again if nothing changes, or the zero time.
func (r *Recorder) Observe(previous api.Status, next *api.Status, _ []api.Problem) time.Time {
	next.Since = previous.Since
	if next.State != previous.State {
		next.Since = time.Now()
		r.log.Info("State changed", "driver", text.Printable(next.Name), "from", string(previous.State), "to", string(next.State))
		r.keep("StateChanged", fmt.Sprintf("%s -> %s", previous.State, next.State))
	}
	if said := next.Kubelet.LastError; said != "" && said != previous.Kubelet.LastError {
		r.log.Info("The kubelet rejected the plugin", "kubeletError", text.Printable(said))
	}
	for _, old := range previous.Problems {
		if problem.Find(next.Problems, old.Code) == nil {
			r.log.Info("Problem cleared", "code", string(old.Code))
			r.keep("ProblemCleared", string(old.Code))
		}
	}
	for i := range next.Problems {
		found := &next.Problems[i]
		if known := problem.Find(previous.Problems, found.Code); known != nil {
			found.Since = known.Since
			continue
		}
		found.Since = time.Now()
		r.log.Error(nil, "Problem found", "code", string(found.Code), "message", text.Printable(found.Message), "fix", text.Printable(found.Fix))
		r.keep("ProblemFound", fmt.Sprintf("%s: %s", found.Code, found.Message))
	}
	return time.Time{}
}

// Record notes something that was done to the registration socket.
func (r *Recorder) Record(reason, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	r.log.Info(reason, "message", text.Printable(message))
	r.keep(reason, message)
}

func (r *Recorder) keep(reason, message string) {
	r.events.Update(func(events []api.Event) ([]api.Event, bool) {
		// Readers only ever see the part of the array that was there before.
		return append(events[max(0, len(events)+1-MaxEvents):], api.Event{Time: time.Now(), Reason: reason, Message: message}), true
	})
}
