package sidecar

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// exitDelay leaves time for one quick repair and for a first probe. It must stay short: from 1.36 the kubelet doubles
	// its pause after each rejection, and if that pause outgrew the container's, a bad pod would stay Ready while it waits.
	exitDelay = 5 * time.Second
	// driverWait is how long node-driver-registrar waits for the driver's socket.
	driverWait = 30 * time.Second
	// probedDriverWait is how long a probed sidecar waits for its first answer before it asks for a restart.
	probedDriverWait = 10 * time.Minute
)

// fatalToUpstream are the faults at which node-driver-registrar exits although the kubelet has not rejected this process:
// it could not create its socket, or it would have tried a registration that we know to fail.
var fatalToUpstream = []api.ProblemCode{
	api.SocketPathTooLong, api.SocketPathOccupied, api.RegistryDirUnwritable, api.DriverNameInvalid,
	api.NodeInfoFailed, api.TopologyChanged, api.WrongEndpointPath, api.KubeletRejected,
}

// exitRule ends a sidecar whose pod has no other way to show a fault. Without a readiness probe, only an exit stops
// a rollout, fires the usual alerts and mounts the host's directories again.
type exitRule struct {
	// probed is set once something has asked for readiness or for the driver's health. The sidecar then never exits,
	// because the driver's liveness probe may depend on it. livenessAsked is set by /healthz and /livez.
	probed, livenessAsked atomic.Bool
	// driverSocket says what is at --csi-address now.
	driverSocket func() socket.Kind
	// callTimeout is the --timeout that node-driver-registrar gives a driver that listens.
	callTimeout time.Duration
	// askForRestart lists problems that fail liveness, in place of those listed before.
	askForRestart func(...api.Problem)

	started, failingSince time.Time
	reachedDriver         bool
}

// await returns the problem for which the sidecar has to exit, or nil when the statuses end.
func (r *exitRule) await(ctx context.Context, watch func(context.Context) iter.Seq[api.Status]) *api.Problem {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	statuses := make(chan api.Status)
	watching.Go(func() {
		for status := range watch(ctx) {
			select {
			case statuses <- status:
			case <-ctx.Done():
			}
		}
	})

	r.started = time.Now()
	var (
		status  api.Status
		timeout <-chan time.Time
	)
	for {
		select {
		case <-ctx.Done():
			return nil
		case status = <-statuses:
		case <-timeout:
		}
		cause, next := r.check(status, time.Now())
		if cause != nil {
			return cause
		}
		if timeout = nil; !next.IsZero() {
			timeout = time.After(time.Until(next))
		}
	}
}

// check returns the cause of an exit, or else when to check again if the status stays the same.
func (r *exitRule) check(status api.Status, now time.Time) (cause *api.Problem, next time.Time) {
	r.reachedDriver = r.reachedDriver || status.Driver.Reachable || status.Socket != ""
	if r.probed.Load() {
		return nil, r.checkProbed(now)
	}
	if cause = r.fault(status); cause == nil {
		r.failingSince = time.Time{}
	} else if r.failingSince.IsZero() {
		r.failingSince = now
	}

	switch {
	case cause != nil:
		next = r.failingSince.Add(exitDelay)
	case r.reachedDriver:
		return nil, time.Time{}
	default:
		if next = r.started.Add(driverWait); !now.Before(next) && r.driverSocket() == socket.Live {
			next = next.Add(r.callTimeout)
		}
		cause = firstError(status, problem.New(api.DriverSlow, "the driver at %s has not answered since the sidecar started", status.Driver.Address))
	}
	if now.Before(next) {
		return nil, next
	}
	return cause, time.Time{}
}

// fault returns what is wrong, if a sidecar that nothing probes must not outlast it.
func (r *exitRule) fault(status api.Status) *api.Problem {
	needsRestart := func(p api.Problem) bool {
		// A socket that is itself the mount dies at each restart of the driver, while the kubelet reaches the new one.
		// An exit would end a registration that works.
		reboundOnHost := p.Code == api.DriverDirGone && status.Registered && r.driverSocket() == socket.Dead
		return problem.FailsLiveness(p) && !reboundOnHost
	}
	if i := slices.IndexFunc(status.Problems, needsRestart); i >= 0 && !r.livenessAsked.Load() {
		return &status.Problems[i]
	}
	if status.Registered {
		return nil
	}
	if status.Kubelet.LastError != "" {
		return firstError(status, problem.New(api.KubeletRejected, "the kubelet rejected the plugin: %s", status.Kubelet.LastError))
	}
	if i := slices.IndexFunc(status.Problems, func(p api.Problem) bool { return slices.Contains(fatalToUpstream, p.Code) }); i >= 0 {
		return &status.Problems[i]
	}
	return nil
}

// checkProbed fails liveness if no driver has ever answered, since a mount that was stale from the start shows no other sign.
func (r *exitRule) checkProbed(now time.Time) (next time.Time) {
	switch limit := r.started.Add(probedDriverWait); {
	case r.reachedDriver:
		r.askForRestart()
	case now.Before(limit):
		return limit
	default:
		r.askForRestart(problem.New(api.DriverDirGone,
			"no driver has answered in the %.0f minutes since the sidecar started, so the mount of the driver's socket may no longer be the host's", probedDriverWait.Minutes()))
	}
	return time.Time{}
}

func firstError(status api.Status, otherwise api.Problem) *api.Problem {
	if i := slices.IndexFunc(status.Problems, func(p api.Problem) bool { return p.Severity == api.SeverityError }); i >= 0 {
		return &status.Problems[i]
	}
	otherwise.Since = status.Since
	return &otherwise
}
