package registration

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/drivername"
	"github.com/registrar/registrar/internal/core/histogram"
	"github.com/registrar/registrar/internal/core/history"
	"github.com/registrar/registrar/internal/core/overlay"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/socket/mount"
	"github.com/registrar/registrar/internal/core/task"
	"github.com/registrar/registrar/pkg/api"
)

// reconciler works toward one state: the kubelet knows this plugin as it is now. Whatever wakes it, it makes
// the same pass: it observes, lets decide choose an action, carries that out, and publishes a Status.
// Apart from siblingEnds, its fields belong to the goroutine of run.
type reconciler struct {
	*Registrar
	log      klog.Logger
	history  *history.Recorder
	overlay  *overlay.Overlay
	registry *mount.Dir
	tasks    task.Group

	driver api.DriverState
	// instanceSince is when driver.Instance was first seen.
	instanceSince time.Time
	// siblingEnds counts the ends of other instances of a device plugin.
	siblingEnds atomic.Uint64
	name        drivername.Tracker

	socket           *namedSocket // nil until there is a valid name
	leftoversRemoved bool
	// lastFailure is the last outcome of a withdrawal or a return of the socket.
	lastFailure string
	request     *request
	totals      api.Totals
	durations   histogram.Seconds
}

func newReconciler(ctx context.Context, registrar *Registrar) *reconciler {
	r := &reconciler{Registrar: registrar, log: klog.FromContext(ctx), totals: registrar.Status().Totals}
	r.history = history.NewRecorder(r.log, &registrar.events)
	r.overlay = overlay.FromContext(ctx)
	r.registry = mount.Watch(r.settings.RegistryDir)
	r.tasks.Wake = r.wake.Raise
	r.name.Config = drivername.Config{Fixed: r.settings.Name, IsTaken: r.isNameTaken, Tasks: &r.tasks}
	return r
}

func (r *reconciler) run(ctx context.Context) error {
	if r.overlay.Link != "" {
		r.watchLink(ctx)
	}
	for ctx.Err() == nil {
		driver, driverChanged := r.settings.Driver.State()
		overlayChanged := r.overlay.Changed()
		r.sleep(ctx, driverChanged, overlayChanged, r.pass(ctx, driver))
	}
	stopping := r.Status()
	stopping.State, stopping.Registered, stopping.Ready, stopping.Kubelet.NextAttempt = api.Stopping, false, false, time.Time{}
	r.publish(stopping, nil, time.Now())
	r.request.decide(errStopping)
	r.finishRequest(nil)

	defer r.tasks.Wait()
	err := r.closeSocket()
	if r.overlay.Link != "" {
		err = errors.Join(err, r.closeLink(stopping.Socket))
	}
	return err
}

// pass returns when the next one is due if nothing happens, or the zero time.
func (r *reconciler) pass(ctx context.Context, driver api.DriverState) time.Time {
	now := time.Now()
	r.setDriver(driver, now)
	r.dropAbandonedRequest()
	r.followIdentity(ctx)

	seen, next := observation{now: now}, action{}
	var (
		linkProblem *api.Problem
		deadlines   []time.Time
	)
	if s := r.socket; s != nil {
		seen = r.observe(ctx, now)
		s.record(seen)
		r.check(ctx, &seen)
		if next = decide(s.state, seen); r.act(next, seen) {
			r.wake.Raise() // the next pass sees the effect, and sets the timers
			next.blocked = s.writeErr
		}
		s.recordNodeInfo(seen)
		var nextLink time.Time
		linkProblem, nextLink = r.keepLink(&seen)
		deadlines = append(s.kubelet.deadlines(), next.until, nextLink)
	}
	status, symptoms := r.computeStatus(seen, next.blocked, linkProblem)
	deadlines = append(deadlines, r.publish(status, symptoms, now))
	r.finishRequest(next.blocked)
	return earliestAfter(now, deadlines...)
}

// sleep returns when something has happened. A zero deadline never comes.
func (r *reconciler) sleep(ctx context.Context, driverChanged, overlayChanged <-chan struct{}, deadline time.Time) {
	var timeout <-chan time.Time
	if !deadline.IsZero() {
		timeout = time.After(time.Until(deadline))
	}
	var kubeletEvents <-chan regsocket.Event
	if r.socket != nil {
		kubeletEvents = r.socket.service.Events
	}
	select {
	case <-ctx.Done():
	case <-timeout:
	case <-driverChanged:
	case <-overlayChanged:
	case <-r.wake:
	case event := <-kubeletEvents:
		r.handleKubeletEvent(event)
	case caller := <-r.requests:
		caller.joined <- r.joinRequest(caller.ctx)
	}
}

// setDriver counts the end of another instance of a device plugin as a new start of ours.
// Up to 1.36 the kubelet disconnects a device plugin by name, whichever instance has ended.
func (r *reconciler) setDriver(driver api.DriverState, now time.Time) {
	driver.Instance = instanceOf(driver) + r.siblingEnds.Load()
	if driver.Instance != r.driver.Instance {
		r.instanceSince = now
	}
	r.driver = driver
}

// instanceOf is never 0, which means "unknown" here. A caller's Driver may never count.
func instanceOf(driver api.DriverState) uint64 { return driver.Instance + 1 }

func (r *reconciler) watchSiblings(ctx context.Context, path string, info regsocket.Info) {
	address := cmp.Or(r.driver.Address, info.Endpoint)
	r.tasks.Go(func() {
		r.system.WatchSiblings(ctx, path, info, address, func() {
			r.siblingEnds.Add(1)
			r.wake.Raise()
		})
	})
}
