package node

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// Entry is a driver's entry in the CSINode object. The zero value means that it has none.
type Entry struct {
	Name         string
	NodeID       string
	TopologyKeys []string
	Allocatable  struct{ Count int }
}

// Present says whether the driver has an entry.
func (e Entry) Present() bool { return e.Name != "" }

// EntryWatch is the history of one driver's entry. It comes from a watch, so it misses no gap.
type EntryWatch struct {
	t      testing.TB
	driver string

	mu      sync.Mutex
	history []sighting // oldest first, never empty
	err     error
}

type sighting struct {
	at    time.Time
	entry Entry
}

// WatchEntry records a driver's entry from now until the test ends.
func WatchEntry(t testing.TB, driver string) *EntryWatch {
	t.Helper()
	return First.WatchEntry(t, driver)
}

// WatchEntry records a driver's entry for this node from now until the test ends.
func (m Machine) WatchEntry(t testing.TB, driver string) *EntryWatch {
	t.Helper()
	// Version 0 starts from the cache as it is. With an old etcd, asking for the newest can time out.
	events, err := open("/apis/storage.k8s.io/v1/csinodes?watch=true&resourceVersion=0&fieldSelector=metadata.name=" + m.Name())
	if err != nil {
		t.Fatal(err)
	}
	w := &EntryWatch{t: t, driver: driver, history: []sighting{{at: time.Now()}}}
	var following sync.WaitGroup
	following.Go(func() { w.follow(events) })
	t.Cleanup(func() {
		events.Close()
		following.Wait()
	})
	return w
}

// Current returns the entry as last seen.
func (w *EntryWatch) Current() Entry {
	history := w.snapshot()
	return history[len(history)-1].entry
}

// Reached waits up to Timeout for the entry to satisfy want, and returns since when it has.
func (w *EntryWatch) Reached(want func(Entry) bool) (since time.Time, err error) {
	err = testutil.Poll(Timeout, func() error {
		history := w.snapshot()
		first := len(history)
		for first > 0 && want(history[first-1].entry) {
			first--
		}
		if first == len(history) {
			return fmt.Errorf("the CSINode entry of %s is still %+v", w.driver, history[first-1].entry)
		}
		since = history[first].at
		return nil
	})
	return since, err
}

// Await is Reached, but ends the test if the entry never gets there.
func (w *EntryWatch) Await(want func(Entry) bool) time.Time {
	w.t.Helper()
	since, err := w.Reached(want)
	if err != nil {
		w.t.Fatal(err)
	}
	return since
}

// Absence adds up how long the driver has been without an entry since start.
func (w *EntryWatch) Absence(start time.Time) time.Duration {
	var total time.Duration
	end := time.Now()
	for _, seen := range slices.Backward(w.snapshot()) {
		if !seen.entry.Present() {
			total += min(end.Sub(seen.at), end.Sub(start))
		}
		if end = seen.at; end.Before(start) {
			break
		}
	}
	return total
}

func (w *EntryWatch) snapshot() []sighting {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		w.t.Fatalf("the watch of CSINode ended: %v", w.err)
	}
	return w.history
}

func (w *EntryWatch) follow(events io.Reader) {
	for decoder := json.NewDecoder(events); ; {
		var event struct {
			Type   string
			Object struct{ Spec struct{ Drivers []Entry } }
		}
		err := decoder.Decode(&event)
		seen := sighting{at: time.Now()}
		for _, entry := range event.Object.Spec.Drivers {
			if entry.Name == w.driver && event.Type != "DELETED" {
				seen.entry = entry
			}
		}
		w.mu.Lock()
		w.history, w.err = append(w.history, seen), err
		w.mu.Unlock()
		if err != nil {
			return
		}
	}
}
