package registration

import (
	"time"

	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// action is what one pass does to the registration socket.
type action struct {
	kind actionKind
	// reason is why the socket is created.
	reason reason
	// until is when a wait ends if nothing happens, and blocked is a fault that causes it. Both are optional.
	until   time.Time
	blocked *api.Problem
}

type actionKind int

const (
	wait     actionKind = iota
	create              // put a new socket at the path, so that the kubelet registers the plugin
	withdraw            // remove the socket, so that the kubelet stops trying
	inherit             // take the path with the peer's acceptance; the kubelet does not notice
	giveBack            // return the path to the predecessor
	recreate            // make the kubelet register the peer again
)

// reason is the value of a metric's label.
type reason string

const (
	reasonMissing   reason = "missing"
	reasonDead      reason = "dead"
	reasonRejected  reason = "rejected"
	reasonSilent    reason = "silent"
	reasonChanged   reason = "changed"
	reasonRequested reason = "requested"
)

var sharedSocket = problem.New(api.DriverNotStarted,
	"another pod's sidecar runs for this driver, and both pods use one socket, so nothing shows that this pod's own driver has started")

// decide holds every rule about the registration socket. It does no I/O and changes nothing.
// In each function below, the first case that applies wins.
func decide(s state, seen observation) (next action) {
	switch {
	case seen.obstacle != nil:
		return action{blocked: seen.obstacle}
	case seen.spellingPending:
		return action{}
	case seen.path.Kind == regsocket.OwnSocket:
		next = whileOwner(s, seen)
	case seen.path.Kind == regsocket.OtherSocket:
		next = whileStandby(s, seen)
	default:
		next = whileVacant(s, seen)
	}
	if s.writeErr != nil && (next.kind == create || next.kind == inherit) {
		return action{blocked: s.writeErr, until: s.writeRetryAt}
	}
	return next
}

// whileOwner applies while our socket is at the path.
func whileOwner(s state, seen observation) action {
	k := s.kubelet
	switch {
	case k.rejectedThisSocket() && rejectedForConfig(s, seen) && !s.proven && (s.displaced || seen.followed):
		// A fault in our configuration must stop the rollout, and not the mounts.
		return action{kind: giveBack}
	case k.inProgress(seen.now):
		return action{}
	case k.rejectedThisSocket() && forecastOf(s, seen) == willFail && !seen.canServeRequest():
		// From 1.36 the kubelet retries, and doubles its pause after each failure. Nothing that we do resets that pause.
		return action{kind: withdraw}
	case !seen.driverUp:
		return action{}
	case seen.requested:
		return action{kind: create, reason: reasonRequested}
	case seen.infoChanged, k.result == resultAccepted && seen.node.Kind == nodeinfo.Changed:
		return action{kind: create, reason: reasonChanged}
	case k.result == resultAccepted && s.unverified != nil && seen.due(s.unverifiedUntil):
		// The previous pod's driver has ended by now, so the kubelet can test our endpoint.
		return action{kind: create, reason: reasonChanged}
	case k.result == resultAccepted && s.unverified != nil:
		return action{until: s.unverifiedUntil}
	case k.result == resultAccepted:
		return action{}
	case seen.due(k.retryAt), k.rejectedThisSocket() && k.backoff == 0 && k.instance != seen.instance:
		// Up to 1.35 only a new socket makes the kubelet try again. A restart of the driver may have fixed the cause.
		return action{kind: create, reason: k.retryReason}
	}
	return action{until: k.retryAt}
}

// whileStandby applies while another live process has the path.
func whileStandby(s state, seen observation) action {
	p := seen.peer
	switch {
	case !seen.peerAnswered():
		return action{}
	case p.Status != nil && p.Status.Registered && p.Status.LastContact.Before(s.kubelet.failedHandshake):
		// The peer inherited our acceptance just as a newer handshake with us failed, which it cannot know.
		return action{kind: recreate}
	case p.IsForeign(seen.desired), !seen.driverUp:
		return action{}
	case seen.requested && (!s.hasOwned || s.yields() != nil):
		// The operator says that what held us back is fixed.
		return action{kind: create, reason: reasonRequested}
	case s.yields() != nil:
		return action{}
	case p.Frozen():
		// The kubelet may have called the peer in the meantime, so the peer's acceptance cannot be inherited.
		return action{kind: create, reason: reasonDead}
	case s.hasOwned:
		// A sidecar takes the path from a running peer only once, at its start. Two sidecars that kept taking it would never finish.
		return action{}
	case seen.driverMayBePeers():
		return action{blocked: &sharedSocket}
	case p.InHandshake(), p.Timeouts > 0, p.Unregistered() && p.Status.Problem == nil:
		// We will soon know whether the peer is accepted, or frozen.
		return action{}
	case p.Unregistered() && seen.driverReady:
		// The kubelet checks the node information, but it never probes.
		return action{kind: create, reason: reasonChanged}
	case !seen.driverPassed():
		// The peer's registration works, and ours may not. We stay unready, so that the rollout stops.
		return action{blocked: seen.node.Problem}
	case seen.node.Kind == nodeinfo.Unchanged && seen.inheritable() && p.Connected:
		return action{kind: inherit}
	}
	return action{kind: create, reason: reasonChanged}
}

// whileVacant applies while the path is empty or its socket is dead.
func whileVacant(s state, seen observation) action {
	k, dead := s.kubelet, seen.path.Kind == regsocket.DeadSocket
	repairAt, tryAnywayAt := s.vacantSince.Add(delayBeforeRepair(s, seen)), k.tryAnywayAt(rejectedForOutage(s, seen))
	switch {
	case s.owner == ownerPeer && seen.peer.Connected:
		// The owner has just died, and its last status may still be on the way.
		return action{}
	case s.owner == ownerPeer:
		return action{kind: inherit}
	case k.result == resultRejected && forecastOf(s, seen) != mayPass && !seen.canServeRequest() && !seen.due(tryAnywayAt):
		// We stay away from the kubelet until the fault has ended. Our forecast may be wrong, so the wait has a limit.
		if dead {
			return action{kind: withdraw, until: tryAnywayAt}
		}
		return action{until: tryAnywayAt}
	case !seen.due(repairAt):
		return action{until: repairAt}
	case k.result == resultRejected && seen.requested:
		return action{kind: create, reason: reasonRequested}
	case k.result == resultRejected:
		return action{kind: create, reason: reasonRejected}
	case !seen.driverUp:
		return action{}
	case dead:
		return action{kind: create, reason: reasonDead}
	}
	return action{kind: create, reason: reasonMissing}
}

// delayBeforeRepair leaves a vacant path to a process that has a better claim on it.
func delayBeforeRepair(s state, seen observation) time.Duration {
	switch {
	case s.yields() != nil && seen.path.Reserved:
		return reservedDelay
	case s.yields() != nil, seen.path.Reserved && !s.hasOwned:
		return giveBackDelay
	case s.hasOwned:
		return repairDelay
	}
	return 0
}
