package registration

import (
	"testing"
	"time"

	"github.com/registrar/registrar/internal/core/link"
	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/peer"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

func TestDecide(t *testing.T) {
	creates := func(why reason) action { return action{kind: create, reason: why} }
	waits := func(d time.Duration) action { return action{until: sceneTime.Add(d)} }
	peerUnregistered := func(cause *api.Problem) step {
		return func(c *scene) { c.seen.peer.Status.Registered, c.seen.peer.Status.Problem = false, cause }
	}

	expectRows(t, decide, []row[action]{
		{"the path is unusable", []step{func(c *scene) { c.seen.obstacle = fault }}, action{blocked: fault}},
		{"a device plugin's endpoint is not known yet", []step{vacant, func(c *scene) { c.seen.spellingPending = true }}, action{}},
		{"the registry cannot be written", []step{owning, accepted, requested, unwritable}, action{blocked: fault, until: later}},

		{"owner, accepted", []step{owning, accepted}, action{}},
		{"owner, and the driver is down", []step{owning, accepted, driverDown, requested}, action{}},
		{"owner, asked to register again", []step{owning, accepted, requested}, creates(reasonRequested)},
		{"owner, asked during a handshake", []step{owning, accepted, requested, inFlight}, action{}},
		{"owner, with new versions", []step{owning, accepted, func(c *scene) { c.seen.infoChanged = true }}, creates(reasonChanged)},
		{"owner, with new node information", []step{owning, accepted, node(nodeinfo.Changed)}, creates(reasonChanged)},
		{"owner, with node information that would be rejected", []step{owning, accepted, unsafe}, action{}},
		{"owner, accepted on what may be another pod's driver", []step{owning, accepted, unverified}, action{until: later}},
		{"the same, once that driver must have ended", []step{owning, accepted, unverified, after(time.Minute)}, creates(reasonChanged)},
		{"owner, waiting for the kubelet", []step{owning}, action{until: later}},
		{"owner, and the kubelet is silent", []step{owning, after(time.Minute)}, creates(reasonSilent)},
		{"owner, rejected", []step{owning, rejected}, action{until: later}},
		{"owner, rejected, and a retry is due", []step{owning, rejected, after(time.Minute)}, creates(reasonRejected)},
		{"owner, rejected, and the driver has restarted", []step{owning, rejected, restarted}, creates(reasonRejected)},
		{"the same, with a kubelet that retries", []step{owning, rejected, restarted, func(c *scene) { c.s.kubelet.backoff = time.Second }}, action{until: later}},
		{"owner, rejected for a fault that goes on", []step{owning, rejected, unsafe}, action{kind: withdraw}},
		{"the same, during the next handshake", []step{owning, rejected, unsafe, inFlight}, action{}},
		{"the same, but trying anyway", []step{owning, rejected, unsafe, func(c *scene) { c.s.kubelet.waitingSince = sceneTime }}, action{until: later}},
		{"owner, misconfigured and alone", []step{owning, rejected, forConfig}, action{until: later}},
		{"owner, misconfigured, and took the path from a peer", []step{owning, rejected, forConfig, displaced}, action{kind: giveBack}},
		{"owner, misconfigured, and a peer stands by", []step{owning, rejected, forConfig, followed}, action{kind: giveBack}},
		{"the same, but the configuration has worked", []step{owning, rejected, forConfig, followed, proven}, action{until: later}},
		{"owner, rejected for something else", []step{owning, rejected, displaced}, action{until: later}},

		{"successor, with the same node information", []step{standby}, action{kind: inherit}},
		{"successor, with other node information", []step{standby, node(nodeinfo.Changed)}, creates(reasonChanged)},
		{"successor that cannot inherit", []step{standby, upstream}, creates(reasonChanged)},
		{"successor, before its driver has answered", []step{standby, node(nodeinfo.Pending)}, action{}},
		{"successor that would be rejected", []step{standby, unsafe}, action{blocked: fault}},
		{"the same, but asked to try", []step{standby, unsafe, requested}, creates(reasonRequested)},
		{"successor whose driver fails its probe", []step{standby, notReady}, action{}},
		{"successor that needs its own driver, at a shared socket", []step{standby, ownDriver}, action{blocked: &sharedSocket}},
		{"the same, with a link", []step{standby, ownDriver, atLink(link.OtherLink)}, action{kind: inherit}},
		{"the same, with another endpoint", []step{standby, ownDriver, otherPath}, creates(reasonChanged)},
		{"successor, and the peer registers again", []step{standby, peerUnregistered(nil)}, action{}},
		{"successor, and the peer has failed to register", []step{standby, unsafe, peerUnregistered(fault)}, creates(reasonChanged)},
		{"the same, with a driver that fails its probe", []step{standby, notReady, peerUnregistered(fault)}, action{}},
		{"successor, before the peer has answered", []step{standby, func(c *scene) { c.seen.peer.Contact = peer.Pending }}, action{}},
		{"successor, during the peer's handshake", []step{standby, func(c *scene) { c.seen.peer.Status.InFlight = true }}, action{}},
		{"successor, and the peer has missed a call", []step{standby, func(c *scene) { c.seen.peer.Timeouts = 1 }}, action{}},
		{"successor whose endpoint is unverified", []step{standby, unverified}, action{}},
		{"successor, and its driver is down", []step{standby, driverDown}, action{}},
		{"another plugin has the path", []step{standby, frozen, func(c *scene) { c.seen.peer.Info.Type = DRAPlugin }}, action{}},
		{"predecessor", []step{standby, hasOwned, requested}, action{}},
		{"predecessor, and the owner is frozen", []step{standby, hasOwned, frozen}, creates(reasonDead)},
		{"predecessor that knows of a later failure", []step{standby, hasOwned, func(c *scene) { c.s.kubelet.failedHandshake = later }}, action{kind: recreate}},
		{"misconfigured, and the owner is frozen", []step{standby, hasOwned, gaveBack, frozen}, action{}},
		{"misconfigured, and asked to try", []step{standby, hasOwned, gaveBack, requested}, creates(reasonRequested)},

		{"the owner has died", []step{standby, atPath(regsocket.DeadSocket), func(c *scene) { c.seen.peer.Connected = false }}, action{kind: inherit}},
		{"the same, before its last status", []step{standby, atPath(regsocket.DeadSocket)}, action{}},
		{"first start", []step{vacant}, creates(reasonMissing)},
		{"first start, with a dead socket", []step{vacant, atPath(regsocket.DeadSocket)}, creates(reasonDead)},
		{"first start, beside another sidecar", []step{vacant, reserved}, waits(giveBackDelay)},
		{"vacant, and the driver is down", []step{vacant, driverDown}, action{}},
		{"our socket is gone", []step{vacant, hasOwned}, waits(repairDelay)},
		{"the same, a moment later", []step{vacant, hasOwned, after(repairDelay)}, creates(reasonMissing)},
		{"given back", []step{vacant, gaveBack}, waits(giveBackDelay)},
		{"given back to a sidecar that runs", []step{vacant, gaveBack, reserved}, waits(reservedDelay)},
		{"withdrawn", []step{vacant, rejected, unsafe}, waits(firstWithdrawal)},
		{"withdrawn, while the driver is asked again", []step{vacant, rejected, node(nodeinfo.Pending)}, waits(firstWithdrawal)},
		{"withdrawn, with a dead socket", []step{vacant, rejected, driverDown, atPath(regsocket.DeadSocket)}, action{kind: withdraw, until: sceneTime.Add(firstWithdrawal)}},
		{"withdrawn, and the fault has ended", []step{vacant, rejected}, creates(reasonRejected)},
		{"withdrawn for too long", []step{vacant, rejected, unsafe, after(firstWithdrawal)}, creates(reasonRejected)},
		{"withdrawn, and asked to try", []step{vacant, rejected, unsafe, requested}, creates(reasonRequested)},
	})
}
