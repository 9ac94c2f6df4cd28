package testutil

import (
	"fmt"
	"testing"
	"time"
)

// Poll calls check until it returns nil or the timeout has passed, and returns its last result.
// The pause grows with the wait, so a short wait ends quickly and a long one causes little load.
func Poll(timeout time.Duration, check func() error) error {
	for start := time.Now(); ; {
		err := check()
		waited := time.Since(start)
		if err == nil || waited > timeout {
			return err
		}
		time.Sleep(min(max(2*time.Millisecond, waited/10), time.Second))
	}
}

// Await is Poll, but ends the test with check's last error.
func Await(t testing.TB, timeout time.Duration, check func() error) {
	t.Helper()
	if err := Poll(timeout, check); err != nil {
		t.Fatalf("timed out after %v: %v", timeout, err)
	}
}

// Eventually waits until met returns true. Its timeout only ends a failing test, and measures nothing.
func Eventually(t testing.TB, what string, met func() bool) {
	t.Helper()
	Await(t, 30*time.Second, func() error {
		if met() {
			return nil
		}
		return fmt.Errorf("still waiting until %s", what)
	})
}
