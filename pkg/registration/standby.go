package registration

import (
	"context"

	"github.com/registrar/registrar/internal/sidecar/regsocket"
)

// standBy runs while another live process has the path.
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
	s.owner, s.owesPath = ownerPeer, s.owesPath || p.accepted() && p.differs(s.desired)
	s.kubelet = kubeletState{lastContact: s.kubelet.lastContact, staleConn: s.service.LastConn(), retryReason: reasonSilent}
	if p.isForeign(s.desired) || !r.driver.Reachable {
		return
	}

	switch {
	case r.request.needsNewSocket() && (!s.hasOwned || s.gaveBack != nil):
		r.replacePeer(reasonRequested) // the operator says that what held us back is fixed
	case p.frozen() && s.gaveBack == nil:
		r.replacePeer(reasonDead) // the kubelet may have called it in the meantime, so nothing is inherited
	case p.misconfigured(s.desired) && s.gaveBack == nil:
		r.replacePeer(reasonRejected) // it found the path empty for a moment, and so does not give it back
	case !s.hasOwned && !p.inHandshake():
		r.takeOver(ctx)
	}
}

// takeOver gets the path from a running predecessor, at our start.
func (r *reconciler) takeOver(ctx context.Context) {
	if r.socket.peer.following() && r.inherit() {
		return
	}
	if !r.socket.peer.accepted() || r.checkBeforeReplacing(ctx) {
		r.replacePeer(reasonChanged)
	}
}

// checkBeforeReplacing says whether our registration can be expected to work as the peer's does. If not, blocked says why.
func (r *reconciler) checkBeforeReplacing(ctx context.Context) bool {
	s, n, p := r.socket, &r.socket.node, r.socket.peer
	if !r.settings.traits.DialsEndpoint && p.Info.Endpoint != s.desired.Endpoint {
		s.blocked = s.setup.SuspectEndpoint() // the kubelet would accept any
		return s.blocked == nil
	}
	if !r.settings.trackNode {
		return true
	}
	if p.Status != nil && p.Status.Node != nil {
		n.setAccepted(*p.Status.Node)
	}
	r.refreshNode(ctx, true)
	s.blocked = r.nodeProblem()
	return r.nodeIsAcceptable()
}

// replacePeer makes the kubelet register again. If it then rejects what we do differently, maintain gives the path back.
func (r *reconciler) replacePeer(why reason) {
	s := r.socket
	s.owesPath = s.peer.differs(s.desired)
	r.create(why)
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
	s.owesPath = false
	s.acquire()
	s.service.PathChanged.Raise() // for the pass that compares
	r.history.Record("Inherited", "took %s over from another sidecar, with its registration", s.path)
	return true
}
