package registration

import (
	"cmp"
	"time"

	"github.com/registrar/registrar/internal/core/link"
	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// state is all that decide remembers from one pass to the next.
type state struct {
	owner owner
	// hasOwned is set once we have created the socket, or have inherited it and found our driver's node information good.
	// Until then we are a successor, and not ready.
	hasOwned bool
	// proven is set once the kubelet has accepted our endpoint and versions.
	proven bool
	// displaced is set if we took the path from a running peer with another configuration.
	displaced bool
	// configRejection is the rejection of our configuration for which we gave the path back.
	configRejection *api.Problem
	// unverified is set if our endpoint seems to lead to a peer's driver. That driver may outlive its
	// sidecar until unverifiedUntil, so an acceptance of a socket that was created earlier proves nothing.
	unverified      *api.Problem
	unverifiedUntil time.Time
	// vacantSince is when the path was found empty or dead. It is zero at other times.
	vacantSince time.Time
	// writeErr is the last failure to change the registry. It stands until writeRetryAt.
	writeErr     *api.Problem
	writeRetryAt time.Time
	// hasLinked is true if the link has led to our driver since that driver started, and since we last took the path.
	hasLinked bool
	// linkVacantSince is when nothing was found to listen at the link. It is zero at other times.
	linkVacantSince time.Time

	kubelet kubeletState
}

// owner is who has the socket's path.
type owner int

const (
	ownerNone owner = iota // the path is empty, dead or unusable
	ownerSelf
	ownerPeer // another process; we are in standby
)

// yields returns the fault in our configuration for which we leave the path to a peer, or nil.
func (s state) yields() *api.Problem { return cmp.Or(s.configRejection, s.unverified) }

// record brings the state up to date with what is at the path. Like decide, it does no I/O.
func (s *state) record(seen observation) {
	if seen.due(s.writeRetryAt) {
		s.writeErr = nil
	}
	s.recordLink(seen)
	switch kind := seen.path.Kind; {
	case seen.obstacle != nil:
		s.vacate(seen)
	case kind == regsocket.OwnSocket:
		s.owner, s.vacantSince = ownerSelf, time.Time{}
		if seen.traits.BoundToProcess && s.kubelet.instance != seen.instance {
			s.kubelet.loseAcceptance(reasonChanged, seen.now)
		}
	case kind == regsocket.OtherSocket:
		s.standBy(seen)
	case s.owner == ownerPeer && (seen.peer.Connected || seen.inheritable() && s.unverified == nil && s.writeErr == nil):
		// The owner has died, and we are about to inherit its registration.
	default:
		s.vacate(seen)
	}
}

func (s *state) recordLink(seen observation) {
	s.hasLinked = seen.driverUp && (s.hasLinked || seen.link == link.OwnDriver)
	if seen.link != link.Vacant {
		s.linkVacantSince = time.Time{}
	} else if s.linkVacantSince.IsZero() {
		s.linkVacantSince = seen.now
	}
}

// recordNodeInfo completes an inheritance, once our driver has given the node information that the kubelet accepted.
func (s *state) recordNodeInfo(seen observation) {
	s.hasOwned = s.hasOwned || s.kubelet.result == resultAccepted && seen.node.Kind == nodeinfo.Unchanged
}

func (s *state) standBy(seen observation) {
	p := seen.peer
	if s.vacantSince = (time.Time{}); !seen.peerAnswered() {
		return // the old state stands until the new peer has answered
	}
	s.owner = ownerPeer
	if p.Status != nil && p.Status.Registered && !s.proven && s.configRejection == nil {
		s.hasOwned = false // the kubelet never accepted us, so our driver has to pass a successor's checks
	}
	switch unverified := unverifiedEndpoint(*s, seen); {
	case unverified != nil:
		s.unverified, s.unverifiedUntil = unverified, time.Time{}
	case p.Accepted() && !p.Differs(seen.desired):
		s.configRejection, s.unverified = nil, nil
	}
	// The kubelet would treat us as it treats a peer that says the same, so that peer's failure stays ours if we take over.
	var failure regsocket.OwnerStatus
	if p.Unregistered() && !p.Differs(seen.desired) {
		failure = *p.Status
		if failure.LastError == "" && s.kubelet.result == resultRejected {
			// The peer may withdraw before its result has reached us. If we forgot ours, the two would take turns forever.
			failure.LastError, failure.LastContact = s.kubelet.lastError, s.kubelet.rejectedAt
		}
	}
	s.kubelet.follow(failure, seen.lastConn, seen.now)
}

// vacate notes that the path has no owner, so that an acceptance no longer counts.
func (s *state) vacate(seen observation) {
	s.owner = ownerNone
	s.kubelet.invalidate(seen.lastConn)
	if s.vacantSince.IsZero() {
		s.vacantSince = seen.now
	}
	if s.unverified != nil && s.unverifiedUntil.IsZero() {
		s.unverifiedUntil = seen.now.Add(peerDriverLifetime)
	}
}
