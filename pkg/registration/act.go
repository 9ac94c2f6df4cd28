package registration

import (
	"errors"
	"fmt"
	"time"

	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// act carries out a decision. It returns false if there was nothing to do.
func (r *reconciler) act(next action, seen observation) bool {
	s := r.socket
	if seen.path.Kind == regsocket.OtherSocket && seen.path.Linked {
		s.Reserve()
	}
	switch next.kind {
	case create:
		r.create(next.reason, seen)
	case inherit:
		r.inherit(seen)
	case withdraw:
		if !r.succeeded(s.Withdraw(), "Cannot withdraw the registration socket") {
			return false // the kubelet keeps trying, as it would with any other registrar
		}
		s.vacate(seen)
		r.history.Record("Withdrawn", "removed %s while the kubelet would reject the plugin again, so that its backoff does not grow", s.path)
	case giveBack:
		cause := r.explainRejection()
		cause.Message += "; the socket was given back to the previous pod, and this one does not try again while that pod runs"
		if !r.succeeded(s.GiveBack(), "Cannot give the registration socket back") {
			return false
		}
		s.configRejection, s.displaced = &cause, false
		s.vacate(seen)
		r.history.Record("GaveBack", "gave %s back to the previous pod, because the kubelet rejected this one", s.path)
	case recreate:
		s.Recreate()
		s.kubelet.failedHandshake = time.Time{}
	case wait:
		return false
	}
	return true
}

// succeeded logs an error unless it repeats the last one, since each pass tries again.
func (r *reconciler) succeeded(err error, message string) bool {
	last := r.lastFailure
	if r.lastFailure = fmt.Sprint(message, err); err != nil && r.lastFailure != last {
		r.log.Error(err, message, "path", r.socket.path)
	}
	return err == nil
}

func (r *reconciler) create(why reason, seen observation) {
	s := r.socket
	if !r.claimPath(s.Create, seen.now) {
		return
	}
	if s.hasOwned {
		r.totals = withRepair(r.totals, why)
		r.history.Record("Published", "created %s again: %s", s.path, why)
	} else {
		r.history.Record("Published", "created %s", s.path)
	}
	if seen.path.Kind == regsocket.OtherSocket {
		s.displaced = seen.peer.Differs(s.desired)
	}
	if why == reasonRequested || seen.due(s.unverifiedUntil) || !r.settings.traits.DialsEndpoint {
		s.unverified = nil // the kubelet's next result is the best test that we can get
	}
	s.hasOwned = true
	s.kubelet.awaitResult(seen.now, r.jitter())
	r.request.markCreated()
}

func (r *reconciler) inherit(seen observation) {
	s := r.socket
	if !r.claimPath(s.TakeOver, seen.now) {
		return
	}
	s.kubelet = kubeletState{result: resultAccepted, lastContact: seen.peer.Status.LastContact, staleConn: s.kubelet.staleConn}
	s.proven = true
	r.history.Record("Inherited", "took %s over from another sidecar, with its registration", s.path)
}

// claimPath puts our socket at the path. If the registry cannot be written, a registration that works stays as it is.
func (r *reconciler) claimPath(claim func() error, now time.Time) bool {
	s := r.socket
	// Both before the socket appears, because the kubelet may call at once.
	served, lastConn := s.service.Info.Get(), s.service.LastConn()
	s.service.Info.Store(s.desired)
	if failure, failed := errors.AsType[api.Problem](claim()); failed {
		s.service.Info.Store(served)
		s.writeErr, s.writeRetryAt = &failure, now.Add(writeRetry)
		return false
	}
	s.owner, s.configRejection, s.vacantSince, s.hasLinked = ownerSelf, nil, time.Time{}, false
	s.kubelet.invalidate(lastConn)
	s.follower.Stop()
	return true
}
