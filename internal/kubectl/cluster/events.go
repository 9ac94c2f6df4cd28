package cluster

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Event is a Kubernetes Event, whichever of the two Event APIs wrote it.
type Event struct {
	Warning         bool
	Reason, Message string
	// Source is the component that has recorded the Event.
	Source      string
	First, Last time.Time
}

// EventOf converts an Event.
func EventOf(e *corev1.Event) Event {
	event := Event{Warning: e.Type == corev1.EventTypeWarning, Reason: e.Reason, Message: e.Message, Source: e.ReportingController, First: e.FirstTimestamp.Time}
	if event.First.IsZero() {
		event.First = e.EventTime.Time
	}
	times := []time.Time{event.First, e.LastTimestamp.Time}
	if e.Series != nil {
		times = append(times, e.Series.LastObservedTime.Time)
	}
	event.Last = slices.MaxFunc(times, time.Time.Compare)
	return event
}

var podTimeout = regexp.MustCompile(`^Unable to attach or mount volumes: .*(timed out waiting for the condition|context deadline exceeded)$`)

// IsPodTimeout is true for the kubelet's reminder that a pod still waits for its volumes. Another Event has the reason.
func (e Event) IsPodTimeout() bool { return podTimeout.MatchString(e.Message) }

// Events are sorted with the latest first.
type Events []Event

// Events returns the Events of one object. By UID, so those of an earlier object of the same name are left out.
func (v *View) Events(object metav1.Object) (Events, error) {
	uids := []string{string(object.GetUID())}
	if static := object.GetAnnotations()[corev1.MirrorPodAnnotationKey]; static != "" {
		uids = append(uids, static) // the kubelet knows a static pod by another UID than the API server does
	}
	// The Events of an object that has no namespace are in the default one.
	query := Query{Namespace: cmp.Or(object.GetNamespace(), metav1.NamespaceDefault), Field: eventObject}
	var found Events
	var failed error
	for _, query.Value = range uids {
		events, err := List(v, CoreEvents, query)
		failed = cmp.Or(failed, err)
		for _, e := range events {
			found = append(found, EventOf(e))
		}
	}
	slices.Reverse(found) // names end in the time of creation, which decides within one second
	slices.SortStableFunc(found, func(a, b Event) int { return b.Last.Compare(a.Last) })
	return found, failed
}

// Latest returns the latest Event that matches, or nil.
func (e Events) Latest(matches func(Event) bool) *Event {
	if i := slices.IndexFunc(e, matches); i >= 0 {
		return &e[i]
	}
	return nil
}

// LatestOf returns the latest Event that has one of the reasons, or nil.
func (e Events) LatestOf(reasons ...string) *Event {
	return e.Latest(func(event Event) bool { return slices.Contains(reasons, event.Reason) })
}

// LatestWarning returns the latest Warning that has a reason, or else the latest of any kind, or nil.
func (e Events) LatestWarning() *Event {
	return cmp.Or(e.Latest(func(event Event) bool { return event.Warning && !event.IsPodTimeout() }), e.Latest(Event.IsPodTimeout))
}
