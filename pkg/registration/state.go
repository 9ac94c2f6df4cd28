package registration

import (
	"cmp"
	"time"

	"github.com/registrar/registrar/internal/core/regsocket"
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
	// mistake is the rejection for which we gave the path back.
	mistake *Problem
	// doubt is set if our endpoint seems to lead to a peer's driver. That driver may outlive its
	// sidecar until doubtUntil, so an acceptance of a socket that was created earlier proves nothing.
	doubt      *Problem
	doubtUntil time.Time
	// vacantSince is when the path was found empty or dead. It is zero at other times.
	vacantSince time.Time
	// writeErr is the last failure to change the registry. It stands until writeRetryAt.
	writeErr     *Problem
	writeRetryAt time.Time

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
func (s state) yields() *Problem { return cmp.Or(s.mistake, s.doubt) }

// record brings the state up to date with what is at the path. Like decide, it does no I/O.
func (s *state) record(seen observation) {
	if seen.due(s.writeRetryAt) {
		s.writeErr = nil
	}
	switch kind := seen.path.Kind; {
	case seen.obstacle != nil:
		s.vacate(seen)
	case kind == regsocket.OwnSocket:
		s.owner, s.vacantSince = ownerSelf, time.Time{}
		if seen.boundToProcess && s.kubelet.instance != seen.instance {
			s.kubelet.loseAcceptance(reasonChanged, seen.now)
		}
	case kind == regsocket.OtherSocket:
		s.standBy(seen)
	case s.owner == ownerPeer && (seen.peer.Connected || seen.inheritable && s.doubt == nil && s.writeErr == nil):
		// The owner has died, and we are about to inherit its registration.
	default:
		s.vacate(seen)
	}
}

func (s *state) standBy(seen observation) {
	p := seen.peer
	if s.vacantSince = (time.Time{}); !seen.peerAnswered() {
		return // what we knew stands for the moment that the answer takes
	}
	s.owner = ownerPeer
	switch {
	case seen.endpointDoubt != nil:
		s.doubt, s.doubtUntil = seen.endpointDoubt, time.Time{}
	case p.Accepted() && !p.Differs(seen.desired):
		s.mistake, s.doubt = nil, nil
	}
	// The kubelet would treat us as it treats a peer that says the same, so that peer's failure stays ours if we take over.
	var failure regsocket.OwnerStatus
	if p.Unregistered() && !p.Differs(seen.desired) {
		failure = *p.Status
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
	if s.doubt != nil && s.doubtUntil.IsZero() {
		s.doubtUntil = seen.now.Add(peerDriverLifetime)
	}
}
