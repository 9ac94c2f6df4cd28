package node

import (
	"testing"
	"time"
)

// Patience is how long a test waits for something that has no time target of its own.
const Patience = 100 * time.Second

// Poll calls check until it returns nil or limit has passed, and returns its last result.
// The pause grows with the wait, so it adds about a twentieth at most to a time that is measured.
func Poll(limit time.Duration, check func() error) error {
	for start := time.Now(); ; {
		err := check()
		waited := time.Since(start)
		if err == nil || waited > limit {
			return err
		}
		time.Sleep(max(100*time.Millisecond, waited/20))
	}
}

// Await is Poll, but ends the test with check's last error.
func Await(t testing.TB, limit time.Duration, check func() error) {
	t.Helper()
	if err := Poll(limit, check); err != nil {
		t.Fatalf("after %v: %v", limit, err)
	}
}
