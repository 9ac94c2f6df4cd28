package registration

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/diagnose"
	"github.com/registrar/registrar/internal/history"
	"github.com/registrar/registrar/internal/hooks"
	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/pkg/api"
)

// machine converges on "the kubelet knows this plugin as it is now". Every event only
// updates what it knows; one pass then looks at the path and does what is missing.
// All its fields belong to the goroutine of run.
type machine struct {
	*Registrar
	journal *history.Recorder
	log     klog.Logger
	hooks   hooks.Hooks
	alarm   alarm
	helpers sync.WaitGroup

	driver  DriverState
	post    *post // nil until there is a valid name
	request *request
	totals  Totals
}

// post is everything that is tied to one name, and is dropped when the name changes.
type post struct {
	site
	desk  *desk
	path  string
	setup *diagnose.Setup
	// wanted is what GetInfo should say, and desk.offer what it has said since the latest publishing.
	wanted offer

	// claimed is set once we have held the path. Until then we take it from whoever has it.
	claimed     bool
	holding     bool
	vacantSince time.Time
	// blocked says why we cannot publish.
	blocked *Problem

	kubelet dialogue
	node    nodeTracker
	peer    *peer
}

// The reasons to publish again. They are values of a metric's label.
const (
	reasonMissing   = "missing"
	reasonDead      = "dead"
	reasonRejected  = "rejected"
	reasonSilent    = "silent"
	reasonChanged   = "changed"
	reasonRequested = "requested"
)

func newMachine(ctx context.Context, r *Registrar) *machine {
	first := r.status.Get()
	return &machine{Registrar: r, totals: first.Totals, log: klog.FromContext(ctx), hooks: hooks.FromContext(ctx), journal: history.NewRecorder(klog.FromContext(ctx), &r.events)}
}

func (m *machine) run(ctx context.Context) error {
	for ctx.Err() == nil {
		var driverChanged <-chan struct{}
		m.driver, driverChanged = m.settings.Driver.State()
		m.driver.Instance++ // 0 means "none" here, and a caller's Driver may never count
		reports, reportsChanged := m.reports.Load()
		m.reconcile(ctx)
		status := m.describe(reports)
		var taintsChanged <-chan struct{}
		status.StartupTaints, taintsChanged = cmp.Or(m.hooks.Taints, new(notify.Value[[]api.TaintStatus])).Load()
		m.show(status)
		m.await(ctx, driverChanged, reportsChanged, taintsChanged)
	}
	stopping := m.status.Get()
	stopping.State, stopping.Registered, stopping.Ready = Stopping, false, false
	m.request.decide(errStopping)
	m.show(stopping)
	return m.leavePost()
}

// await blocks until something has happened, and takes note of it.
func (m *machine) await(ctx context.Context, driverChanged, reportsChanged, taintsChanged <-chan struct{}) {
	p := cmp.Or(m.post, &post{desk: &desk{}}) // whose nil channels never deliver
	select {
	case <-ctx.Done():
	case <-driverChanged:
	case <-reportsChanged:
	case <-taintsChanged:
	case <-p.desk.pathChanged:
	case <-m.alarm.take():
	case call := <-p.desk.calls:
		m.hear(call)
	case news, following := <-p.peer.updates():
		p.peer.learn(news, following)
	case answer := <-p.node.answers:
		p.node.learn(answer, m.jitter())
	case granted := <-m.requests:
		granted <- m.acceptRequest()
	}
}

func (m *machine) reconcile(ctx context.Context) {
	m.followName()
	p := m.post
	if p == nil {
		return
	}
	p.blocked = nil
	if len(p.path) > socket.MaxPath {
		p.blocked = new(diagnose.TooLong(p.path))
		return
	}

	found := p.inspect(ctx)
	if found.kind != nothing && found.kind != deadSocket {
		p.vacantSince = time.Time{}
	}
	switch found.kind {
	case ourSocket:
		m.maintain(ctx)
	case otherSocket:
		m.standBy(ctx, found)
	case nothing, deadSocket:
		m.fillVacancy(found)
	case otherFile:
		p.loseHold()
		p.dropPeer()
		p.blocked = new(problem.New(api.SocketPathOccupied, "%s is taken by a file that is neither a socket nor our link; it has been left alone", p.path))
	}
}

// followName keeps the post in step with the driver's identity. An invalid name is never a change.
func (m *machine) followName() {
	s := &m.settings
	wanted := offer{s.Type, cmp.Or(s.Name, m.driver.Name), s.Endpoint, s.versionsOf(m.driver)}
	if !m.driver.Reachable || s.kind.CheckName(wanted.name) != nil || len(wanted.versions) == 0 {
		return
	}
	if m.post == nil || m.post.wanted.name != wanted.name {
		if err := m.leavePost(); err != nil {
			m.log.Error(err, "Cannot remove the socket of the driver's former name")
		}
		desk, path := newDesk(), s.socketPath(wanted.name)
		m.post = &post{
			site:  m.openSite(path, desk),
			desk:  desk,
			path:  path,
			setup: &diagnose.Setup{Name: wanted.name, Socket: path, Endpoint: s.Endpoint, DriverSocket: m.driver.Address, Sidecar: m.hooks.Sidecar},
		}
	}
	m.post.wanted = wanted
}

func (m *machine) leavePost() error {
	p := m.post
	if p == nil {
		return nil
	}
	m.post = nil
	close(p.desk.closed)
	p.dropPeer()
	p.node.stop()
	defer m.helpers.Wait()
	return p.close()
}

// maintain runs while the path is ours.
func (m *machine) maintain(ctx context.Context) {
	p, k := m.post, &m.post.kubelet
	p.holding = true
	p.dropPeer()
	if k.busy(&m.alarm) || !m.driver.Reachable {
		// A new socket would spoil the attempt, or earn a rejection and the kubelet's backoff.
		return
	}
	if m.settings.trackNode && (k.accepted || k.rejected) {
		m.refreshNodeInfo(ctx)
	}
	switch {
	case m.request.wantsPublishing():
		m.publish(reasonRequested)
	case m.outdated():
		m.publish(reasonChanged)
	case k.accepted:
	case k.deservesEarlyRetry(m.driver.Instance), m.alarm.due(k.retryAt):
		if k.unansweredSince.IsZero() {
			m.publish(reasonRejected)
		} else {
			m.publish(reasonSilent)
		}
	}
}

// outdated says whether the kubelet was told something that is no longer true.
func (m *machine) outdated() bool {
	p := m.post
	switch {
	case !p.wanted.equal(p.desk.offer.Get()):
		return true
	case !p.kubelet.accepted:
		return false
	case m.settings.traits.BoundToProcess:
		return p.kubelet.instance != m.driver.Instance
	}
	return p.node.changed(m.driver.Instance)
}

// fillVacancy runs while the path is empty or its socket is dead.
func (m *machine) fillVacancy(found occupant) {
	p := m.post
	if found.kind == deadSocket && p.peer.holds(found) {
		if p.peer.following() {
			return // its last note may still be on the way
		}
		if m.inherit() {
			return
		}
	}
	p.loseHold()
	p.dropPeer()
	if p.vacantSince.IsZero() {
		p.vacantSince = time.Now()
	}
	if !m.driver.Reachable || p.claimed && !m.alarm.due(p.vacantSince.Add(vacancyGrace)) {
		return
	}
	if found.kind == nothing {
		m.publish(reasonMissing)
	} else {
		m.publish(reasonDead)
	}
}

// publish has the kubelet register the plugin afresh. The first time is no repair.
func (m *machine) publish(reason string) {
	p := m.post
	// Before the socket appears, so that every connection that it provokes counts.
	p.loseHold()
	p.desk.offer.Store(p.wanted)
	if blocked, failed := errors.AsType[Problem](p.publish()); failed {
		p.blocked = &blocked
		m.alarm.due(time.Now().Add(localRetry))
		return
	}
	if p.claimed {
		countRepair(&m.totals, reason)
		m.journal.Record("Published", "published %s again: %s", p.path, reason)
	} else {
		m.journal.Record("Published", "published %s", p.path)
	}
	p.takeHold()
	p.kubelet.published(m.jitter())
	m.alarm.due(p.kubelet.retryAt)
	m.request.markPublished()
}

func (p *post) takeHold() {
	p.claimed, p.holding, p.vacantSince = true, true, time.Time{}
	p.dropPeer()
}

// loseHold voids what the kubelet has said or is about to say on the connections that it has.
func (p *post) loseHold() {
	p.holding = false
	p.desk.generation.Add(1)
	p.kubelet.void()
}

func (m *machine) hear(c call) {
	p := m.post
	current := c.from.generation == p.desk.generation.Load()
	m.log.V(4).Info("Call on the registration socket", "call", string(c.kind), "counts", current)
	switch c.kind {
	case askedInfo:
		p.kubelet.lastContact = time.Now()
		if current {
			p.kubelet.begin(c.from, m.driver)
		}
	case hungUp:
		p.kubelet.end(c.from)
	case saidYes:
		m.totals.Accepted++
		if current {
			m.totals.Duration.Observe(p.kubelet.accept(c.from, m.driver))
			p.node.expect(p.kubelet.instance)
			m.request.answer(nil)
		}
	case saidNo:
		m.totals.Rejected++
		if current {
			p.kubelet.reject(c.from, m.driver, c.text, m.jitter())
			m.request.answer(errors.New("the kubelet rejected the plugin: " + c.text))
		} else if p.peer != nil {
			p.announce() // see standBy
		}
	}
}
