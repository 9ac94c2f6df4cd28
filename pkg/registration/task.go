package registration

import (
	"context"
	"sync"
	"time"
)

// task is a call that runs beside the reconciler, because it can take minutes.
type task[T any] struct {
	// done delivers the result. It is nil unless the call is running.
	done   chan T
	cancel context.CancelFunc
}

// start replaces a call that is still running.
func (t *task[T]) start(ctx context.Context, tasks *sync.WaitGroup, timeout time.Duration, call func(context.Context) T) {
	t.stop()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	done := make(chan T, 1)
	t.done, t.cancel = done, cancel
	tasks.Go(func() { done <- call(ctx) })
}

func (t *task[T]) running() bool { return t.done != nil }

// stop discards the result. Call it after receiving one, too.
func (t *task[T]) stop() {
	if t.running() {
		t.cancel()
		t.done = nil
	}
}
