// Package peer follows the other process that has our registration socket's path: the sidecar of
// the previous or the next pod, node-driver-registrar, or something that has nothing to do with us.
package peer

import (
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// frozenAfter calls in a row, of 2 s each, must time out before a peer counts as frozen.
const frozenAfter = 3

// Peer is what is known about that process.
type Peer struct {
	Path regsocket.PathState
	// Peer is what it last said. While Contact is Pending, that is what the peer before it said.
	regsocket.Peer
	Contact Contact
	// Connected is true while a connection to it is open or being opened, so that more may come.
	Connected bool
	// Timeouts counts the calls in a row that it did not answer. A count, unlike a deadline, is not run up by a pause of our own process.
	Timeouts int
}

// Contact says whether a peer has ever answered.
type Contact int

// The values of Contact.
const (
	Pending Contact = iota
	Failed
	Made
)

// Frozen says whether the peer holds the path and no longer answers.
func (p Peer) Frozen() bool { return p.Timeouts >= frozenAfter }

// Accepted says whether the kubelet accepted the peer. node-driver-registrar
// does not tell, but it exits when it is rejected, so it is accepted if it runs.
func (p Peer) Accepted() bool { return p.Info != nil && !p.Unregistered() }

// Unregistered is true if the peer says so. For a peer that has not answered, both this and Accepted are false.
func (p Peer) Unregistered() bool { return p.Status != nil && !p.Status.Registered }

// Differs says whether the peer tells the kubelet something else than we would, or may.
func (p Peer) Differs(ours regsocket.Info) bool { return p.Info == nil || !p.Info.Equal(ours) }

// InHandshake says whether the kubelet is registering the peer now.
func (p Peer) InHandshake() bool { return p.Connected && p.Status != nil && p.Status.InFlight }

// CanHandOver says whether the peer's acceptance is certain, would be true for us too, and can move with no event for the kubelet.
func (p Peer) CanHandOver(ours regsocket.Info) bool {
	return p.Path.Linked && p.Contact == Made && p.Timeouts == 0 &&
		p.Status != nil && p.Status.Registered && !p.Status.InFlight && !p.Differs(ours)
}

// Registers says whether the peer has the registration that we want.
func (p Peer) Registers(ours regsocket.Info) bool {
	return p.Accepted() && !p.Frozen() && p.Info.SamePlugin(ours) && p.Info.SameEndpoint(ours)
}

// IsForeign says whether the peer cannot be another pod of our plugin, so that the path is not ours to take.
func (p Peer) IsForeign(ours regsocket.Info) bool {
	if p.Info == nil {
		return p.Path.Accepting && !p.Path.Linked
	}
	return p.Info.Type != ours.Type || p.Info.Name != ours.Name && !p.Info.SameEndpoint(ours)
}

// Problem says why the peer at path does not have the registration that we want.
func (p Peer) Problem(path string, ours regsocket.Info) *api.Problem {
	switch {
	case p.Path.Denied:
		return new(problem.New(api.SocketPathOccupied,
			"%s belongs to a process of another user, which this one may not connect to; it was not changed", path))
	case p.Info == nil:
		return new(problem.New(api.SocketPathOccupied, "%s belongs to a process that does not answer as a registrar; it was not changed", path))
	case !p.Info.SamePlugin(ours):
		return new(problem.New(api.SocketPathOccupied, "%s belongs to the registrar of the %s %q", path, p.Info.Type, p.Info.Name))
	case !p.Info.SameEndpoint(ours):
		return new(problem.New(api.DuplicateDriver,
			"another process owns %s and registers %s with the endpoint %s, not %s", path, ours.Name, p.Info.Endpoint, ours.Endpoint))
	case p.Status != nil:
		return p.Status.Problem
	}
	return nil
}
