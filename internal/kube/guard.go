package kube

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

const (
	// reportAfter hides the moment by which a watch lags behind the kubelet's verdict.
	reportAfter = 5 * time.Second
	// repairAfter leaves time for whoever removed the entry to finish, or to put it back.
	repairAfter = 30 * time.Second
	// verdictTimeout is above the longest that one attempt of the kubelet takes.
	verdictTimeout = 3 * time.Minute

	problemSource = "cluster"
)

// Registration is what WatchCSINode needs of a *registration.Registrar.
type Registration interface {
	Status() registration.Status
	Watch(ctx context.Context) iter.Seq[registration.Status]
	Reregister(ctx context.Context) error
	Report(source string, problems ...api.Problem)
}

// WatchCSINode reports a registered CSI driver that its node's CSINode does not list, until ctx ends.
// The kubelet never restores such an entry, so this registers again: once per disappearance, and only
// for an entry that it has seen, that has been gone for 30 s outside any attempt, on a Node that exists.
func (c *Client) WatchCSINode(ctx context.Context, r Registration) {
	var views notify.Value[view]
	statusChanged := notify.NewSignal()
	var feeds sync.WaitGroup
	defer feeds.Wait()
	feeds.Go(func() { c.follow(ctx, views.Store) })
	feeds.Go(func() {
		for range r.Watch(ctx) {
			statusChanged.Raise()
		}
	})

	g := guard{client: c, registration: r}
	for {
		current, viewChanged := views.Load()
		if ctx.Err() != nil {
			return // before a cancelled request can be reported as an outage
		}
		alarm := g.step(ctx, current)
		select {
		case <-ctx.Done():
		case <-viewChanged:
		case <-statusChanged:
		case <-alarm:
		}
	}
}

// guard decides what to do about one driver's entry.
type guard struct {
	client       *Client
	registration Registration

	driver   string
	attempts int
	// seen: the entry has been there. repaired: we have registered again since it last was.
	seen, repaired bool
	// absence is nil unless the entry is known to be missing while the driver is registered.
	absence *absence
}

// absence is one unbroken stretch in which the entry should be there and is not.
type absence struct {
	reportAt, repairAt time.Time
	// What stood in the way of the latest repair.
	nodeGone bool
	err      error
}

// step acts on the present facts. It returns a channel that fires when time alone changes them, or nil.
func (g *guard) step(ctx context.Context, current view) <-chan time.Time {
	status := g.registration.Status()
	g.observe(status, current)
	switch {
	case current.err != nil:
		g.registration.Report(problemSource, unavailable(current.err))
		return nil
	case g.absence == nil:
		g.registration.Report(problemSource)
		return nil
	case time.Now().Before(g.absence.reportAt):
		g.registration.Report(problemSource)
		return time.After(time.Until(g.absence.reportAt))
	}

	g.registration.Report(problemSource, g.problems()...)
	switch {
	case !g.mayRepair(status):
		return nil
	case time.Now().Before(g.absence.repairAt):
		return time.After(time.Until(g.absence.repairAt))
	}
	g.repair(ctx)
	return time.After(0)
}

func (g *guard) observe(status registration.Status, current view) {
	if status.Name != g.driver {
		g.driver, g.seen, g.repaired, g.absence = status.Name, false, false, nil
	}
	if status.Attempts != g.attempts {
		g.attempts, g.absence = status.Attempts, nil // each attempt removes the entry and writes it anew
	}
	settled := status.State == registration.Registered || status.State == registration.Standby && status.Registered
	switch {
	case current.lists(g.driver):
		g.seen, g.repaired, g.absence = true, false, nil
	case !current.known, !settled, status.Type != registration.CSIPlugin:
		g.absence = nil
	case g.absence == nil:
		g.absence = &absence{reportAt: time.Now().Add(reportAfter), repairAt: time.Now().Add(repairAfter)}
	}
}

// mayRepair leaves the repair to the socket's holder, and saves it for when the driver can answer the kubelet.
func (g *guard) mayRepair(status registration.Status) bool {
	return g.seen && !g.repaired && status.State == registration.Registered && status.Driver.Reachable
}

func (g *guard) repair(ctx context.Context) {
	lost, nodeGone, err := g.confirmLoss(ctx)
	g.absence.nodeGone, g.absence.err, g.absence.repairAt = nodeGone, err, time.Now().Add(repairAfter)
	// The reads took time, in which an attempt may have begun.
	if status := g.registration.Status(); !lost || !g.mayRepair(status) || status.Attempts != g.attempts {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, verdictTimeout)
	defer cancel()
	_ = g.registration.Reregister(ctx) // the registration shows a failure itself, and retries it
	g.repaired, g.absence = true, nil
}

// confirmLoss asks afresh, because a watch can be stale and registering again interrupts mounts.
func (g *guard) confirmLoss(ctx context.Context) (lost, nodeGone bool, err error) {
	s, err := g.client.connect()
	if err != nil {
		return false, false, err
	}
	defer s.close()
	switch found, err := s.node(ctx, g.client.node); {
	case isNotFound(err), found.Metadata.deleted():
		return false, true, nil
	case err != nil:
		return false, false, err
	}
	current, _, err := s.csiNode(ctx, g.client.node)
	return err == nil && !view{csiNode: current}.lists(g.driver), false, err
}

func (g *guard) problems() []api.Problem {
	missing := func(detail string) api.Problem {
		return problem.New(api.CSINodeMissing, "the kubelet accepted %s, but the CSINode %s %s", g.driver, g.client.node, detail)
	}
	switch {
	case !g.seen:
		return []api.Problem{missing("has not been seen to list it").
			WithFix("Check that this node's name is %s; if not, correct --node-name. If it is, run: registrar reregister", g.client.node)}
	case g.repaired:
		return []api.Problem{missing("does not list it, even after registering again").
			WithFix("Read the kubelet's log, and look for a controller or webhook that changes CSINode objects. To try again, run: registrar reregister")}
	case g.absence.nodeGone:
		return []api.Problem{missing("no longer lists it, and the Node has been deleted").
			WithFix("If the node is meant to stay, restart the kubelet, which creates the Node again.")}
	case g.absence.err != nil:
		return []api.Problem{missing("no longer lists it"), unavailable(g.absence.err)}
	}
	return []api.Problem{missing("no longer lists it").
		WithFix("Find out what removed the entry. The sidecar registers again once it has been gone for %s.", repairAfter)}
}
