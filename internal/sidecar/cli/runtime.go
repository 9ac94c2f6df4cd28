package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// gcPercent makes the smallest heap 1 MB where Go's default makes it 4 MB. We keep less than that alive.
	gcPercent = 25
	// startLimit is how long the tuning waits for the start to end.
	startLimit = 2 * time.Second
)

// tuneRuntime suits Go to a program that mostly sleeps. A user's own setting wins.
// The collector's target is lowered only after the start, since that sets off a collection.
func tuneRuntime(ctx context.Context, followCPULimit bool, awaitStart func(context.Context)) {
	// Each processor has its own caches, and wakes a thread to look for work at every event.
	if os.Getenv("GOMAXPROCS") == "" && !followCPULimit {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOGC") != "" {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(ctx, startLimit)
		defer cancel()
		awaitStart(ctx)
		debug.SetGCPercent(gcPercent)
	}()
}
