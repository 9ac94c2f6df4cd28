// Package csinode is the controller behind --watch-csinode. It reports a registered CSI driver that the
// node's CSINode does not list. The kubelet never restores such an entry, so it also registers the driver again.
//
// It needs list and watch on csinodes, and get on nodes.
package csinode

import (
	"context"
	"time"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// reportAfter covers the time by which a watch lags behind the kubelet's result.
	reportAfter = 5 * time.Second
	// repairAfter leaves time for whoever removed the entry to finish, or to put it back.
	repairAfter = 30 * time.Second
	// repairUnseenAfter is shorter, because the entry was removed before this process started.
	repairUnseenAfter = 10 * time.Second

	problemSource = "csinode"
)

// Registrar is what the controller needs of a *registration.Registrar.
type Registrar interface {
	kube.Registrar
	Reregister(ctx context.Context) error
}

// Run watches the CSINode until ctx ends. It registers the driver again once for each loss of the entry.
func Run(ctx context.Context, client *kube.Client, registrar Registrar) {
	c := &controller{client: client, registrar: registrar}
	kube.RunWatchController(ctx, client, kube.CSINodes, registrar, c.reconcile)
}

type controller struct {
	client    *kube.Client
	registrar Registrar

	driver   string
	attempts int
	// seen: the entry has been there. repaired: we have registered again since it last was.
	seen, repaired bool
	// owner is the UID of the Node that owned the CSINode when it last had the entry.
	owner string
	// ownerGone: the Node has another UID now. Some kubelets go on naming the old one as the owner until they
	// restart, so the garbage collector deletes each CSINode that they create.
	ownerGone bool
	// absence is nil unless the entry is known to be missing while the driver is registered.
	absence *absence
}

// absence is one unbroken period in which the entry should be there and is not.
type absence struct {
	reportAt, repairAt time.Time
	// What prevented the latest repair.
	nodeGone bool
	err      error
}

func (c *controller) reconcile(ctx context.Context, current kube.Observation[csiNode]) (next time.Time) {
	status := c.registrar.Status()
	c.observe(status, current)
	switch {
	case current.Err != nil:
		c.registrar.Report(problemSource, kube.Unavailable(current.Err))
		return time.Time{}
	case c.absence == nil:
		c.registrar.Report(problemSource)
		return time.Time{}
	case time.Now().Before(c.absence.reportAt):
		c.registrar.Report(problemSource)
		return c.absence.reportAt
	}

	c.registrar.Report(problemSource, c.problems()...)
	switch {
	case !c.mayRepair(status):
		return time.Time{}
	case time.Now().Before(c.absence.repairAt):
		return c.absence.repairAt
	}
	c.repair(ctx)
	return time.Now()
}

func (c *controller) observe(status api.Status, current kube.Observation[csiNode]) {
	if status.Name != c.driver {
		c.driver, c.seen, c.repaired, c.absence = status.Name, false, false, nil
	}
	if status.Attempts != c.attempts {
		c.attempts, c.absence = status.Attempts, nil // each attempt removes the entry and writes it again
	}
	settled := status.State == api.Registered || status.State == api.Standby && status.Registered
	switch {
	case current.Object.find(c.driver) != nil:
		if owner := current.Object.owner(); owner != c.owner {
			c.owner, c.ownerGone = owner, false
		}
		// An entry that is about to be collected does not earn another repair.
		c.seen, c.repaired, c.absence = true, c.repaired && c.ownerGone, nil
	case !current.Known, !settled, status.Type != api.CSIPlugin:
		c.absence = nil
	case c.absence == nil:
		delay := repairUnseenAfter
		if c.seen {
			delay = repairAfter
		}
		c.absence = &absence{reportAt: time.Now().Add(reportAfter), repairAt: time.Now().Add(delay)}
	}
}

// suspectsNodeName says whether we may be watching the CSINode of another node.
func (c *controller) suspectsNodeName() bool {
	if actual := c.client.TokenNode(); actual != "" {
		return actual != c.client.Node()
	}
	// A sidecar that took over a registration may have missed the entry. One that registered must have seen it.
	return !c.seen && c.attempts > 0
}

// mayRepair leaves the repair to the socket's owner, and saves it for when the driver can answer the kubelet.
func (c *controller) mayRepair(status api.Status) bool {
	return !c.repaired && !c.suspectsNodeName() && status.State == api.Registered && status.Driver.Reachable
}

func (c *controller) repair(ctx context.Context) {
	lost, nodeGone, err := c.confirmLoss(ctx)
	backoff := kube.Backoff{Initial: repairAfter, Max: repairAfter}
	c.absence.nodeGone, c.absence.err, c.absence.repairAt = nodeGone, err, time.Now().Add(backoff.Next(err))
	// The reads took time, in which an attempt may have begun.
	if status := c.registrar.Status(); !lost || !c.mayRepair(status) || status.Attempts != c.attempts {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, plugin.KubeletAttemptLimit)
	defer cancel()
	_ = c.registrar.Reregister(ctx) // the registrar reports a failure itself, and retries it
	c.repaired, c.absence = true, nil
}

// confirmLoss reads the objects again, because a watch can be stale and registering again interrupts mounts.
func (c *controller) confirmLoss(ctx context.Context) (lost, nodeGone bool, err error) {
	var node struct {
		Metadata kube.Metadata `json:"metadata"`
	}
	switch err := c.client.GetNode(ctx, &node); {
	case kube.IsNotFound(err), node.Metadata.Deleted():
		return false, true, nil
	case err != nil:
		return false, false, err
	}
	c.ownerGone = c.owner != "" && c.owner != node.Metadata.UID
	current, err := kube.List[csiNode](ctx, c.client, kube.CSINodes)
	return err == nil && current.find(c.driver) == nil, false, err
}

func (c *controller) problems() []api.Problem {
	node, actual := c.client.Node(), c.client.TokenNode()
	missing := func(detail string) api.Problem {
		return problem.New(api.CSINodeMissing, "the kubelet accepted %s, but the CSINode %s does not list it%s", c.driver, node, detail)
	}
	switch {
	case c.suspectsNodeName() && actual != "":
		return []api.Problem{missing(", and this pod runs on the Node "+actual).
			WithFix("Remove --node-name and NODE_NAME, or set them to %s.", actual)}
	case c.suspectsNodeName(), c.absence.nodeGone && !c.seen && actual == "":
		return []api.Problem{missing(", and never has since this container started").
			WithFix("Check that this node's name is %s. If it is not, correct --node-name or NODE_NAME. If it is, %s.", node, problem.Reregister)}
	case c.repaired && c.ownerGone:
		return []api.Problem{missing(", because the Node was deleted and created again while the kubelet ran").
			WithFix("Restart the kubelet on this node. Registering again did not help.")}
	case c.repaired:
		return []api.Problem{missing(", even after registering again").
			WithFix("If the Node was deleted and created again, restart the kubelet. Otherwise read the kubelet's log, "+
				"look for a controller or webhook that changes CSINode objects, and then %s.", problem.Reregister)}
	case c.absence.nodeGone:
		return []api.Problem{missing(", and the Node has been deleted").
			WithFix("If the node is meant to stay, restart the kubelet, which creates the Node again.")}
	case c.absence.err != nil:
		return []api.Problem{missing(""), kube.Unavailable(c.absence.err)}
	}
	return []api.Problem{missing("").
		WithFix("Find out what removed the entry. The sidecar restores it automatically within %s.", repairAfter)}
}
