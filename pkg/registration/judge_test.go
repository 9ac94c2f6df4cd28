package registration

import (
	"testing"

	"github.com/registrar/registrar/internal/core/link"
	"github.com/registrar/registrar/internal/core/nodeinfo"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

type row[T comparable] struct {
	name  string
	steps []step
	want  T
}

func expectRows[T comparable](t *testing.T, judge func(state, observation) T, rows []row[T]) {
	t.Helper()
	for _, row := range rows {
		c := newScene(row.steps...)
		if got := judge(c.s, c.seen); got != row.want {
			t.Errorf("%s: got %+v, want %+v", row.name, got, row.want)
		}
	}
}

func TestUnverifiedEndpoint(t *testing.T) {
	suspect, elsewhere := &api.Problem{Message: "suspect"}, &api.Problem{Message: "elsewhere"}
	mounts := func(c *scene) {
		c.seen.suspectEndpoint, c.seen.otherDirectory, c.seen.driverDir = suspect, elsewhere, "1:2"
	}
	peerIn := func(dir string) step { return func(c *scene) { c.seen.peer.Status.DriverDir = dir } }
	dra := func(c *scene) { c.seen.traits.DialsEndpoint = false }
	expectRows(t, unverifiedEndpoint, []row[*api.Problem]{
		{"no peer", []step{mounts}, nil},
		{"the peer's directory, whatever the mount table suggests", []step{standby, mounts, peerIn("1:2")}, nil},
		{"another directory", []step{standby, mounts, peerIn("1:3")}, elsewhere},
		{"the same, but the kubelet has accepted us before", []step{standby, mounts, peerIn("1:3"), proven}, nil},
		{"upstream tells no directory", []step{standby, mounts, upstream}, suspect},
		{"another endpoint, which the kubelet will dial", []step{standby, mounts, otherPath}, nil},
		{"another endpoint of a DRA driver", []step{standby, mounts, otherPath, dra}, suspect},
	})
}

func TestNodeGoal(t *testing.T) {
	expectRows(t, nodeGoal, []row[nodeinfo.Goal]{
		{"before the kubelet has called", []step{owning}, nodeinfo.None},
		{"the driver is down", []step{owning, accepted, driverDown}, nodeinfo.None},
		{"accepted", []step{owning, accepted}, nodeinfo.Keep},
		{"a successor that can inherit", []step{standby}, nodeinfo.Keep},
		{"a successor of upstream", []step{standby, upstream}, nodeinfo.Replace},
		{"a successor that gave the path back", []step{standby, gaveBack}, nodeinfo.None},
		{"a predecessor", []step{standby, hasOwned}, nodeinfo.None},
		{"rejected", []step{rejected}, nodeinfo.RetryDriver},
		{"rejected for a label", []step{rejectedFor(api.TopologyCollision)}, nodeinfo.RetryNode},
		{"rejected in an outage", []step{rejectedFor(api.KubeletRejected), forOutage}, nodeinfo.RetryNode},
	})
}

func TestForecast(t *testing.T) {
	expectRows(t, forecastOf, []row[forecast]{
		{"no fault in sight", []step{rejected}, mayPass},
		{"the driver is down", []step{rejected, driverDown}, willFail},
		{"the driver is being asked", []step{rejected, node(nodeinfo.Pending)}, checking},
		{"another socket has the name", []step{rejectedFor(api.DuplicateDriver), func(c *scene) { c.seen.duplicate = willFail }}, willFail},
		{"NodeGetInfo still fails", []step{rejected, finds(api.NodeInfoFailed)}, willFail},
		{"the label still collides", []step{rejectedFor(api.TopologyCollision), finds(api.TopologyChanged)}, willFail},
		{"the outage goes on", []step{rejectedFor(api.KubeletRejected), forOutage, finds(api.APIUnavailable)}, willFail},
		{"only the pod is cut off from the API server", []step{rejectedFor(api.TopologyCollision), finds(api.APIUnavailable)}, mayPass},
	})
}

func TestRecordedOwner(t *testing.T) {
	died := func(c *scene) { c.seen.path.Kind, c.seen.peer.Connected = regsocket.DeadSocket, false }
	ownerAfter := func(s state, seen observation) owner {
		s.record(seen)
		return s.owner
	}
	expectRows(t, ownerAfter, []row[owner]{
		{"our socket", []step{atPath(regsocket.OwnSocket)}, ownerSelf},
		{"our socket is gone", []step{owning, atPath(regsocket.Missing)}, ownerNone},
		{"an obstacle", []step{owning, func(c *scene) { c.seen.obstacle = fault }}, ownerNone},
		{"a peer that has answered", []step{standby, func(c *scene) { c.s.owner = ownerSelf }}, ownerPeer},
		{"a peer that has not answered yet", []step{owning, atPath(regsocket.OtherSocket)}, ownerSelf},
		{"a dead peer whose acceptance we can inherit", []step{standby, died}, ownerPeer},
		{"the same, but our endpoint is unverified", []step{standby, died, unverified}, ownerNone},
		{"a dead upstream", []step{standby, upstream, died}, ownerNone},
	})
}

func TestDecideLink(t *testing.T) {
	free, linked, bound := atLink(link.Vacant), atLink(link.OtherLink), atLink(link.OtherSocket)
	expectRows(t, decideLink, []row[linkAction]{
		{"no link is kept", []step{owning, accepted}, leaveLink},
		{"ours", []step{owning, accepted, hasLinked, atLink(link.OwnDriver)}, leaveLink},
		{"our driver has ended", []step{owning, accepted, driverDown, atLink(link.OwnDead)}, removeLink},
		{"another's file", []step{owning, atLink(link.OtherFile)}, leaveLink},

		{"first start", []step{free, notReady}, pointLink},
		{"first start, and the driver is down", []step{free, driverDown}, leaveLink},
		{"removed by another process", []step{owning, accepted, hasLinked, free}, awaitLink},
		{"the same, a moment later", []step{owning, accepted, hasLinked, free, after(relinkDelay)}, pointLink},

		{"successor", []step{standby, linked}, leaveLink},
		{"successor, while the old driver restarts", []step{standby, free}, leaveLink},
		{"successor that has inherited", []step{owning, accepted, linked}, pointLink},
		{"the same, from a shared socket", []step{owning, accepted, bound}, pointLink},
		{"the same, but NodeGetInfo fails", []step{owning, accepted, linked, unsafe}, leaveLink},
		{"the same, but the probe fails", []step{owning, accepted, linked, notReady}, leaveLink},
		{"the kubelet is about to call, and a frozen driver listens", []step{owning, linked, notReady}, pointLink},

		{"predecessor", []step{standby, hasOwned, linked}, leaveLink},
		{"predecessor, and the new driver has crashed", []step{standby, hasOwned, free}, pointLink},
		{"the same, but its own driver fails", []step{standby, hasOwned, free, notReady}, leaveLink},

		{"our standby has won a race for the link", []step{owning, accepted, hasLinked, linked, followed}, pointLink},
		{"another installation has taken the link", []step{owning, accepted, hasLinked, linked}, leaveLink},
		{"a driver has bound the endpoint", []step{owning, accepted, hasLinked, bound, followed}, leaveLink},
	})
}

func TestRejectionStandsUntilThePeerHasAResult(t *testing.T) {
	stillRejected := func(s state, seen observation) bool {
		s.kubelet.result, s.kubelet.lastError = resultRejected, "no metadata"
		s.record(seen)
		return s.kubelet.result == resultRejected
	}
	expectRows(t, stillRejected, []row[bool]{
		{"the peer waits for the kubelet", []step{standby, func(c *scene) { c.seen.peer.Status.Registered = false }}, true},
		{"the peer is accepted", []step{standby}, false},
	})
}
