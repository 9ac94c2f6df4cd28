package registration

import (
	"context"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/core/link"
	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/peer"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// observation is what one pass sees. It holds facts only, and is thrown away afterward. judge.go says what they mean.
type observation struct {
	// now is the one time of the pass, so that no deadline can go by unseen between two decisions.
	now time.Time
	*settings

	// driverUp is true if our driver answers, and driverReady if it has passed its probe too. instance counts its starts.
	driverUp, driverReady bool
	instance              uint64
	// driverDir identifies the host's directory that holds the driver's socket. It is empty if that is unknown.
	driverDir string
	// needsOwnDriver is true if another pod's driver must not make us ready.
	needsOwnDriver bool
	link           link.Kind

	// desired is what GetInfo should say. infoChanged is true if it says something else.
	desired     regsocket.Info
	infoChanged bool
	// spellingPending is true while we look for a spelling of a device plugin's endpoint that no other socket advertises.
	spellingPending bool
	// requested is true if a caller of Reregister waits for a new socket.
	requested bool

	// obstacle is why the path cannot be used at all.
	obstacle *api.Problem
	path     regsocket.PathState
	lastConn regsocket.ConnID
	// followed is true if another sidecar is in standby for us.
	followed bool
	// peer is the zero value unless another process has the path, or had it until it died.
	peer peer.Peer
	// suspectEndpoint is set if our mount table contradicts the endpoint, and otherDirectory explains a driverDir
	// that is not the peer's. Both are filled in only while there is a peer.
	suspectEndpoint, otherDirectory *api.Problem

	// The rest comes from check. rejection is the cause of the kubelet's last result, while that is a rejection of ours.
	rejection api.Problem
	node      nodeinfo.Verdict
	duplicate forecast
}

// observe looks at the link, the path, and the process that has the path. None of this waits for another process.
func (r *reconciler) observe(ctx context.Context, now time.Time) observation {
	s := r.socket
	seen := observation{
		now: now, settings: &r.settings, driverUp: r.driver.Reachable, driverReady: r.driver.Ready, instance: r.driver.Instance,
		needsOwnDriver: r.overlay.NeedsOwnDriver, desired: s.desired, infoChanged: !s.desired.Equal(s.service.Info.Get()),
		spellingPending: !s.spelling.Idle(), requested: r.request.needsNewSocket(), followed: s.service.IsFollowed(),
	}
	// The link comes first. A successor takes the path and then the link, so we never see that it has only the link.
	if r.overlay.Link != "" {
		seen.link = r.link().Inspect()
	}
	seen.path, seen.obstacle = r.inspect(ctx)
	seen.lastConn = s.service.LastConn()
	if seen.peer = s.follower.Observe(ctx, seen.path); seen.peer.Info != nil {
		seen.driverDir, seen.suspectEndpoint, seen.otherDirectory = r.driverDir(), s.setup.SuspectEndpoint(), new(s.setup.ExplainOtherDirectory())
	}
	return seen
}

func (r *reconciler) inspect(ctx context.Context) (found regsocket.PathState, obstacle *api.Problem) {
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

func (r *reconciler) driverDir() string {
	switch found := r.driver.Problem; {
	case found != nil && found.Code == api.DriverDirGone:
		return ""
	case r.socket.setup.DriverSocketIsPrivate():
		return regsocket.PrivateDir
	}
	return regsocket.DirOf(r.driver.Address)
}

// check adds the latest results of the slow calls that the state asks for. Those calls run beside the loop.
func (r *reconciler) check(ctx context.Context, seen *observation) {
	s := r.socket
	if s.kubelet.result == resultRejected && s.owner != ownerPeer {
		seen.rejection = r.explainRejection()
	}
	seen.node.Kind = nodeinfo.Unchanged
	if r.settings.trackNode {
		if owner := seen.peer.Status; owner != nil && owner.Node != nil {
			s.node.Adopt(*owner.Node)
		}
		seen.node = s.node.Check(ctx, nodeinfo.Question{Instance: seen.instance, Goal: nodeGoal(s.state, *seen)})
	}
	seen.duplicate = r.checkDuplicate(ctx, seen.watchesDuplicate())
}

// checkDuplicate says whether another socket in the registry still has our driver's name.
func (r *reconciler) checkDuplicate(ctx context.Context, needed bool) forecast {
	s := r.socket
	if !needed {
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
