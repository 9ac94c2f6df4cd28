package cli

import (
	"runtime"
	"runtime/debug"
)

const (
	// gcPercent makes the smallest heap 1 MB where Go's default makes it 4 MB. We keep less than that alive.
	gcPercent = 25
)

// tuneRuntime suits Go to a program that mostly sleeps. A user's own setting wins.
func tuneRuntime(getenv func(string) string, followCPULimit bool) {
	// Each processor has its own caches, and wakes a thread to look for work at every event.
	if getenv("GOMAXPROCS") == "" && !followCPULimit {
		runtime.GOMAXPROCS(1)
	}
	if getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
