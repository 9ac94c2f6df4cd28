// Package drivername decides which name to register when the process at the driver's socket gives a new one.
//
// Either the driver was renamed, or another installation's driver has taken the socket. Only the second has
// a registrar of its own, so a new name is adopted if no other registrar advertises it within RenameDelay.
package drivername

import (
	"cmp"
	"context"
	"time"

	"github.com/registrar/registrar/internal/core/task"
)

const (
	// RenameDelay is how long another installation's registrar has to appear.
	RenameDelay = 10 * time.Second
	// probation is how long a registrar that appears for an adopted name counts as that installation's, and not as our successor.
	probation = 10 * time.Minute
)

// Config is what a Tracker needs.
type Config struct {
	// Fixed is the name that the user has set, if any. It never changes.
	Fixed string
	// IsTaken says whether another registrar advertises a name at our endpoint.
	IsTaken func(ctx context.Context, name string) bool
	Tasks   *task.Group
}

// Tracker belongs to one goroutine, and never blocks it.
type Tracker struct {
	Config
	// name is the one that the driver has given and that we register.
	name string
	// former is the name before a rename, until the probation has passed.
	former    string
	renamedAt time.Time
	// check returns the new name if no other registrar has it.
	check task.Task[string]
}

// Confirm takes the name that the driver gives now, and returns the one to register.
// isOurs is false if the process that answers may be another installation's.
func (t *Tracker) Confirm(ctx context.Context, given string) (name string, isOurs bool) {
	free, _ := t.check.Take()
	switch {
	case t.Fixed != "":
		if given == t.Fixed {
			t.name = given
		}
		return t.Fixed, t.name == "" || given == t.name // some plugins never give a name
	case t.name == "", t.name == given:
		t.check.Stop()
	case free == given:
		if t.former, t.renamedAt = cmp.Or(t.former, t.name), time.Now(); t.former == given {
			t.former = ""
		}
	default:
		t.lookForRegistrar(ctx, given)
		return t.name, false
	}
	t.name = given
	return given, true
}

func (t *Tracker) lookForRegistrar(ctx context.Context, name string) {
	if !t.check.Idle() {
		return
	}
	t.check.Start(ctx, t.Tasks, RenameDelay, func(ctx context.Context) string {
		if t.IsTaken(ctx, name) {
			return ""
		}
		return name
	})
}

// NoteOwned is called while we have the name's registration socket. The probation ends only then.
func (t *Tracker) NoteOwned() {
	if time.Since(t.renamedAt) >= probation {
		t.former = ""
	}
}

// Former returns the name before a rename that may yet turn out to be wrong, or "".
func (t *Tracker) Former() string { return t.former }
