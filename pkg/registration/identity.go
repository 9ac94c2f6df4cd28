package registration

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/peer"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/task"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// namedSocket is everything that belongs to one plugin name, and is dropped when the name changes.
type namedSocket struct {
	state
	regsocket.Socket
	service *regsocket.Service
	path    string
	setup   *diagnose.Setup
	// desired is what GetInfo should say. service.Info is what it has said since the socket was last created.
	desired regsocket.Info

	// spelling finds the endpoint for desired, for a device plugin.
	spelling task.Task[string]
	follower peer.Follower
	node     nodeinfo.Tracker
	// duplicate is what duplicateCheck last found.
	duplicate      forecast
	duplicateCheck task.Task[forecast]
}

// followIdentity keeps the socket's name, and what GetInfo should say, in step with the driver. An invalid name is never a change.
func (r *reconciler) followIdentity(ctx context.Context) {
	c := &r.settings
	if !r.driver.Reachable {
		r.removeLeftovers()
		return
	}
	if r.identityProblem() != nil {
		return
	}
	name, isOurs := r.name.Confirm(ctx, r.driver.Name)
	if !isOurs {
		// What answers is not the driver that we registered, so for this pass ours is down.
		r.driver.Reachable, r.driver.Ready, r.driver.Problem = false, false, sharedEndpoint(c.Endpoint, r.driver.Name, name)
		return
	}
	if r.socket == nil || r.socket.desired.Name != name {
		if err := r.closeSocket(); err != nil {
			r.log.Error(err, "Cannot remove the socket of the driver's former name")
		}
		r.openSocket(ctx, regsocket.Info{Type: c.Type, Name: name, Endpoint: c.Endpoint})
	}
	s := r.socket
	if s.owner == ownerSelf {
		r.name.NoteOwned()
	}
	s.desired.Versions = c.versionsOf(r.driver)
	if endpoint, found := s.spelling.Take(); found {
		s.desired.Endpoint = endpoint
	} else if next := s.desired.Respelled(); s.spelling.Idle() && next.Endpoint != s.desired.Endpoint && diagnose.RejectsAsConnected(s.kubelet.lastError, s.desired.Endpoint) {
		r.findSpelling(ctx, next)
	}
}

// findSpelling asks the other sockets in the registry, which may hang.
func (r *reconciler) findSpelling(ctx context.Context, first regsocket.Info) {
	s := r.socket
	s.spelling.Start(ctx, &r.tasks, 0, func(ctx context.Context) string { return r.system.FreeSpelling(ctx, s.path, first) })
}

func (r *reconciler) openSocket(ctx context.Context, info regsocket.Info) {
	c, path := &r.settings, r.settings.socketPath(info.Name)
	s := &namedSocket{path: path, desired: info, service: regsocket.NewService(info, r.wake)}
	s.Socket = r.open(path, s.service)
	s.setup = &diagnose.Setup{Name: info.Name, Socket: path, Endpoint: c.Endpoint, DriverSocket: cmp.Or(r.overlay.Link, r.driver.Address), Windows: r.system.Windows}
	s.follower = peer.Follower{Socket: s.Socket, Tasks: &r.tasks}
	s.node.Config = nodeinfo.Config{
		Ask: r.askNodeInfo, ReadNode: c.ReadNode, IgnoreVolumeLimit: c.IgnoreVolumeLimit, Setup: s.setup, Tasks: &r.tasks,
		RetryDelay: func(failingFor time.Duration) time.Duration { return retryDelay(failingFor, firstRetry, r.jitter()) },
	}
	r.socket = s
	if c.traits.BoundToProcess { // such a plugin has a fixed name, so this happens once
		r.findSpelling(ctx, info)
		r.watchSiblings(ctx, path, info)
	}
}

func (r *reconciler) closeSocket() error {
	s := r.socket
	if s == nil {
		return nil
	}
	r.socket = nil
	s.spelling.Stop()
	s.follower.Stop()
	s.node.Stop()
	s.duplicateCheck.Stop()
	return s.Close()
}

func (r *Registrar) askNodeInfo(ctx context.Context) (api.NodeInfo, uint64, error) {
	info, err := r.settings.Driver.NodeInfo(ctx)
	after, _ := r.settings.Driver.State()
	return info, instanceOf(after), err
}

// isNameTaken says whether another registrar advertises the name at our endpoint.
func (r *Registrar) isNameTaken(ctx context.Context, name string) bool {
	wanted := regsocket.Info{Type: r.settings.Type, Name: name, Endpoint: r.settings.Endpoint}
	return slices.ContainsFunc(r.system.Advertised(ctx, r.settings.RegistryDir, ""), func(other regsocket.Info) bool {
		return other.SamePlugin(wanted) && other.SameEndpoint(wanted)
	})
}

func sharedEndpoint(endpoint, name, expected string) *api.Problem {
	return new(problem.New(api.EndpointShared,
		"the driver at %s is now %s, and was %s: two installations share this socket, or the driver was renamed", endpoint, name, expected))
}

// removeLeftovers runs once, if the driver is not there at our start. After a reboot, the kubelet would back off
// on our dead socket for as long as the driver takes. A driver that is only slow may still have a working registration.
func (r *reconciler) removeLeftovers() {
	c, found := &r.settings, r.driver.Problem
	if r.socket != nil || r.leftoversRemoved || found == nil || found.Code != api.DriverSocketMissing && found.Code != api.DriverSocketRefused {
		return
	}
	r.leftoversRemoved = true
	var ownPath string
	if c.Name != "" || c.SocketName != "" {
		ownPath = c.socketPath(c.Name)
	}
	for _, path := range r.system.RemoveLeftovers(c.RegistryDir, c.Endpoint, ownPath) {
		r.history.Record("Removed", "removed the dead socket %s of an earlier run", path)
	}
}

// identityProblem says why the kubelet cannot be given what the driver told us.
func (r *reconciler) identityProblem() *api.Problem {
	if !r.driver.Reachable {
		return nil
	}
	name := cmp.Or(r.settings.Name, r.driver.Name)
	if err := r.settings.kind.CheckName(name); err != nil {
		return new(problem.New(api.DriverNameInvalid, "Kubernetes does not allow the driver's name %q: %v", name, err))
	}
	if len(r.settings.versionsOf(r.driver)) == 0 {
		return new(problem.New(api.DriverNotReady, "the server at %s serves no known version of the %s API", r.driver.Address, r.settings.Type).
			WithFix("Check that Config.Address is the plugin's own socket. If it serves a newer API, name that in Config.SupportedVersions."))
	}
	return nil
}
