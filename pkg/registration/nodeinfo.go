package registration

import (
	"context"
	"maps"
	"time"

	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/plugin"
	"github.com/registrar/registrar/pkg/api"
)

// nodeState notices when a CSI driver's node information differs from what the kubelet accepted.
// NodeGetInfo can cost a cloud API call, so it is called once after each acceptance and each start of the driver.
type nodeState struct {
	// accepted is what the kubelet has, or nil if that is unknown. The kubelet does
	// not say, so we ask the same start of the driver that it asked: acceptedFrom.
	accepted     *NodeInfo
	acceptedFrom uint64
	// labels is all the topology that the kubelet has accepted. It stays on the Node when a driver drops a key.
	labels map[string]string

	// latest is the driver's latest valid answer, and latestFrom the start that gave it.
	latest     NodeInfo
	latestFrom uint64
	// cluster is what the API server had when latest was found to differ. It is nil until that has been read.
	cluster *api.Node

	call   task[nodeAnswer]
	asking uint64
	read   task[clusterAnswer]

	// failure is why the last call or read failed.
	failure      *Problem
	failingSince time.Time
	retryAt      time.Time
}

type nodeAnswer struct {
	info NodeInfo
	err  error
	// replaced is set if the driver restarted during the call, so that the answer may be either's.
	replaced bool
}

type clusterAnswer struct {
	node api.Node
	err  error
}

// expect starts over after an acceptance.
func (n *nodeState) expect(instance uint64) {
	n.stop()
	next := nodeState{acceptedFrom: instance, labels: n.labels, latest: n.latest}
	if instance != 0 && n.latestFrom == instance {
		next.setAccepted(n.latest) // what this start said before stands until it answers again
	}
	*n = next
}

// inherit takes another sidecar's word for what the kubelet has. That is nil for a plugin with no node information.
func (n *nodeState) inherit(accepted *NodeInfo) {
	n.expect(0)
	if accepted != nil {
		n.setAccepted(*accepted)
	}
}

func (n *nodeState) setAccepted(info NodeInfo) {
	labels := map[string]string{}
	maps.Copy(labels, n.labels)
	maps.Copy(labels, info.Topology)
	n.accepted, n.labels = &info, labels
}

func (n *nodeState) stop() {
	n.call.stop()
	n.read.stop()
}

// refreshNode asks the driver, and then the API server if a working registration is about to be given up.
func (r *reconciler) refreshNode(ctx context.Context, aboutToRegister bool) {
	s, n, instance := r.socket, &r.socket.node, r.driver.Instance
	mayRetry := !n.call.running() && !n.read.running() && r.due(n.retryAt)
	switch {
	case n.latestFrom != instance && (n.asking != instance || mayRetry):
		n.stop()
		n.asking = instance
		n.call.start(ctx, &r.tasks, plugin.KubeletCallTimeout, func(ctx context.Context) nodeAnswer { return askNodeInfo(ctx, r.settings.Driver, instance) })
	case r.settings.ReadNode == nil, !aboutToRegister, !mayRetry, n.latestFrom != instance: // there is nothing to read
	case n.cluster == nil, r.topologyConflict() != nil: // someone may have corrected the label
		name := s.desired.Name
		n.read.start(ctx, &r.tasks, readNodeTimeout, func(ctx context.Context) clusterAnswer {
			node, err := r.settings.ReadNode(ctx, name)
			return clusterAnswer{node, err}
		})
	}
}

func askNodeInfo(ctx context.Context, driver Driver, instance uint64) nodeAnswer {
	info, err := driver.NodeInfo(ctx)
	if err == nil {
		err = plugintype.CheckNodeInfo(info)
	}
	after, _ := driver.State()
	return nodeAnswer{info: info, err: err, replaced: instanceOf(after) != instance}
}

func (n *nodeState) recordAnswer(answer nodeAnswer, jitter float64) {
	n.call.stop()
	switch {
	case answer.replaced: // the next pass asks the new driver
	case answer.err != nil:
		n.failure = new(problem.New(api.NodeInfoFailed, "NodeGetInfo failed, so the kubelet's next registration of the driver would fail too: %v", answer.err))
		n.backOff(jitter)
	default:
		n.latest, n.latestFrom, n.cluster = answer.info, n.asking, nil
		n.failure, n.failingSince, n.retryAt = nil, time.Time{}, time.Time{}
		if n.asking == n.acceptedFrom {
			n.setAccepted(answer.info)
		}
	}
}

func (n *nodeState) recordCluster(answer clusterAnswer, jitter float64) {
	n.read.stop()
	n.backOff(jitter) // in case there is a reason to read again
	if answer.err != nil {
		n.cluster = nil
		n.failure = new(problem.New(api.APIUnavailable,
			"the driver must be registered again, but the old registration is kept until the API server answers: %v", answer.err))
		return
	}
	n.cluster, n.failure = &answer.node, nil
	// The kubelet may have updated the limit itself.
	if limit := answer.node.VolumeLimit; limit != nil && n.accepted != nil && *limit == max(0, n.latest.MaxVolumes) {
		updated := *n.accepted
		updated.MaxVolumes = n.latest.MaxVolumes
		n.accepted = &updated
	}
}

func (n *nodeState) backOff(jitter float64) {
	if n.failingSince.IsZero() {
		n.failingSince = time.Now()
	}
	n.retryAt = time.Now().Add(retryDelay(time.Since(n.failingSince), firstRetry, jitter))
}

// nodeDiffers says whether registering again would tell the kubelet something new.
func (r *reconciler) nodeDiffers() bool {
	n := &r.socket.node
	switch {
	case n.latestFrom != r.driver.Instance:
		return false
	case n.accepted == nil:
		return true // the driver restarted before we learned what the kubelet has
	}
	return n.latest.NodeID != n.accepted.NodeID || !maps.Equal(n.latest.Topology, n.accepted.Topology) ||
		n.latest.MaxVolumes != n.accepted.MaxVolumes && !r.settings.IgnoreVolumeLimit
}

// nodeIsAcceptable says whether a new registration can be expected to succeed.
// That matters because the kubelet drops the one that works before it tries the next.
func (r *reconciler) nodeIsAcceptable() bool {
	n := &r.socket.node
	clusterUnknown := r.settings.ReadNode != nil && n.cluster == nil
	return n.latestFrom == r.driver.Instance && !clusterUnknown && r.topologyConflict() == nil
}

// nodeProblem says why a change has not reached the kubelet.
func (r *reconciler) nodeProblem() *Problem {
	if failure := r.socket.node.failure; failure != nil || !r.nodeDiffers() && r.socket.owner == ownerSelf {
		return failure
	}
	return r.topologyConflict()
}
