package registration

import (
	"testing"
	"time"

	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/peer"
	"github.com/registrar/registrar/internal/core/regsocket"
)

// scene is the input of decide. A row of the table builds one from the steps below.
type scene struct {
	s    state
	seen observation
}

type step func(*scene)

func TestDecide(t *testing.T) {
	now, fault := time.Now(), &Problem{Code: "Fault"}
	later := now.Add(time.Minute)
	ours := regsocket.Info{Type: CSIPlugin, Name: "disk.example.com", Endpoint: "/csi.sock"}
	path := func(kind regsocket.PathKind) step { return func(c *scene) { c.seen.path.Kind = kind } }
	node := func(kind nodeinfo.Kind) step { return func(c *scene) { c.seen.node.Kind = kind } }
	forecasts := func(f forecast) step { return func(c *scene) { c.seen.forecast = f } }
	var (
		owner = func(c *scene) {
			c.seen.path.Kind, c.s.owner, c.s.hasOwned = regsocket.OwnSocket, ownerSelf, true
			c.s.kubelet.retryAt, c.s.kubelet.retryReason = later, reasonSilent
		}
		standby = func(c *scene) {
			c.seen.path.Kind, c.s.owner, c.seen.inheritable = regsocket.OtherSocket, ownerPeer, true
			c.seen.peer = peer.Peer{Contact: peer.Made, Connected: true}
			c.seen.peer.Info, c.seen.peer.Status = new(ours), &regsocket.OwnerStatus{Registered: true, LastContact: now}
		}
		vacant   = func(c *scene) { c.s.vacantSince = now }
		accepted = func(c *scene) { c.s.kubelet.result, c.s.proven = resultAccepted, true }
		rejected = func(c *scene) {
			k := &c.s.kubelet
			k.result, k.rejectedAt, k.retryReason, k.instance = resultRejected, now, reasonRejected, c.seen.instance
		}
		forConfig  = func(c *scene) { c.seen.configRejected = true }
		hasOwned   = func(c *scene) { c.s.hasOwned = true }
		displaced  = func(c *scene) { c.s.displaced = true }
		followed   = func(c *scene) { c.seen.followed = true }
		proven     = func(c *scene) { c.s.proven = true }
		mistaken   = func(c *scene) { c.s.mistake = fault }
		doubtful   = func(c *scene) { c.s.doubt, c.s.doubtUntil = fault, later }
		driverDown = func(c *scene) { c.seen.driverUp, c.seen.forecast = false, willFail }
		socketGone = func(c *scene) { c.seen.driverSocketGone = true }
		restarted  = func(c *scene) { c.seen.instance++ }
		requested  = func(c *scene) { c.seen.requested = true }
		reserved   = func(c *scene) { c.seen.path.Reserved = true }
		inFlight   = func(c *scene) { c.s.kubelet.begin(1, handshake{started: now}) }
		unsafe     = func(c *scene) { c.seen.node = nodeinfo.Verdict{Kind: nodeinfo.Unsafe, Problem: fault} }
		frozen     = func(c *scene) { c.seen.peer.Timeouts = 3 }
		unwritable = func(c *scene) { c.s.writeErr, c.s.writeRetryAt = fault, later }
	)
	after := func(d time.Duration) step { return func(c *scene) { c.seen.now = now.Add(d) } }
	creates := func(why reason) action { return action{kind: create, reason: why} }
	waits := func(d time.Duration) action { return action{until: now.Add(d)} }

	for _, row := range []struct {
		name  string
		steps []step
		want  action
	}{
		{"the path is unusable", []step{func(c *scene) { c.seen.obstacle = fault }}, action{blocked: fault}},
		{"the registry cannot be written", []step{owner, accepted, requested, unwritable}, action{blocked: fault, until: later}},

		{"owner, accepted", []step{owner, accepted}, action{}},
		{"owner, and the driver is down", []step{owner, accepted, driverDown, requested}, action{}},
		{"owner, asked to register again", []step{owner, accepted, requested}, creates(reasonRequested)},
		{"owner, asked during a handshake", []step{owner, accepted, requested, inFlight}, action{}},
		{"owner, with new versions", []step{owner, accepted, func(c *scene) { c.seen.infoChanged = true }}, creates(reasonChanged)},
		{"owner, with new node information", []step{owner, accepted, node(nodeinfo.Changed)}, creates(reasonChanged)},
		{"owner, with node information that would be rejected", []step{owner, accepted, unsafe}, action{}},
		{"owner, accepted on what may be another pod's driver", []step{owner, accepted, doubtful}, action{until: later}},
		{"the same, once that driver must have ended", []step{owner, accepted, doubtful, after(time.Minute)}, creates(reasonChanged)},
		{"owner, waiting for the kubelet", []step{owner}, action{until: later}},
		{"owner, and the kubelet is silent", []step{owner, after(time.Minute)}, creates(reasonSilent)},
		{"owner, rejected", []step{owner, rejected}, action{until: later}},
		{"owner, rejected, and a retry is due", []step{owner, rejected, after(time.Minute)}, creates(reasonRejected)},
		{"owner, rejected, and the driver has restarted", []step{owner, rejected, restarted}, creates(reasonRejected)},
		{"the same, with a kubelet that retries", []step{owner, rejected, restarted, func(c *scene) { c.s.kubelet.backoff = time.Second }}, action{until: later}},
		{"owner, rejected for a fault that goes on", []step{owner, rejected, forecasts(willFail)}, action{kind: withdraw}},
		{"the same, during the next handshake", []step{owner, rejected, forecasts(willFail), inFlight}, action{}},
		{"the same, but trying anyway", []step{owner, rejected, forecasts(willFail), func(c *scene) { c.s.kubelet.waitingSince = now }}, action{until: later}},
		{"owner, misconfigured and alone", []step{owner, rejected, forConfig}, action{until: later}},
		{"owner, misconfigured, and took the path from a peer", []step{owner, rejected, forConfig, displaced}, action{kind: giveBack}},
		{"owner, misconfigured, and a peer stands by", []step{owner, rejected, forConfig, followed}, action{kind: giveBack}},
		{"the same, but the configuration has worked", []step{owner, rejected, forConfig, followed, proven}, action{until: later}},
		{"owner, rejected for something else", []step{owner, rejected, displaced}, action{until: later}},

		{"successor, with the same node information", []step{standby}, action{kind: inherit}},
		{"successor, with other node information", []step{standby, node(nodeinfo.Changed)}, creates(reasonChanged)},
		{"successor that cannot inherit", []step{standby, func(c *scene) { c.seen.inheritable = false }}, creates(reasonChanged)},
		{"successor, before its driver has answered", []step{standby, node(nodeinfo.Pending)}, action{}},
		{"successor that would be rejected", []step{standby, unsafe}, action{blocked: fault}},
		{"the same, but asked to try", []step{standby, unsafe, requested}, creates(reasonRequested)},
		{"successor, and the peer is not registered", []step{standby, unsafe, func(c *scene) { c.seen.peer.Status.Registered = false }}, creates(reasonChanged)},
		{"successor, before the peer has answered", []step{standby, func(c *scene) { c.seen.peer.Contact = peer.Pending }}, action{}},
		{"successor, during the peer's handshake", []step{standby, func(c *scene) { c.seen.peer.Status.InFlight = true }}, action{}},
		{"successor, and the peer has missed a call", []step{standby, func(c *scene) { c.seen.peer.Timeouts = 1 }}, action{}},
		{"successor that doubts its endpoint", []step{standby, doubtful}, action{}},
		{"successor, and its driver is down", []step{standby, driverDown}, action{}},
		{"another plugin has the path", []step{standby, frozen, func(c *scene) { c.seen.peer.Info.Type = DRAPlugin }}, action{}},
		{"predecessor", []step{standby, hasOwned, requested}, action{}},
		{"predecessor, and the owner is frozen", []step{standby, hasOwned, frozen}, creates(reasonDead)},
		{"predecessor that knows of a later failure", []step{standby, hasOwned, func(c *scene) { c.s.kubelet.failedHandshake = later }}, action{kind: recreate}},
		{"misconfigured, and the owner is frozen", []step{standby, hasOwned, mistaken, frozen}, action{}},
		{"misconfigured, and asked to try", []step{standby, hasOwned, mistaken, requested}, creates(reasonRequested)},

		{"the owner has died", []step{standby, path(regsocket.DeadSocket), func(c *scene) { c.seen.peer.Connected = false }}, action{kind: inherit}},
		{"the same, before its last status", []step{standby, path(regsocket.DeadSocket)}, action{}},
		{"first start", []step{vacant}, creates(reasonMissing)},
		{"first start, with a dead socket", []step{vacant, path(regsocket.DeadSocket)}, creates(reasonDead)},
		{"first start, beside another sidecar", []step{vacant, reserved}, waits(repairDelay)},
		{"vacant, and the driver is down", []step{vacant, driverDown}, action{}},
		{"our socket is gone", []step{vacant, hasOwned}, waits(repairDelay)},
		{"the same, a moment later", []step{vacant, hasOwned, after(repairDelay)}, creates(reasonMissing)},
		{"the driver's socket is gone too", []step{vacant, hasOwned, socketGone, after(repairDelay)}, waits(repairDelay + restorePoll)},
		{"and does not come back", []step{vacant, hasOwned, socketGone, after(time.Minute)}, creates(reasonMissing)},
		{"given back", []step{vacant, mistaken}, waits(giveBackDelay)},
		{"given back to a sidecar that runs", []step{vacant, mistaken, reserved}, waits(reservedDelay)},
		{"withdrawn", []step{vacant, rejected, forecasts(willFail)}, waits(firstWithdrawal)},
		{"withdrawn, while the driver is asked again", []step{vacant, rejected, forecasts(checking)}, waits(firstWithdrawal)},
		{"withdrawn, with a dead socket", []step{vacant, rejected, driverDown, path(regsocket.DeadSocket)}, action{kind: withdraw, until: now.Add(firstWithdrawal)}},
		{"withdrawn, and the fault has ended", []step{vacant, rejected}, creates(reasonRejected)},
		{"withdrawn for too long", []step{vacant, rejected, forecasts(willFail), after(firstWithdrawal)}, creates(reasonRejected)},
		{"withdrawn, and asked to try", []step{vacant, rejected, forecasts(willFail), requested}, creates(reasonRequested)},
	} {
		c := scene{seen: observation{now: now, driverUp: true, instance: 1, desired: ours, node: nodeinfo.Verdict{Kind: nodeinfo.Unchanged}}}
		for _, apply := range row.steps {
			apply(&c)
		}
		if got := decide(c.s, c.seen); got != row.want {
			t.Errorf("%s: got %+v, want %+v", row.name, got, row.want)
		}
	}
}
