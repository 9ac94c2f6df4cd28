package registration

import (
	"context"
	"time"

	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
)

// peer is another process that holds our path. Its methods accept a nil peer.
type peer struct {
	occupant occupant
	peerNews
	// heard is set once we know whether it answers.
	heard bool
	// displaces: we have stood back for it, or for the peer before it.
	displaces bool

	news    chan peerNews // nil when we are not following it
	cancel  context.CancelFunc
	endedAt time.Time
}

func (p *peer) holds(found occupant) bool { return p != nil && p.occupant.is(found) }

func (p *peer) following() bool { return p.updates() != nil }

func (p *peer) updates() <-chan peerNews {
	if p == nil {
		return nil
	}
	return p.news
}

func (p *peer) learn(news peerNews, following bool) {
	if following {
		p.peerNews, p.heard = news, true
		return
	}
	if !p.heard {
		p.peerNews = peerNews{}
	}
	p.heard, p.news, p.endedAt = true, nil, time.Now()
}

// registers says whether the peer holds the registration that we want. Upstream
// tells no verdict, but exits on a rejection, so being alive is the best sign that it gives.
func (p *peer) registers(wanted offer) bool {
	return p != nil && p.offer != nil && p.offer.samePlugin(wanted) && p.offer.endpoint == wanted.endpoint &&
		(p.note == nil || p.note.Registered)
}

// isStranger says whether the peer cannot be an earlier pod of our plugin, so that the path is not ours to take.
func (p *peer) isStranger(found occupant, wanted offer) bool {
	if p.offer == nil {
		return found.accepting && !found.linked
	}
	return p.offer.pluginType != wanted.pluginType
}

// problem says why the peer does not hold the registration that we want.
func (p *peer) problem(path string, wanted offer) *Problem {
	switch {
	case p.offer == nil:
		return new(problem.New(api.SocketPathOccupied, "%s is held by a process that does not answer as a registrar; it has been left alone", path))
	case !p.offer.samePlugin(wanted):
		return new(problem.New(api.SocketPathOccupied, "%s is held by the registrar of the %s %q", path, p.offer.pluginType, p.offer.name))
	case p.offer.endpoint != wanted.endpoint:
		return new(problem.New(api.DuplicateDriver, "another process holds %s and registers %s with the endpoint %s, not %s", path, wanted.name, p.offer.endpoint, wanted.endpoint))
	case p.note != nil:
		return p.note.Problem
	}
	return nil
}

func (p *post) dropPeer() {
	if p.peer != nil {
		p.peer.cancel()
		p.peer = nil
	}
}

// standBy runs while another live process holds the path. We take the path once, at our start. After that
// we wait for its holder to go: two sidecars that kept taking it back would deregister the driver each time.
func (m *machine) standBy(ctx context.Context, found occupant) {
	p := m.post
	if !p.peer.holds(found) || !p.peer.following() && m.alarm.due(p.peer.endedAt.Add(localRetry)) {
		m.follow(ctx, found)
	}
	if !p.peer.heard {
		return // what we knew stands for the moment that the answer takes, so readiness does not flicker
	}
	if !p.kubelet.rejectedAt.IsZero() && p.peer.registers(p.wanted) {
		// The kubelet said no to us just as the peer inherited our earlier yes. Have it tell the peer too.
		p.announce()
	}
	p.peer.displaces = true
	p.loseHold()
	p.kubelet = dialogue{lastContact: p.kubelet.lastContact}

	inFlight := p.peer.following() && p.peer.note != nil && p.peer.note.InFlight
	if p.claimed || p.peer.isStranger(found, p.wanted) || inFlight || !m.driver.Reachable {
		return
	}
	if !found.linked || !p.peer.following() || !m.inherit() {
		m.publish("")
	}
}

func (m *machine) follow(ctx context.Context, found occupant) {
	p := m.post
	ctx, cancel := context.WithCancel(ctx)
	news := make(chan peerNews)
	next := &peer{occupant: found, news: news, cancel: cancel}
	if p.peer != nil {
		next.peerNews, next.displaces = p.peer.peerNews, p.peer.displaces
	}
	p.dropPeer()
	p.peer = next
	m.helpers.Go(func() {
		defer close(news)
		p.follow(ctx, func(update peerNews) {
			select {
			case news <- update:
			case <-ctx.Done():
			}
		})
	})
}

// inherit takes the path and the peer's yes without the kubelet noticing, if that yes is true for us as well.
// Node information is compared afterwards, as after a restart of the driver.
func (m *machine) inherit() bool {
	p := m.post
	offer, note := p.peer.offer, p.peer.note
	switch {
	case note == nil, !note.Registered, note.InFlight, !offer.equal(p.wanted), m.settings.traits.BoundToProcess:
		return false
	case m.settings.traits.HasNodeInfo && (note.Node == nil || !m.settings.trackNode):
		return false // we could not tell whether it differs
	}
	p.loseHold()
	p.desk.offer.Store(p.wanted)
	if p.takeOver() != nil {
		return false
	}
	p.takeHold()
	p.kubelet = dialogue{accepted: true, lastContact: note.LastContact}
	p.node.inherit(note.Node)
	p.desk.pathChanged.Raise() // for the pass that compares
	m.journal.Record("Inherited", "took %s over from another sidecar, with the kubelet's yes", p.path)
	return true
}
