package registration

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/peer"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// observation is what one pass sees. It is thrown away afterward.
type observation struct {
	// now is the one time of the pass, so that no deadline can go by unseen between two decisions.
	now time.Time

	// driverUp is true if our driver answers. instance counts its starts.
	driverUp bool
	instance uint64
	// driverSocketGone is true if it answers although another process has removed its socket.
	driverSocketGone bool
	// boundToProcess is true if a registration ends with that start, as a device plugin's does.
	boundToProcess bool
	// desired is what GetInfo should say. infoChanged is true if it says something else.
	desired     regsocket.Info
	infoChanged bool
	node        nodeinfo.Verdict
	// requested is true if a caller of Reregister waits for a new socket.
	requested bool

	// obstacle is why the path cannot be used at all.
	obstacle *Problem
	path     regsocket.PathState
	lastConn regsocket.ConnID
	// followed is true if another sidecar is in standby for us.
	followed bool

	// peer is the zero value unless another process has the path, or had it until it died.
	peer peer.Peer
	// inheritable is true if the peer's acceptance can become ours.
	inheritable bool
	// endpointDoubt is set if the kubelet would accept us, and then call a socket that is not our driver's.
	endpointDoubt *Problem

	// The rest is about the kubelet's last rejection: whether it was for our endpoint or
	// versions, whether it was for an outage of the API server, and whether it would come again.
	configRejected, apiRejected bool
	forecast                    forecast
}

// forecast is what we can tell about the kubelet's next attempt after a rejection.
type forecast int

const (
	mayPass  forecast = iota // we see no fault, or cannot see this kind
	checking                 // a call has to end first
	willFail
)

// due says whether a deadline has come. The zero time always has.
func (o observation) due(deadline time.Time) bool { return !o.now.Before(deadline) }

func (o observation) peerAnswered() bool { return o.peer.Contact != peer.Pending }

func (o observation) canServeRequest() bool { return o.requested && o.driverUp }

// observePath looks at the path, and at the process that has it.
func (r *reconciler) observePath(ctx context.Context, now time.Time) observation {
	s, traits := r.socket, r.settings.traits
	seen := observation{
		now: now, driverUp: r.driver.Reachable, instance: r.driver.Instance, boundToProcess: traits.BoundToProcess,
		desired: s.desired, infoChanged: !s.desired.Equal(s.service.Info.Get()), requested: r.request.needsNewSocket(),
		followed: s.service.IsFollowed(),
	}
	seen.path, seen.obstacle = r.inspect(ctx)
	if seen.driverUp && filepath.IsAbs(r.driver.Address) {
		_, err := os.Lstat(r.driver.Address)
		seen.driverSocketGone = errors.Is(err, fs.ErrNotExist)
	}
	seen.lastConn = s.service.LastConn()
	seen.peer = s.follower.Observe(ctx, seen.path)

	// Without node information on both sides, we could not tell whether the kubelet has ours.
	seen.inheritable = seen.peer.CanHandOver(s.desired) && !traits.BoundToProcess &&
		(!traits.HasNodeInfo || r.settings.trackNode && seen.peer.Status.Node != nil)
	if seen.peer.Accepted() && !seen.peer.IsForeign(s.desired) && !s.proven {
		seen.endpointDoubt = r.doubtEndpoint(seen.peer)
	}
	return seen
}

func (r *reconciler) inspect(ctx context.Context) (found regsocket.PathState, obstacle *Problem) {
	s := r.socket
	if len(s.path) > socket.MaxPath {
		return found, new(s.setup.ExplainLength(s.path))
	}
	if lost := r.registry.Lost(); lost != "" {
		return found, new(problem.New(api.RegistryDirGone, "the registry directory %s %s", r.settings.RegistryDir, lost))
	}
	if found = s.Inspect(ctx); found.Kind == regsocket.OtherFile {
		return found, new(problem.New(api.SocketPathOccupied,
			"%s is taken by a file that is neither a socket nor the registrar's link; it was not changed", s.path))
	}
	return found, nil
}

// doubtEndpoint checks our endpoint where the kubelet cannot. It does not dial a DRA driver's while it registers it.
// And at the endpoint of an accepted peer it finds that peer's driver, even if ours listens somewhere else.
func (r *reconciler) doubtEndpoint(accepted peer.Peer) *Problem {
	s := r.socket
	sameEndpoint := accepted.Info.SameEndpoint(s.desired)
	switch {
	case !sameEndpoint && r.settings.traits.DialsEndpoint:
		return nil
	case !sameEndpoint, accepted.Status == nil, accepted.Status.DriverDir == "":
		return s.setup.SuspectEndpoint()
	}
	if ours := r.driverDir(); ours != "" && ours != accepted.Status.DriverDir {
		return new(s.setup.ExplainOtherDirectory())
	}
	return nil
}

// driverDir identifies the host's directory that holds the driver's socket. It is empty if that is unknown.
func (r *reconciler) driverDir() string {
	switch found := r.driver.Problem; {
	case found != nil && found.Code == api.DriverDirGone:
		return ""
	case r.socket.setup.DriverSocketIsPrivate():
		return regsocket.PrivateDir
	}
	return regsocket.DirOf(r.driver.Address)
}

// observePlugin adds the checks whose need depends on who has the path, and on the kubelet's last result.
func (r *reconciler) observePlugin(ctx context.Context, seen *observation) {
	s := r.socket
	var cause Problem
	if s.kubelet.result == resultRejected && s.owner != ownerPeer {
		cause = r.explainRejection()
		seen.configRejected = diagnose.RejectsConfig(cause, s.kubelet.lastError)
		seen.apiRejected = diagnose.RejectsForOutage(s.kubelet.lastError)
	}

	seen.node.Kind = nodeinfo.Unchanged
	if r.settings.trackNode {
		if owner := seen.peer.Status; owner != nil && owner.Node != nil {
			s.node.Adopt(*owner.Node)
		}
		seen.node = s.node.Check(ctx, nodeinfo.Question{Instance: seen.instance, Goal: nodeGoal(s.state, *seen, cause.Code)})
	}

	switch duplicate := r.forecastDuplicate(ctx, cause.Code); {
	case !seen.driverUp:
		seen.forecast = willFail
	case duplicate != mayPass:
		seen.forecast = duplicate
	case seen.node.Kind == nodeinfo.Pending:
		seen.forecast = checking
	case seen.node.Kind == nodeinfo.Unsafe && explains(seen.node.Problem.Code, cause.Code, seen.apiRejected):
		seen.forecast = willFail
	}
}

// explains says whether the fault that we see is the one for which the kubelet rejected us. Any other
// may exist only for us, as when the pod is cut off from the API server, or is for the kubelet to name.
func explains(found, rejection ProblemCode, apiRejected bool) bool {
	return found == api.NodeInfoFailed && rejection == api.NodeInfoFailed ||
		found == api.TopologyChanged && rejection == api.TopologyCollision ||
		found == api.APIUnavailable && apiRejected
}

// nodeGoal says what decide needs to know about the node information. rejection is the code of the last one, if it stands.
func nodeGoal(s state, seen observation, rejection ProblemCode) nodeinfo.Goal {
	succeeding := s.owner == ownerPeer && !s.hasOwned && s.yields() == nil && !seen.peer.Unregistered() && !seen.peer.IsForeign(seen.desired)
	switch {
	case !seen.driverUp:
		return nodeinfo.None
	case s.kubelet.result == resultAccepted, succeeding && seen.inheritable:
		return nodeinfo.Keep
	case succeeding:
		return nodeinfo.Replace
	case rejection == api.TopologyCollision, seen.apiRejected:
		return nodeinfo.RetryNode
	case rejection != "":
		return nodeinfo.RetryDriver
	}
	return nodeinfo.None
}

// forecastDuplicate watches the other socket for which the kubelet has rejected a CSI driver.
// For the other types, removing our socket would make kubelets up to 1.35 drop that socket's registration.
func (r *reconciler) forecastDuplicate(ctx context.Context, rejection ProblemCode) forecast {
	s := r.socket
	if rejection != api.DuplicateDriver || r.settings.Type != CSIPlugin {
		s.duplicateCheck.Stop()
		s.duplicate = checking
		return mayPass
	}
	if found, ended := s.duplicateCheck.Take(); ended {
		s.duplicate = found
	}
	if s.duplicateCheck.Idle() {
		delay, ours := duplicatePeriod, s.desired
		if s.duplicate == checking {
			delay = 0
		}
		s.duplicateCheck.Start(ctx, &r.tasks, delay, func(ctx context.Context) forecast {
			if slices.ContainsFunc(r.system.Advertised(ctx, r.settings.RegistryDir, s.path), ours.SamePlugin) {
				return willFail
			}
			return mayPass
		})
	}
	return s.duplicate
}
