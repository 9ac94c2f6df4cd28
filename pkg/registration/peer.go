package registration

import (
	"context"
	"errors"
	"time"

	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// peer is another process that has our path. Its methods accept a nil peer where they say so.
type peer struct {
	path regsocket.PathState
	// Peer is what it last said. Until it has answered or failed to, that is what the peer before it said.
	regsocket.Peer
	contact contact

	// timeouts counts the calls in a row that it did not answer. A count, unlike
	// a deadline, is not run up by a pause of our own process.
	timeouts int
	failures int
	retryAt  time.Time

	stream chan peerUpdate // nil while we are not following it
	cancel context.CancelFunc
}

// contact is how far we have come in talking to a peer.
type contact int

const (
	contactPending contact = iota
	contactFailed          // it has never answered
	contactMade
)

// peerUpdate is a new status, or the end of the stream.
type peerUpdate struct {
	regsocket.Peer
	ended bool
	err   error
}

// followPeer starts to follow the process at the path, or tries the same one again.
func (r *reconciler) followPeer(ctx context.Context, found regsocket.PathState) {
	s := r.socket
	if !s.peer.isAt(found) {
		next := &peer{path: found}
		if s.peer != nil {
			next.Peer = s.peer.Peer // so that readiness does not flicker while the new one answers
		}
		s.dropPeer()
		s.peer = next
		if found.Linked {
			s.Reserve()
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	stream := make(chan peerUpdate)
	s.peer.stream, s.peer.cancel = stream, cancel
	send := func(update peerUpdate) {
		select {
		case stream <- update:
		case <-ctx.Done():
		}
	}
	r.tasks.Go(func() {
		err := s.Follow(ctx, func(latest regsocket.Peer) { send(peerUpdate{Peer: latest}) })
		send(peerUpdate{ended: true, err: err})
	})
}

func (s *socketState) dropPeer() {
	if s.peer != nil {
		s.peer.cancel()
		s.peer = nil
	}
}

func (p *peer) record(update peerUpdate) {
	if !update.ended {
		p.Peer, p.contact, p.timeouts, p.failures = update.Peer, contactMade, 0, 0
		return
	}
	if p.contact == contactPending {
		p.Peer, p.contact = regsocket.Peer{}, contactFailed
	}
	if errors.Is(update.err, regsocket.ErrPeerTimeout) {
		p.timeouts++
	}
	// A killed process loses its connections a moment before its listener, and no file event tells of that.
	p.cancel()
	p.stream, p.retryAt = nil, time.Now().Add(min(peerRetry<<min(p.failures, 10), localRetry))
	p.failures++
}

// isAt, updates, following and retryTime accept a nil peer.
func (p *peer) isAt(found regsocket.PathState) bool { return p != nil && p.path.SameSocket(found) }

func (p *peer) updates() <-chan peerUpdate {
	if p == nil {
		return nil
	}
	return p.stream
}

func (p *peer) following() bool { return p.updates() != nil }

func (p *peer) retryTime() time.Time {
	if p == nil {
		return time.Time{}
	}
	return p.retryAt
}

func (p *peer) frozen() bool { return p.timeouts >= frozenAfter }

// accepted says whether the kubelet accepted the peer. Upstream does not tell,
// but it exits when it is rejected, so that it runs is the best sign that it gives.
func (p *peer) accepted() bool {
	return p.Info != nil && (p.Status == nil || p.Status.Registered)
}

// differs says whether the peer tells the kubelet something else than we would, or may.
func (p *peer) differs(desired regsocket.Info) bool { return p.Info == nil || !p.Info.Equal(desired) }

func (p *peer) inHandshake() bool { return p.following() && p.Status != nil && p.Status.InFlight }

// misconfigured says whether the kubelet rejects the peer for what it does differently.
func (p *peer) misconfigured(desired regsocket.Info) bool {
	return p.differs(desired) && p.Status != nil && !p.Status.Registered && !p.inHandshake() &&
		p.Status.Problem != nil && diagnose.RejectsConfig(*p.Status.Problem, p.Status.LastError)
}

// registers says whether the peer has the registration that we want.
func (p *peer) registers(desired regsocket.Info) bool {
	return p.accepted() && !p.frozen() && p.Info.SamePlugin(desired) && p.Info.Endpoint == desired.Endpoint
}

// isForeign says whether the peer cannot be another pod of our plugin, so that the path is not ours to take.
func (p *peer) isForeign(desired regsocket.Info) bool {
	if p.Info == nil {
		return p.path.Accepting && !p.path.Linked
	}
	return p.Info.Type != desired.Type || p.Info.Name != desired.Name && p.Info.Endpoint != desired.Endpoint
}

// problem says why the peer does not have the registration that we want.
func (p *peer) problem(path string, desired regsocket.Info) *Problem {
	switch {
	case p.path.Denied:
		return new(problem.New(api.SocketPathOccupied, "%s belongs to a process of another user, which this one may not connect to; it was not changed", path))
	case p.Info == nil:
		return new(problem.New(api.SocketPathOccupied, "%s belongs to a process that does not answer as a registrar; it was not changed", path))
	case !p.Info.SamePlugin(desired):
		return new(problem.New(api.SocketPathOccupied, "%s belongs to the registrar of the %s %q", path, p.Info.Type, p.Info.Name))
	case p.Info.Endpoint != desired.Endpoint:
		return new(problem.New(api.DuplicateDriver, "another process owns %s and registers %s with the endpoint %s, not %s", path, desired.Name, p.Info.Endpoint, desired.Endpoint))
	case p.Status != nil:
		return p.Status.Problem
	}
	return nil
}
