package history

import (
	"slices"
	"sort"
	"time"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/pkg/api"
)

// MaxEvents is how many events are kept.
const MaxEvents = 100

// eventList is the history, oldest first. Its entries change in place, so readers get a copy.
type eventList struct {
	readers *notify.Value[[]api.Event]
	entries []*entry
}

type entry struct {
	api.Event
	// pinned keeps the start of a problem in the list while the problem lasts.
	pinned bool
	// countsRepeats is set until the outage in which the entry was added ends.
	countsRepeats bool
}

func (l *eventList) add(at time.Time, reason string, code api.ProblemCode, message string) *entry {
	if len(l.entries) == MaxEvents {
		oldest := max(0, slices.IndexFunc(l.entries, func(e *entry) bool { return !e.pinned }))
		l.entries = slices.Delete(l.entries, oldest, oldest+1)
	}
	added := &entry{Event: api.Event{Time: at, LastTime: at, Count: 1, Reason: reason, Code: code, Message: message}}
	position := sort.Search(len(l.entries), func(i int) bool { return l.entries[i].Time.After(at) })
	l.entries = slices.Insert(l.entries, position, added)
	return added
}

// addOrCount adds an entry and returns true, unless the same thing has already happened in this outage.
func (l *eventList) addOrCount(now time.Time, reason, message string) bool {
	for _, e := range l.entries {
		if e.countsRepeats && e.Reason == reason && e.Message == message {
			e.Count++
			e.LastTime = now
			return false
		}
	}
	l.add(now, reason, "", message).countsRepeats = true
	return true
}

func (l *eventList) endOutage() {
	for _, e := range l.entries {
		e.countsRepeats = false
	}
}

// flush gives the readers a new copy, if anything has changed.
func (l *eventList) flush() {
	if slices.EqualFunc(l.entries, l.readers.Get(), func(e *entry, old api.Event) bool { return e.Event == old }) {
		return
	}
	events := make([]api.Event, len(l.entries))
	for i, e := range l.entries {
		events[i] = e.Event
	}
	l.readers.Store(events)
}
