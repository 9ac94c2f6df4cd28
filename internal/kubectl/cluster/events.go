package cluster

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Event is a Kubernetes Event, whichever of the two Event APIs wrote it.
type Event struct {
	Warning         bool
	Reason, Message string
	First, Last     time.Time
}

// Events are sorted with the latest first.
type Events []Event

// Events returns the Events of one object. By UID, so those of an earlier object of the same name are left out.
func (r *Reader) Events(ctx context.Context, namespace string, uid types.UID) (Events, error) {
	var found Events
	err := List(ctx, r, events, Query{Namespace: namespace, Fields: "involvedObject.uid=" + string(uid)}, func(e *corev1.Event) {
		event := Event{Warning: e.Type == corev1.EventTypeWarning, Reason: e.Reason, Message: e.Message, First: e.FirstTimestamp.Time}
		if event.First.IsZero() {
			event.First = e.EventTime.Time
		}
		times := []time.Time{event.First, e.LastTimestamp.Time}
		if e.Series != nil {
			times = append(times, e.Series.LastObservedTime.Time)
		}
		event.Last = slices.MaxFunc(times, time.Time.Compare)
		found = append(found, event)
	})
	slices.Reverse(found) // names end in the time of creation, which decides within one second
	slices.SortStableFunc(found, func(a, b Event) int { return b.Last.Compare(a.Last) })
	return found, err
}

// Latest returns the latest Event that matches, or nil.
func (e Events) Latest(matches func(Event) bool) *Event {
	if i := slices.IndexFunc(e, matches); i >= 0 {
		return &e[i]
	}
	return nil
}

// LatestWarning returns the latest Warning, or nil.
func (e Events) LatestWarning() *Event {
	return e.Latest(func(event Event) bool { return event.Warning })
}
