package registration

import (
	"time"

	"github.com/registrar/registrar/internal/core/link"
	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/peer"
	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// scene is the input of the pure functions. A row of their tables builds one from the steps below.
type scene struct {
	s    state
	seen observation
}

type step func(*scene)

var (
	sceneTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	later     = sceneTime.Add(time.Minute)
	fault     = &api.Problem{Code: api.NodeInfoFailed}
	ours      = regsocket.Info{Type: CSIPlugin, Name: "disk.example.com", Endpoint: "/csi.sock"}
)

// newScene starts from a CSI driver that works, and an empty path.
func newScene(steps ...step) scene {
	c := scene{seen: observation{
		now: sceneTime, driverUp: true, driverReady: true, instance: 1, desired: ours, node: nodeinfo.Verdict{Kind: nodeinfo.Unchanged},
		settings: &settings{Config: Config{Type: CSIPlugin}, traits: plugin.Traits{HasNodeInfo: true, DialsEndpoint: true}, trackNode: true},
	}}
	for _, apply := range steps {
		apply(&c)
	}
	return c
}

func owning(c *scene) {
	c.seen.path.Kind, c.s.owner, c.s.hasOwned = regsocket.OwnSocket, ownerSelf, true
	c.s.kubelet.retryAt, c.s.kubelet.retryReason = later, reasonSilent
}

func standby(c *scene) {
	c.seen.path.Kind, c.s.owner = regsocket.OtherSocket, ownerPeer
	c.seen.peer = peer.Peer{Path: regsocket.PathState{Linked: true}, Contact: peer.Made, Connected: true}
	c.seen.peer.Info, c.seen.peer.Status = new(ours), &regsocket.OwnerStatus{Registered: true, LastContact: sceneTime, Node: &api.NodeInfo{}}
}

func rejectedFor(code api.ProblemCode) step {
	return func(c *scene) {
		k := &c.s.kubelet
		k.result, k.rejectedAt, k.retryReason, k.instance, c.seen.rejection.Code = resultRejected, sceneTime, reasonRejected, c.seen.instance, code
	}
}

func finds(code api.ProblemCode) step {
	return func(c *scene) {
		c.seen.node = nodeinfo.Verdict{Kind: nodeinfo.Unsafe, Problem: &api.Problem{Code: code}}
	}
}

func after(d time.Duration) step          { return func(c *scene) { c.seen.now = sceneTime.Add(d) } }
func atPath(kind regsocket.PathKind) step { return func(c *scene) { c.seen.path.Kind = kind } }
func atLink(kind link.Kind) step          { return func(c *scene) { c.seen.link = kind } }
func node(kind nodeinfo.Kind) step        { return func(c *scene) { c.seen.node.Kind = kind } }

func vacant(c *scene)    { c.s.vacantSince = sceneTime }
func accepted(c *scene)  { c.s.kubelet.result, c.s.proven = resultAccepted, true }
func rejected(c *scene)  { rejectedFor(api.NodeInfoFailed)(c) }
func forConfig(c *scene) { c.seen.rejection.Code = api.WrongEndpointPath }
func forOutage(c *scene) {
	c.s.kubelet.lastError = "error updating CSINode: the server is currently unable to handle the request"
}
func hasOwned(c *scene)   { c.s.hasOwned = true }
func hasLinked(c *scene)  { c.s.hasLinked, c.s.linkVacantSince = true, sceneTime }
func displaced(c *scene)  { c.s.displaced = true }
func followed(c *scene)   { c.seen.followed = true }
func proven(c *scene)     { c.s.proven = true }
func gaveBack(c *scene)   { c.s.configRejection = fault }
func unverified(c *scene) { c.s.unverified, c.s.unverifiedUntil = fault, later }
func driverDown(c *scene) { c.seen.driverUp, c.seen.driverReady = false, false }
func notReady(c *scene)   { c.seen.driverReady = false }
func ownDriver(c *scene)  { c.seen.needsOwnDriver = true }
func restarted(c *scene)  { c.seen.instance++ }
func requested(c *scene)  { c.seen.requested = true }
func reserved(c *scene)   { c.seen.path.Reserved = true }
func inFlight(c *scene)   { c.s.kubelet.begin(1, handshake{started: sceneTime}) }
func unsafe(c *scene)     { c.seen.node = nodeinfo.Verdict{Kind: nodeinfo.Unsafe, Problem: fault} }
func frozen(c *scene)     { c.seen.peer.Timeouts = 3 }
func upstream(c *scene)   { c.seen.peer.Status, c.seen.peer.Path.Linked = nil, false }
func otherPath(c *scene)  { c.seen.peer.Info.Endpoint = "/other.sock" }
func unwritable(c *scene) { c.s.writeErr, c.s.writeRetryAt = fault, later }
