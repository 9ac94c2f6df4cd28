// Package notify passes the newest of a series of immutable values between goroutines.
package notify

import "sync"

// Value holds the newest T. Its zero value is ready for use.
type Value[T any] struct {
	mu       sync.Mutex
	value    T
	outdated chan struct{}
}

// Load returns the value and a channel that is closed when there is a newer one.
func (v *Value[T]) Load() (T, <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.outdated == nil {
		v.outdated = make(chan struct{})
	}
	return v.value, v.outdated
}

// Get returns the value.
func (v *Value[T]) Get() T {
	value, _ := v.Load()
	return value
}

// Store replaces the value.
func (v *Value[T]) Store(value T) {
	v.Update(func(T) (T, bool) { return value, true })
}

// Update replaces the value with what change makes of it, if change says that this differs.
func (v *Value[T]) Update(change func(T) (T, bool)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	value, differs := change(v.value)
	if !differs {
		return
	}
	v.value = value
	if v.outdated != nil {
		close(v.outdated)
		v.outdated = nil
	}
}

// Signal wakes one goroutine. Calls that come before it has woken count as one.
type Signal chan struct{}

// NewSignal returns a Signal that has not been raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
