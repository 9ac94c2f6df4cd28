package registration

import (
	"context"
	"errors"
	"time"

	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/sidecar/regsocket"
)

// owner is who has the socket's path.
type owner int

const (
	ownerNone owner = iota // the path is empty, dead or unusable
	ownerSelf
	ownerPeer // another live process; we are in standby
)

// ownership is our claim on the path.
type ownership struct {
	owner owner
	// hasOwned is set once the path has been ours. Until then we take it from a running predecessor. After that
	// we wait for the owner to end: two sidecars that kept taking it back would deregister the driver each time.
	hasOwned bool
	// emptySince is when the path was found empty or dead, and repairAt is when to fill it. Both are zero at other times.
	emptySince, repairAt time.Time

	// createErr is the last failure to create the socket, which stands until createRetryAt.
	createErr     *Problem
	createRetryAt time.Time

	// owesPath is set if a peer with another configuration had the path, and the kubelet has not accepted ours since.
	owesPath bool
	// gaveBack is the rejection for which we gave the path back. It is nil once we own the path again.
	gaveBack *Problem
}

// reason is why the socket is created again. It is the value of a metric's label.
type reason string

const (
	reasonMissing   reason = "missing"
	reasonDead      reason = "dead"
	reasonRejected  reason = "rejected"
	reasonSilent    reason = "silent"
	reasonChanged   reason = "changed"
	reasonRequested reason = "requested"
)

// maintain runs while the path is ours.
func (r *reconciler) maintain(ctx context.Context) {
	s, k := r.socket, &r.socket.kubelet
	s.owner, s.hasOwned = ownerSelf, true
	s.dropPeer()
	if s.owesPath && k.result == resultRejected && diagnose.RejectsConfig(r.explainRejection(), k.lastError) {
		r.giveBack()
		return
	}
	if k.inProgress(r.now) || !r.driver.Reachable {
		// A new socket would interrupt the handshake, or be rejected and add to the kubelet's backoff.
		return
	}
	if r.settings.trackNode && k.result != resultNone {
		r.refreshNode(ctx, k.result == resultAccepted && r.nodeDiffers())
	}
	switch {
	case r.request.needsNewSocket():
		r.create(reasonRequested)
	case r.outdated():
		r.create(reasonChanged)
	case k.result != resultAccepted && (r.due(k.retryAt) || k.deservesEarlyRetry(r.driver.Instance)):
		r.create(k.retryReason)
	}
}

// outdated says whether the kubelet was told something that is no longer true.
func (r *reconciler) outdated() bool {
	s := r.socket
	switch {
	case !s.desired.Equal(s.service.Info.Get()):
		return true
	case s.kubelet.result != resultAccepted:
		return false
	case r.settings.traits.BoundToProcess:
		return s.kubelet.instance != r.driver.Instance
	}
	return r.nodeDiffers() && r.nodeIsAcceptable()
}

// repair runs while the path is empty or its socket is dead.
func (r *reconciler) repair(found regsocket.PathState) {
	s := r.socket
	if found.Kind == regsocket.DeadSocket && s.peer.isAt(found) {
		if s.peer.following() {
			return // its last status may still be on the way
		}
		if r.inherit() {
			return
		}
	}
	s.release()
	if s.emptySince.IsZero() {
		s.emptySince = r.now
	}
	s.repairAt = s.emptySince.Add(s.delayBeforeRepair(found))
	switch {
	case !r.driver.Reachable, !r.due(s.repairAt):
	case found.Kind == regsocket.Missing:
		r.create(reasonMissing)
	default:
		r.create(reasonDead)
	}
}

// delayBeforeRepair leaves the path to a process that has a better claim on it.
func (s *socketState) delayBeforeRepair(found regsocket.PathState) time.Duration {
	switch {
	case s.gaveBack != nil && found.Reserved:
		return reservedDelay
	case s.gaveBack != nil:
		return giveBackDelay
	case s.hasOwned, found.Reserved:
		return repairDelay
	}
	return 0
}

// create makes the kubelet register the plugin again. If the directory cannot be written, a registration that works stays as it is.
func (r *reconciler) create(why reason) {
	s := r.socket
	if !r.due(s.createRetryAt) {
		s.blocked = s.createErr
		return
	}
	// Before the socket appears, so that every connection that it causes counts.
	served, lastConn := s.service.Info.Get(), s.service.LastConn()
	s.service.Info.Store(s.desired)
	if failure, failed := errors.AsType[Problem](s.Create()); failed {
		s.service.Info.Store(served)
		s.blocked, s.createErr, s.createRetryAt = &failure, &failure, r.now.Add(localRetry)
		return
	}
	if s.hasOwned {
		r.totals = withRepair(r.totals, why)
		r.history.Record("Published", "created %s again: %s", s.path, why)
	} else {
		r.history.Record("Published", "created %s", s.path)
	}
	s.kubelet.invalidate(lastConn)
	s.kubelet.awaitResult(r.now, r.jitter())
	s.acquire()
	r.request.markCreated()
}

// giveBack returns the path to the predecessor, so that a mistake in our configuration
// stops the rollout and does not stop the mounts. We stay unready, with the rejection as the cause.
func (r *reconciler) giveBack() {
	s := r.socket
	s.gaveBack = new(r.explainRejection())
	s.gaveBack.Message += "; the socket was given back to the previous pod, and this one does not try again while that pod runs"
	s.owesPath = false
	s.GiveBack()
	s.release()
	r.history.Record("GaveBack", "gave %s back to the previous pod, because the kubelet rejected this one", s.path)
}

func (s *socketState) acquire() {
	s.ownership = ownership{owner: ownerSelf, hasOwned: true, owesPath: s.owesPath}
	s.dropPeer()
}

// release notes that the path has no owner, so that what the kubelet said about it no longer counts.
func (s *socketState) release() {
	s.owner = ownerNone
	s.kubelet.invalidate(s.service.LastConn())
	s.dropPeer()
}

func (s *socketState) block(cause Problem) {
	s.release()
	s.blocked = &cause
}
