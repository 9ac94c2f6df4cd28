package registration

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/diagnose"
	"github.com/registrar/registrar/internal/plugin"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
)

// nodeTracker notices when a CSI driver's node information differs from what the kubelet accepted.
// NodeGetInfo can cost a cloud API call, so it is asked once after each yes and each start of the driver.
type nodeTracker struct {
	// registered is what the kubelet has. The kubelet does not say, so we ask
	// the same start of the driver that it asked: askedByKubelet.
	registered     *NodeInfo
	askedByKubelet uint64

	// latest is the driver's latest valid answer, and latestFrom the start that gave it.
	latest     NodeInfo
	latestFrom uint64

	answers chan nodeAnswer // nil unless a call is under way
	cancel  context.CancelFunc
	asking  uint64

	failure      error
	failingSince time.Time
	retryAt      time.Time
}

type nodeAnswer struct {
	info NodeInfo
	err  error
}

// expect starts over after a yes.
func (n *nodeTracker) expect(instance uint64) {
	n.stop()
	next := nodeTracker{askedByKubelet: instance, latest: n.latest}
	if instance != 0 && n.latestFrom == instance {
		next.registered = new(n.latest) // what this start said before stands until it answers again
	}
	*n = next
}

func (n *nodeTracker) inherit(registered *NodeInfo) {
	n.expect(0)
	n.registered = registered
}

func (n *nodeTracker) stop() {
	if n.answers != nil {
		n.cancel()
		n.answers = nil
	}
}

func (m *machine) refreshNodeInfo(ctx context.Context) {
	n, instance := &m.post.node, m.driver.Instance
	if n.latestFrom == instance || n.asking == instance && (n.answers != nil || !m.alarm.due(n.retryAt)) {
		return
	}
	n.stop()
	ctx, cancel := context.WithTimeout(ctx, nodeInfoTimeout)
	answers := make(chan nodeAnswer, 1)
	n.answers, n.cancel, n.asking = answers, cancel, instance
	m.helpers.Go(func() {
		info, err := m.settings.Driver.NodeInfo(ctx)
		if err == nil {
			err = plugin.CheckNodeInfo(info)
		}
		answers <- nodeAnswer{info, err}
	})
}

func (n *nodeTracker) learn(answer nodeAnswer, jitter float64) {
	n.stop()
	if answer.err != nil {
		if n.failure == nil {
			n.failingSince = time.Now()
		}
		n.failure = answer.err
		n.retryAt = time.Now().Add(retryDelay(time.Since(n.failingSince), firstRetry, jitter))
		return
	}
	n.failure, n.latest, n.latestFrom = nil, answer.info, n.asking
	if n.asking == n.askedByKubelet {
		n.registered = &answer.info
	}
}

// changed says whether registering again would tell the kubelet something new, and succeed.
func (n *nodeTracker) changed(instance uint64) bool {
	switch {
	case n.latestFrom != instance:
		return false
	case n.registered == nil:
		return true // the driver restarted before we learnt what the kubelet has
	case n.conflictingKey() != "":
		return false
	}
	return n.latest.NodeID != n.registered.NodeID || n.latest.MaxVolumes != n.registered.MaxVolumes ||
		!maps.Equal(n.latest.Topology, n.registered.Topology)
}

// conflictingKey finds a topology key whose value has changed. The Node keeps
// its label, so the kubelet would reject the driver, and drop the working registration.
func (n *nodeTracker) conflictingKey() string {
	if n.registered == nil || n.latestFrom == 0 {
		return ""
	}
	for _, key := range slices.Sorted(maps.Keys(n.latest.Topology)) {
		if old, found := n.registered.Topology[key]; found && old != n.latest.Topology[key] {
			return key
		}
	}
	return ""
}

func (n *nodeTracker) problem() *Problem {
	if n.failure != nil {
		return new(problem.New(api.NodeInfoFailed, "NodeGetInfo failed, so the kubelet's next registration of the driver would too: %v", n.failure))
	}
	key := n.conflictingKey()
	if key == "" {
		return nil
	}
	old, now := n.registered.Topology[key], n.latest.Topology[key]
	return new(problem.New(api.TopologyChanged,
		"the driver now reports the topology %s=%s but registered with %s=%s; the old registration is kept, and the kubelet's next restart will reject the driver", key, now, key, old).
		WithFix("Restore the driver's old value. Or, if the new one is right, run: %s  Then run: registrar reregister", diagnose.RelabelCommand(key, now)))
}
