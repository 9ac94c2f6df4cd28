// Package task runs slow calls beside a loop that must not block. The loop is woken when a call ends, and takes its result.
package task

import (
	"context"
	"sync"
	"time"
)

// Group is the goroutines of one loop.
type Group struct {
	// Wake tells the loop that there is a result. It must not block.
	Wake func()
	sync.WaitGroup
}

// Task is at most one call at a time. It belongs to the loop's goroutine, and its zero value is idle.
type Task[T any] struct {
	done   chan T // nil while it is idle
	cancel context.CancelFunc
}

// Start makes the call after a delay, in place of one that has not been taken.
func (t *Task[T]) Start(ctx context.Context, group *Group, delay time.Duration, call func(context.Context) T) {
	t.Stop()
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan T, 1)
	t.done, t.cancel = done, cancel
	group.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(delay):
			done <- call(ctx)
			group.Wake()
		}
	})
}

// Idle is false from Start until the result is taken or discarded.
func (t *Task[T]) Idle() bool { return t.done == nil }

// Take returns the result once, if there is one. It does not block.
func (t *Task[T]) Take() (result T, ok bool) {
	select {
	case result = <-t.done:
		t.Stop()
		return result, true
	default:
		return result, false
	}
}

// Stop cancels the call and discards its result.
func (t *Task[T]) Stop() {
	if !t.Idle() {
		t.cancel()
		t.done = nil
	}
}
