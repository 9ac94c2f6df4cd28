package registration

import (
	"time"

	"github.com/registrar/registrar/internal/core/link"
	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/peer"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/pkg/api"
)

// The functions in this file say what the facts of an observation mean. They do no I/O and change nothing.

// due says whether a deadline has come. The zero time always has.
func (o observation) due(deadline time.Time) bool { return !o.now.Before(deadline) }

func (o observation) peerAnswered() bool { return o.peer.Contact != peer.Pending }

func (o observation) canServeRequest() bool { return o.requested && o.driverUp }

// driverPassed says whether our driver is good enough to get calls that another pod's driver could serve.
func (o observation) driverPassed() bool {
	return o.driverReady && (o.node.Kind == nodeinfo.Unchanged || o.node.Kind == nodeinfo.Changed)
}

// inheritable says whether the peer's acceptance can become ours. Without node
// information on both sides, we could not tell whether the kubelet has our driver's.
func (o observation) inheritable() bool {
	return o.peer.CanHandOver(o.desired) && !o.traits.BoundToProcess && (!o.traits.HasNodeInfo || o.trackNode && o.peer.Status.Node != nil)
}

// driverMayBePeers says whether we must not trust the driver that answers us, because the peer's pod uses the same socket.
func (o observation) driverMayBePeers() bool {
	return o.needsOwnDriver && o.link == link.Unused && o.peer.Info != nil && o.peer.Info.SameEndpoint(o.desired)
}

// unverifiedEndpoint is set if the kubelet would accept us, and then call a socket that is not our driver's. The kubelet does not dial
// a DRA driver while it registers it. And at an accepted peer's endpoint it finds that peer's driver, even if ours listens elsewhere.
func unverifiedEndpoint(s state, seen observation) *api.Problem {
	p := seen.peer
	if s.proven || !p.Accepted() || p.IsForeign(seen.desired) {
		return nil
	}
	switch sameEndpoint := p.Info.SameEndpoint(seen.desired); {
	case !sameEndpoint && seen.traits.DialsEndpoint:
		return nil
	case !sameEndpoint, p.Status == nil, p.Status.DriverDir == "":
		return seen.suspectEndpoint
	case seen.driverDir != "" && seen.driverDir != p.Status.DriverDir:
		return seen.otherDirectory
	}
	return nil
}

// rejectedForConfig says whether the standing rejection is for our endpoint or versions.
func rejectedForConfig(s state, seen observation) bool {
	return seen.rejection.Code != "" && diagnose.RejectsConfig(seen.rejection, s.kubelet.lastError)
}

// rejectedForOutage says whether the standing rejection is for an outage of the API server.
func rejectedForOutage(s state, seen observation) bool {
	return seen.rejection.Code != "" && diagnose.RejectsForOutage(s.kubelet.lastError)
}

// watchesDuplicate is true while the kubelet rejects a CSI driver for another socket. For the
// other types, removing our socket would make kubelets up to 1.35 drop that socket's registration.
func (o observation) watchesDuplicate() bool {
	return o.rejection.Code == api.DuplicateDriver && o.Type == CSIPlugin
}

// nodeGoal says what decide needs to know about the node information.
func nodeGoal(s state, seen observation) nodeinfo.Goal {
	succeeding := s.owner == ownerPeer && !s.hasOwned && s.yields() == nil && !seen.peer.Unregistered() && !seen.peer.IsForeign(seen.desired)
	switch {
	case !seen.driverUp:
		return nodeinfo.None
	case s.kubelet.result == resultAccepted, succeeding && seen.inheritable():
		return nodeinfo.Keep
	case succeeding:
		return nodeinfo.Replace
	case seen.rejection.Code == api.TopologyCollision, rejectedForOutage(s, seen):
		return nodeinfo.RetryNode
	case seen.rejection.Code != "":
		return nodeinfo.RetryDriver
	}
	return nodeinfo.None
}

// forecast is what we can tell about the kubelet's next attempt after a rejection.
type forecast int

const (
	mayPass  forecast = iota // we see no fault, or cannot see this kind
	checking                 // a call has to end first
	willFail
)

// forecastOf expects a failure only if the fault that we see is the one for which the kubelet rejected us. Any other
// may exist only for us, as when the pod is cut off from the API server, or is for the kubelet to name.
func forecastOf(s state, seen observation) forecast {
	switch {
	case !seen.driverUp:
		return willFail
	case seen.duplicate != mayPass:
		return seen.duplicate
	case seen.node.Kind == nodeinfo.Pending:
		return checking
	case seen.node.Kind != nodeinfo.Unsafe:
		return mayPass
	}
	switch found, rejection := seen.node.Problem.Code, seen.rejection.Code; {
	case found == api.NodeInfoFailed && rejection == api.NodeInfoFailed,
		found == api.TopologyChanged && rejection == api.TopologyCollision,
		found == api.APIUnavailable && rejectedForOutage(s, seen):
		return willFail
	}
	return mayPass
}
