package registration

import (
	"cmp"
	"context"
	"time"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// nameState tells a driver that was renamed from another installation's driver that took our driver's socket.
// Only the second has a registrar of its own, which appears within renameDelay.
type nameState struct {
	// confirmed is set once the driver has given the name that we register.
	confirmed bool
	// former is the name before a rename, for as long as that may still turn out to be another installation.
	former    string
	renamedAt time.Time
	// checkAt is when to look for that registrar. It is zero while the driver has the name that we registered.
	checkAt time.Time
	check   task[bool]
	// renamed is set when the check found none.
	renamed bool

	leftoversRemoved bool
}

func (n *nameState) recordCheck(shared bool) {
	n.check.stop()
	n.renamed, n.checkAt = !shared, time.Now().Add(renameDelay)
}

// reconcileName keeps the socket in step with the driver's identity. An invalid name is never a change.
func (r *reconciler) reconcileName(ctx context.Context) {
	c, n := &r.settings, &r.name
	info := regsocket.Info{Type: c.Type, Name: cmp.Or(c.Name, r.driver.Name), Endpoint: c.Endpoint, Versions: c.versionsOf(r.driver)}
	switch {
	case !r.driver.Reachable:
		r.removeLeftovers()
		return
	case r.identityProblem() != nil:
		return
	case r.socket == nil:
		r.openSocket(ctx, info)
	case n.confirmed && c.Name != "" && r.driver.Name != c.Name:
		r.rejectDriver(c.Name)
		return
	case r.socket.desired.Name == info.Name:
		if r.socket.owner == ownerSelf && r.due(n.renamedAt.Add(renameTrust)) {
			n.former = ""
		}
	case n.renamed:
		if n.former, n.renamedAt = cmp.Or(n.former, r.socket.desired.Name), r.now; n.former == info.Name {
			n.former = ""
		}
		if err := r.closeSocket(); err != nil {
			r.log.Error(err, "Cannot remove the socket of the driver's former name")
		}
		r.openSocket(ctx, info)
	default:
		r.checkRename(ctx, info)
		r.rejectDriver(r.socket.desired.Name)
		return
	}
	n.check.stop()
	n.confirmed = n.confirmed || r.driver.Name == info.Name
	n.checkAt, n.renamed, r.socket.desired = time.Time{}, false, info
}

// checkRename looks for a registrar that has the new name, once that has had the time to start.
func (r *reconciler) checkRename(ctx context.Context, info regsocket.Info) {
	n := &r.name
	if n.checkAt.IsZero() {
		n.checkAt = r.now.Add(renameDelay)
	}
	if r.due(n.checkAt) && !n.check.running() {
		n.check.start(ctx, &r.tasks, renameDelay, func(ctx context.Context) bool {
			return r.system.IsRegistered(ctx, r.settings.RegistryDir, info)
		})
	}
}

// rejectDriver corrects this pass's view of the driver: what answers is not the one that we registered, so ours is down.
func (r *reconciler) rejectDriver(expected string) {
	r.driver.Reachable, r.driver.Ready, r.driver.Problem = false, false, sharedEndpoint(r.settings.Endpoint, r.driver.Name, expected)
}

func sharedEndpoint(endpoint, name, expected string) *Problem {
	return new(problem.New(api.EndpointShared, "the driver at %s is now %s, and was %s: two installations share this socket, or the driver was renamed",
		endpoint, name, expected))
}

// removeLeftovers runs once, if the driver is not there at our start. After a reboot, the kubelet would back off
// on our dead socket for as long as the driver takes. A driver that is only slow may still have a working registration.
func (r *reconciler) removeLeftovers() {
	c, found := &r.settings, r.driver.Problem
	if r.socket != nil || r.name.leftoversRemoved || found == nil || found.Code != api.DriverSocketMissing && found.Code != api.DriverSocketRefused {
		return
	}
	r.name.leftoversRemoved = true
	var ownPath string
	if c.Name != "" || c.SocketName != "" {
		ownPath = c.socketPath(c.Name)
	}
	for _, path := range r.system.RemoveLeftovers(c.RegistryDir, c.Endpoint, ownPath) {
		r.history.Record("Removed", "removed the dead socket %s of an earlier run", path)
	}
}

// identityProblem says why the kubelet cannot be given what the driver told us.
func (r *reconciler) identityProblem() *Problem {
	if !r.driver.Reachable {
		return nil
	}
	name := cmp.Or(r.settings.Name, r.driver.Name)
	if err := r.settings.kind.CheckName(name); err != nil {
		return new(problem.New(api.DriverNameInvalid, "Kubernetes does not allow the driver's name %q: %v", name, err))
	}
	if len(r.settings.versionsOf(r.driver)) == 0 {
		sidecar := r.settings.Sidecar
		return new(problem.New(api.DriverNotReady, "the server at %s serves no known version of the %s API", r.driver.Address, r.settings.Type).
			WithFix("Check that %s is the plugin's own socket. If it serves a newer API, name that in %s.",
				sidecar.Choose("--plugin-address", "the monitor's Address"), sidecar.Choose("--supported-versions", "Config.SupportedVersions")))
	}
	return nil
}
