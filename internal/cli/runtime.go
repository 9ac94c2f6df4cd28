package cli

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/registrar/registrar/pkg/registration"
)

const (
	// gcPercent makes the smallest heap 1 MB where Go's default makes it 4 MB. We keep less than that alive.
	gcPercent = 25
	// startLimit is how long the tuning waits for the kubelet's first verdict.
	startLimit = 2 * time.Second
)

// tuneRuntime suits Go to a program that mostly sleeps. A user's own setting wins.
// The collector's target is lowered only after the start, since that sets off a collection.
func tuneRuntime(ctx context.Context, registrar *registration.Registrar, getenv func(string) string, followCPULimit bool) {
	// Each processor has its own caches, and wakes a thread to look for work at every event.
	if getenv("GOMAXPROCS") == "" && !followCPULimit {
		runtime.GOMAXPROCS(1)
	}
	if getenv("GOGC") != "" {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(ctx, startLimit)
		defer cancel()
		for status := range registrar.Watch(ctx) {
			if status.Attempts > 0 {
				break
			}
		}
		debug.SetGCPercent(gcPercent)
	}()
}
