package registration

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/text"
)

const maxEvents = 100

// journal writes transitions to the log and to the list of events. Nothing else is logged.
type journal struct {
	log    klog.Logger
	events *notify.Value[[]Event]
}

// compare records how next differs from previous, and carries over the start times of what has not changed.
func (j *journal) compare(previous Status, next *Status) {
	next.Since = previous.Since
	if next.State != previous.State {
		next.Since = time.Now()
		j.log.Info("State changed", "driver", text.Printable(next.Name), "from", string(previous.State), "to", string(next.State))
		j.keep("StateChanged", fmt.Sprintf("%s -> %s", previous.State, next.State))
	}
	if said := next.Kubelet.LastError; said != "" && said != previous.Kubelet.LastError {
		j.log.Info("The kubelet rejected the plugin", "kubeletError", text.Printable(said))
	}
	for _, old := range previous.Problems {
		if problem.Find(next.Problems, old.Code) == nil {
			j.log.Info("Problem cleared", "code", string(old.Code))
			j.keep("ProblemCleared", string(old.Code))
		}
	}
	next.Problems = slices.Clone(next.Problems)
	for i := range next.Problems {
		found := &next.Problems[i]
		if known := problem.Find(previous.Problems, found.Code); known != nil {
			found.Since = known.Since
			continue
		}
		found.Since = time.Now()
		j.log.Error(nil, "Problem found", "code", string(found.Code), "message", text.Printable(found.Message), "fix", text.Printable(found.Fix))
		j.keep("ProblemFound", fmt.Sprintf("%s: %s", found.Code, found.Message))
	}
}

// record notes something that was done to the socket.
func (j *journal) record(reason, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	j.log.Info(reason, "message", text.Printable(message))
	j.keep(reason, message)
}

func (j *journal) keep(reason, message string) {
	j.events.Update(func(events []Event) ([]Event, bool) {
		// Readers only ever see the part of the array that was there before.
		return append(events[max(0, len(events)+1-maxEvents):], Event{time.Now(), reason, message}), true
	})
}
