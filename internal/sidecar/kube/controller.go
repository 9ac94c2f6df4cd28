package kube

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/pkg/api"
)

// Registrar is what every controller needs of a *registration.Registrar.
type Registrar interface {
	Status() api.Status
	Watch(ctx context.Context) iter.Seq[api.Status]
	Report(source string, problems ...api.Problem)
}

// RunController calls reconcile until ctx ends: when the status changes, when changed is raised,
// and at the time that reconcile last returned, unless that is zero.
func RunController(ctx context.Context, r Registrar, changed notify.Signal, reconcile func(context.Context) time.Time) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() {
		for range r.Watch(ctx) {
			changed.Raise()
		}
	})
	for ctx.Err() == nil {
		var due <-chan time.Time
		if next := reconcile(ctx); !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-due:
		}
	}
}

// RunWatchController is RunController for a controller that also depends on an object, as in [Watch].
func RunWatchController[T any](ctx context.Context, c *Client, collection string, r Registrar, reconcile func(context.Context, Observation[T]) time.Time) {
	var latest notify.Value[Observation[T]]
	changed := notify.NewSignal()
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() {
		Watch(ctx, c, collection, func(o Observation[T]) {
			latest.Store(o)
			changed.Raise()
		})
	})
	RunController(ctx, r, changed, func(ctx context.Context) time.Time { return reconcile(ctx, latest.Get()) })
}
