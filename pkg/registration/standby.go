package registration

import (
	"context"

	"github.com/registrar/registrar/internal/regsocket"
)

// standBy runs while another live process has the path. We take the path from it at our start, and if it freezes.
func (r *reconciler) standBy(ctx context.Context, found regsocket.PathState) {
	s := r.socket
	if !s.peer.isAt(found) || !s.peer.following() && r.due(s.peer.retryAt) {
		r.followPeer(ctx, found)
	}
	p := s.peer
	if p.contact == contactPending {
		return // what we knew stands for the moment that the answer takes
	}
	r.correctPeer()
	s.owner, s.replacedWorking = ownerPeer, false
	s.kubelet = kubeletState{lastContact: s.kubelet.lastContact, staleConn: s.service.LastConn(), retryReason: reasonSilent}

	switch {
	case p.isForeign(s.desired), !r.driver.Reachable:
	case s.gaveBack != nil:
		if r.request.needsNewSocket() {
			r.replacePeer(reasonRequested)
		}
	case p.frozen():
		r.replacePeer(reasonDead) // the kubelet may have called it in the meantime, so nothing is inherited
	case s.hasOwned:
	case p.following() && p.Status != nil && p.Status.InFlight:
	case !p.following() || !r.inherit():
		r.replacePeer(reasonChanged)
	}
}

// replacePeer registers again. If the kubelet then rejects what we do differently, maintain gives the path back.
func (r *reconciler) replacePeer(why reason) {
	s, p := r.socket, r.socket.peer
	worked := p.accepted() && !p.Info.Equal(s.desired)
	r.create(why)
	s.replacedWorking = worked && s.owner == ownerSelf
}

// correctPeer makes the kubelet register again if the peer inherited our
// acceptance just as a newer handshake with us failed, which the peer cannot know.
func (r *reconciler) correctPeer() {
	s, owner := r.socket, r.socket.peer.Status
	if owner != nil && owner.Registered && owner.LastContact.Before(s.kubelet.failedHandshake) {
		s.Recreate()
	}
}

// inherit takes the path and the peer's acceptance, if that is certain and true for us as well. The kubelet does not notice.
// Node information is compared afterward, as it is after a restart of the driver.
func (r *reconciler) inherit() bool {
	s, p := r.socket, r.socket.peer
	switch {
	case !p.path.Linked, p.contact != contactMade, p.timeouts > 0, r.settings.traits.BoundToProcess:
		return false
	case p.Status == nil, !p.Status.Registered, p.Status.InFlight, !p.Info.Equal(s.desired):
		return false
	case r.settings.traits.HasNodeInfo && (p.Status.Node == nil || !r.settings.trackNode):
		return false // we could not tell whether it differs
	}
	lastConn := s.service.LastConn()
	s.service.Info.Store(s.desired)
	if s.TakeOver() != nil {
		return false
	}
	s.kubelet = kubeletState{result: resultAccepted, lastContact: p.Status.LastContact, staleConn: lastConn}
	s.node.inherit(p.Status.Node)
	s.acquire()
	s.service.PathChanged.Raise() // for the pass that compares
	r.history.Record("Inherited", "took %s over from another sidecar, with its registration", s.path)
	return true
}
