package registration_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

// These tests are about a successor that cannot work, and the registration that its predecessor has.

func TestRejectedSuccessorGivesTheSocketBack(t *testing.T) {
	t.Parallel()
	for name, mistake := range map[string]struct {
		change func(*registration.Config)
		want   api.ProblemCode
	}{
		"endpoint": {withTypo, api.WrongEndpointPath},
		"versions": {func(c *registration.Config) { c.SupportedVersions = []string{"2.0.0"} }, api.KubeletRejected},
	} {
		t.Run(name, func(t *testing.T) {
			withEachStrategy(t, func(n *node) {
				first := n.startSettled()
				second := n.start(mistake.change)
				second.await("is in standby after a rejection", func(s api.Status) bool { return s.Attempts > 0 && s.State == api.Standby })
				n.awaitRegistrations(2) // until then, the predecessor's status may be from before it lost the socket
				first.awaitReady(api.Registered)
				if second.awaitOnly(mistake.want).Ready {
					n.Error("the successor is ready, so the rollout would go on")
				}
				n.expectCountsToStay(n.counts())

				// Only on request does it try again.
				if err := second.Reregister(n.Context()); err == nil || !strings.Contains(err.Error(), "rejected") {
					n.Errorf("got %v, want the kubelet's rejection", err)
				}
				n.awaitRegistrations(3)
				first.awaitReady(api.Registered)
				second.stop()
				n.expectCountsToStay(n.counts())
			})
		})
	}
}

func TestRejectedSuccessorGivesUpstreamItsSocketBack(t *testing.T) {
	n := seamlessNode(t)
	n.startUpstream()
	s := n.start(withTypo)
	s.await("is in standby after a rejection", func(s api.Status) bool { return s.Attempts > 0 && s.State == api.Standby })
	n.awaitRegistrations(2)
	s.stop()
	n.expectCountsToStay(n.counts())
	if files := n.Files(); len(files) != 1 {
		t.Errorf("the registry holds %q", files)
	}
}

func TestRejectedSuccessorWaitsForAPausedPredecessor(t *testing.T) {
	n := seamlessNode(t)
	first := n.startSettled()
	first.frozen.Store(true)
	n.start(withTypo).await("was rejected", func(s api.Status) bool { return s.Attempts > 0 })
	time.Sleep(registration.GiveBackDelay + quietPeriod)
	first.clear()
	n.awaitRegistrations(2)
	first.awaitReady(api.Registered)
}

func TestPredecessorReplacesARejectedSuccessorThatNeverSawIt(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		first := n.startSettled()
		first.frozen.Store(true)
		testutil.Check(n, os.Remove(n.Socket))
		second := n.start(withTypo)
		second.awaitOnly(api.WrongEndpointPath)
		first.clear()
		n.awaitRegistrations(2)
		first.awaitReady(api.Registered)
		if second.await("is in standby", testnode.In(api.Standby)).Ready {
			n.Error("the successor is ready, so the rollout would go on")
		}
	})
}

func TestSuccessorRetriesARejectionThatIsNotItsMistake(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.startSettled()
		next := n.withSecondPlugin(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: n.name, NodeID: "n1", NodeInfoError: errors.New("throttled")}))
		second := next.start(func(c *registration.Config) { c.SkipNodeInfo = true })
		second.await("was rejected", func(s api.Status) bool { return s.Attempts > 0 })
		next.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = nil })
		second.awaitReady(api.Registered)
	})
}

func TestSuccessorWithAConflictingTopologyKeepsTheRegistration(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.startSettled()
		n.Restart(func(b *sampleplugin.Behavior) { b.Topology = map[string]string{"zone": "c"} })
		second := n.start()
		second.awaitOnly(api.TopologyChanged)
		n.expectUndisturbed()

		n.Kubelet.SetLabel("zone", "c")
		testutil.Check(n, second.Reregister(n.Context()))
	})
}

func TestUpstreamIsNotReplacedWhileNodeGetInfoFails(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.startUpstream()
		n.Plugin.Set(breakNodeInfo)
		s := n.start()
		if s.awaitOnly(api.NodeInfoFailed).Ready {
			n.Error("the successor is ready, so the rollout would go on")
		}
		n.expectUndisturbed()
		n.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = nil })
		s.awaitReady(api.Registered)
	})
}

func TestAnotherDriverWithTheSameSocketNameIsLeftAlone(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		sameName := func(c *registration.Config) { c.SocketName = "reg.sock" }
		n.startSettled(sameName)
		other := n.withSecondPlugin(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: "other.example.com", NodeID: "n1"}))
		other.start(sameName).awaitOnly(api.SocketPathOccupied)
		n.expectUndisturbed()
	})
}

func TestSuccessorDoesNotInheritWhileNodeGetInfoFails(t *testing.T) {
	n := seamlessNode(t)
	n.startSettled()
	n.Plugin.Set(breakNodeInfo)
	second := n.start()
	if status := second.awaitOnly(api.NodeInfoFailed); status.Ready || status.State != api.Standby {
		t.Errorf("the status is %+v, so the rollout would go on", status)
	}
	n.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = nil })
	second.awaitReady(api.Registered)
	n.expectUndisturbed()
}

// The kubelet would accept this successor, because it finds the predecessor's driver at the endpoint.
func TestSuccessorWhoseDriverIsInAnotherDirectoryStaysUnready(t *testing.T) {
	n := seamlessNode(t)
	first := n.startSettled()
	next := *n
	next.Node = new(*n.Node)
	next.Endpoint, next.Server = filepath.Join(testutil.Dir(t), "csi.sock"), nil
	next.Serve(n.Driver)
	second := next.start(func(c *registration.Config) { c.Endpoint = n.Endpoint })
	if second.awaitOnly(api.WrongEndpointPath).Ready {
		t.Error("the successor is ready, so the rollout would go on")
	}
	n.expectUndisturbed()

	// The predecessor's driver outlives its sidecar, as it does with a preStop hook.
	first.stop()
	if status := second.await("is accepted", testnode.In(api.Registered)); status.Ready || !testnode.Has(api.WrongEndpointPath)(status) {
		t.Errorf("the status is %+v", status)
	}
}

func TestSuccessorThatInheritsFromAStoppedSidecarIsNotReadyUnchecked(t *testing.T) {
	n := seamlessNode(t)
	first := n.startSettled()
	n.Plugin.Set(breakNodeInfo)
	second := n.start()
	second.awaitOnly(api.NodeInfoFailed)
	first.kill()
	if status := second.await("has inherited", testnode.In(api.Registered)); status.Ready || !testnode.Has(api.NodeInfoFailed)(status) {
		t.Errorf("the status is %+v, so the rollout would go on", status)
	}
	n.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = nil })
	second.awaitReady(api.Registered)
	n.expectUndisturbed()
}

func TestSilenceOfTheKubeletOutlastsATakeover(t *testing.T) {
	n := seamlessNode(t)
	n.Kubelet.Stop()
	first := n.start()
	first.awaitOnly(api.KubeletSilent)
	second := n.start()
	first.await("is in standby", testnode.In(api.Standby))
	if status := second.await("has the socket", testnode.In(api.WaitingForKubelet)); !testnode.Has(api.KubeletSilent)(status) {
		t.Errorf("the successor's problems are %+v", status.Problems)
	}
}

func TestTwoSidecarsDoNotTakeTurnsAtBeingRejected(t *testing.T) {
	t.Parallel()
	n := newNode(t, native, fakekubelet.From137)
	first, second := n.startSettled(), n.startSettled()
	first.awaitReady(api.Standby)
	n.Plugin.Set(breakNodeInfo)
	testutil.Check(t, n.Kubelet.Restart())
	for _, s := range []*sidecar{first, second} {
		s.await("is rejected", testnode.In(api.Rejected))
	}
	testutil.Eventually(t, "the kubelet is left alone", func() bool {
		before := n.counts()
		time.Sleep(3 * quietPeriod)
		_, err := os.Lstat(n.Socket)
		return n.counts() == before && err != nil
	})

	n.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = nil })
	for _, s := range []*sidecar{first, second} {
		s.await("is ready", func(status api.Status) bool { return status.Ready })
	}
}
