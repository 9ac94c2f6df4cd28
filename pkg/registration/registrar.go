// Package registration keeps one plugin registered with the kubelet.
//
// A [Registrar] creates a socket in the kubelet's plugins_registry directory, answers the
// kubelet there, and then keeps the registration true: it retries after a rejection, replaces
// a lost socket, registers again when the plugin has changed, and hands over to the next pod
// during an update. No fault ends [Registrar.Run]; faults appear in [Registrar.Status].
//
// The package defines no flags, changes no runtime setting and never exits.
// It logs transitions to the logger in Run's context (see klog.NewContext).
package registration

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"sync/atomic"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// Registrar registers one plugin. Its methods are safe for concurrent use.
type Registrar struct {
	settings settings
	// Tests replace these three.
	system regsocket.System
	open   func(path string, service *regsocket.Service) regsocket.Socket
	jitter func() float64 // in [0, 1)

	status   notify.Value[api.Status]
	events   notify.Value[[]api.Event]
	requests chan caller
	// wake makes the reconciler do another pass.
	wake    notify.Signal
	started atomic.Bool
	stopped chan struct{}
}

// New checks config and touches nothing. An error means that config can never work.
func New(config Config) (*Registrar, error) {
	settings, err := config.complete()
	if err != nil {
		return nil, err
	}
	r := &Registrar{
		settings: settings,
		system:   regsocket.Native(),
		open:     regsocket.Native().Open,
		jitter:   rand.Float64,
		requests: make(chan caller),
		wake:     notify.NewSignal(),
		stopped:  make(chan struct{}),
	}
	r.status.Store(firstStatus(settings))
	return r, nil
}

// Run keeps the plugin registered until ctx ends. It then removes the socket, unless another
// process owns it or is in standby for it, and returns once all its goroutines have ended.
// It fails only if it is called twice or cannot remove the socket.
func (r *Registrar) Run(ctx context.Context) error {
	if r.started.Swap(true) {
		return errors.New("this Registrar has run already: make another with New")
	}
	defer close(r.stopped)
	return newReconciler(ctx, r).run(ctx)
}

// Status returns the latest snapshot.
func (r *Registrar) Status() api.Status { return r.status.Get() }

// Watch yields the current snapshot and then newer ones, until ctx ends or the state
// is Stopping. A slow reader misses snapshots in between, and never delays registration.
func (r *Registrar) Watch(ctx context.Context) iter.Seq[api.Status] {
	return func(yield func(api.Status) bool) {
		for {
			status, outdated := r.status.Load()
			if !yield(status) || status.State == api.Stopping {
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-outdated:
			}
		}
	}
}

// Events returns the latest hundred entries of the history, oldest first.
func (r *Registrar) Events() []api.Event { return append([]api.Event{}, r.events.Get()...) }

// Reregister makes the kubelet register the plugin again, which interrupts mounts for about a second,
// and waits for the result. It returns nil if the kubelet accepts the plugin. Calls share an attempt only
// if it begins after them. If ctx ends before the new socket is created, nothing happens.
func (r *Registrar) Reregister(ctx context.Context) error {
	joined := make(chan *request, 1)
	select {
	case r.requests <- caller{ctx, joined}:
	case <-r.stopped:
		return errStopping
	case <-ctx.Done():
		return ctx.Err()
	}
	request := <-joined
	select {
	case <-request.done:
		return request.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
