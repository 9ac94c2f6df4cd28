package registration_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

// expectReadyUntilStopped watches every snapshot that it can catch.
func (s *sidecar) expectReadyUntilStopped() {
	testutil.Go(s.node, func(ctx context.Context) {
		for status := range s.Watch(ctx) {
			if !status.Ready && status.State != api.Stopping {
				s.node.Errorf("a sidecar lost its readiness: %+v", status)
			}
		}
	})
}

func TestHandoverShowsTheKubeletNothing(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(first, second *sidecar) (survivor *sidecar){
		"update":           func(first, second *sidecar) *sidecar { first.stop(); return second },
		"rollback":         func(first, second *sidecar) *sidecar { second.stop(); return first },
		"successor killed": func(first, second *sidecar) *sidecar { second.kill(); return first },
	} {
		t.Run(name, func(t *testing.T) {
			n := seamlessNode(t)
			first := n.startSettled()
			first.expectReadyUntilStopped()
			second := n.startSettled()
			second.expectReadyUntilStopped()
			first.awaitReady(api.Standby)

			survivor := end(first, second)
			survivor.awaitReady(api.Registered)
			n.expectUndisturbed()

			testutil.Check(t, n.Kubelet.Restart())
			n.awaitRegistrations(2)
			survivor.stop()
			n.expectEmptyRegistry()
		})
	}
}

func TestHandoverWithEitherStrategy(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		first, second, third := n.startSettled(), n.startSettled(), n.startSettled()
		first.awaitReady(api.Standby)
		second.awaitReady(api.Standby)
		if err := first.Reregister(n.Context()); !errors.Is(err, registration.ErrStandby) {
			n.Errorf("got %v, want %v", err, registration.ErrStandby)
		}

		first.stop()
		if _, err := os.Stat(n.Socket); err != nil {
			n.Errorf("a predecessor's exit removed the successor's socket: %v", err)
		}
		third.stop()
		second.awaitReady(api.Registered)
		second.stop()
		n.expectEmptyRegistry()
	})
}

func TestStandbyShowsTheOwnersResult(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		first, second := n.startSettled(), n.startSettled()
		first.awaitReady(api.Standby)
		n.Kubelet.SetLabel("zone", "a")
		testutil.Check(n, n.Kubelet.Restart())
		if status := first.awaitOnly(api.TopologyCollision); status.State != api.Standby || status.Ready {
			n.Errorf("the status is %+v", status)
		}

		// A rejection is not inherited.
		n.Kubelet.DeleteLabel("zone")
		second.kill()
		first.awaitReady(api.Registered)
		n.awaitKubelet("knows the driver", func(fakekubelet.Plugin) bool { return true })
	})
}

func TestSuccessorWithAnotherEndpointRegistersAgain(t *testing.T) {
	n := seamlessNode(t)
	first := n.startSettled()
	other := n.Endpoint + "2"
	testutil.Check(t, os.Symlink(n.Endpoint, other))
	second := n.start(func(c *registration.Config) { c.Endpoint = other })
	n.awaitKubelet("has the new endpoint", func(p fakekubelet.Plugin) bool { return p.Endpoint == other })
	first.awaitOnly(api.DuplicateDriver)

	second.stop()
	n.awaitKubelet("has the old endpoint", func(p fakekubelet.Plugin) bool { return p.Endpoint == n.Endpoint })
}

func TestSuccessorWithOtherNodeInfoRegistersAgain(t *testing.T) {
	t.Parallel()
	for name, skip := range map[string]bool{"compared": false, "unknown": true} {
		t.Run(name, func(t *testing.T) {
			n := seamlessNode(t)
			n.startSettled()
			n.Plugin.Set(func(b *sampleplugin.Behavior) { b.MaxVolumes = 8 }) // with no restart, so the first cannot notice
			n.start(func(c *registration.Config) { c.SkipNodeInfo = skip })
			n.awaitKubelet("has the new limit", func(p fakekubelet.Plugin) bool { return p.MaxVolumes == 8 })
		})
	}
}

func TestSuccessorWaitsForAnAttemptInFlight(t *testing.T) {
	n := seamlessNode(t)
	release := make(chan struct{})
	n.Plugin.Set(func(b *sampleplugin.Behavior) {
		b.OnCall = func(method string) {
			if method == "NodeGetInfo" {
				<-release
			}
		}
	})
	first := n.start()
	first.await("is registering", func(status api.Status) bool { return status.State == api.Registering })
	second := n.start()
	second.await("stands by", func(status api.Status) bool { return status.State == api.Standby })
	if state := first.Status().State; state != api.Registering {
		t.Errorf("the first is %s", state)
	}
	close(release)
	second.awaitReady(api.Registered)
}

func TestWeReplaceUpstream(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		upstream := n.startUpstream()
		s := n.startSettled()
		upstream.stop()
		n.awaitRegistrations(3)
		s.awaitReady(api.Registered)
	})
}

func TestRollbackGivesUpstreamItsSocketBack(t *testing.T) {
	n := seamlessNode(t)
	n.startUpstream()
	n.startSettled().stop()
	n.awaitRegistrations(3)
	if files := n.Files(); len(files) != 1 {
		t.Errorf("the registry holds %q", files)
	}
}

func TestUpstreamReplacesUs(t *testing.T) {
	t.Parallel()
	t.Run("update", func(t *testing.T) {
		withEachStrategy(t, func(n *node) {
			s := n.startSettled()
			n.startUpstream()
			s.awaitReady(api.Standby)
			time.Sleep(2 * registration.RepairDelay)
			s.stop()
			if files, counts := n.Files(), n.counts(); len(files) != 1 || counts.Registrations != 2 || counts.Deregistrations != 1 {
				n.Errorf("the registry holds %q, and the kubelet counted %+v", files, counts)
			}
		})
	})
	for name, end := range map[string]func(*upstream){"rollback": (*upstream).stop, "upstream killed": func(u *upstream) { u.server.Stop() }} {
		t.Run(name, func(t *testing.T) {
			withEachStrategy(t, func(n *node) {
				s := n.startSettled()
				upstream := n.startUpstream()
				s.awaitReady(api.Standby)
				end(upstream)
				n.awaitRegistrations(3)
				s.awaitReady(api.Registered)
			})
		})
	}
}

// The steps of creating the socket, with the names of version 1 spelled out. Closing undoes them in another order, which the last rows cover.
func TestKillAtAnyMomentLeavesThePathUsable(t *testing.T) {
	t.Parallel()
	const slot, private, public = ".reg-17fba25e", ".reg-17fba25e-00c0ffee", testnode.DriverName + "-reg.sock"
	for name, left := range map[string]struct{ sockets, links []string }{
		"bound":          {sockets: []string{private}},
		"slot taken":     {sockets: []string{private, slot}},
		"complete":       {sockets: []string{private, slot}, links: []string{public}},
		"private closed": {sockets: []string{slot}, links: []string{public}},
		"link removed":   {sockets: []string{slot}},
	} {
		t.Run(name, func(t *testing.T) {
			n := seamlessNode(t)
			leave := func() {
				for _, name := range left.sockets {
					testutil.DeadSocket(t, filepath.Join(n.Registry, name))
				}
				for _, name := range left.links {
					testutil.Check(t, os.Symlink(slot, filepath.Join(n.Registry, name)))
				}
			}
			leave()
			n.startSettled().stop()
			n.expectEmptyRegistry()
			leave()
			n.startUpstream()
		})
	}
}

// A later release must pass this unchanged: it is what a sidecar of this release sends and expects.
func TestHandoverVersion1(t *testing.T) {
	n := seamlessNode(t)
	n.startSettled()
	stream, err := n.dial().NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true}, "/registrar.handover.v1.Handover/Follow")
	testutil.Check(t, err)
	testutil.Check(t, stream.SendMsg(&wrapperspb.BytesValue{}))
	var sent struct {
		Registered bool           `json:"registered"`
		Node       map[string]any `json:"node"`
	}
	for sent.Node == nil {
		var message wrapperspb.BytesValue
		testutil.Check(t, stream.RecvMsg(&message))
		testutil.Check(t, json.Unmarshal(message.GetValue(), &sent))
	}
	if want := (map[string]any{"nodeID": "n1", "maxVolumes": 16.0, "topology": map[string]any{"zone": "b"}}); !sent.Registered || !reflect.DeepEqual(sent.Node, want) {
		t.Errorf("the status is %+v", sent)
	}

	var got regsocket.OwnerStatus
	testutil.Check(t, json.Unmarshal([]byte(`{"registered":false,"inFlight":true,"node":{"nodeID":"n"},"lastContact":"2026-01-01T00:00:00Z",
		"lastError":"no","problem":{"code":"KubeletRejected","message":"m","fix":"f"},"addedLater":1}`), &got))
	want := regsocket.OwnerStatus{
		InFlight: true, Node: &api.NodeInfo{NodeID: "n"}, LastContact: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		LastError: "no", Problem: &api.Problem{Code: api.KubeletRejected, Message: "m", Fix: "f"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, want %+v", got, want)
	}
}

// A DRA driver and a CSI driver may have one name, and so one socket name.
func TestSocketOfAnotherTypeIsNotTaken(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.startUpstream()
		dra := n.withSecondPlugin(sampleplugin.NewDRADriver(sampleplugin.Behavior{}))
		dra.start(func(c *registration.Config) { c.Type, c.Name = api.DRAPlugin, testnode.DriverName }).awaitOnly(api.SocketPathOccupied)
		n.expectUndisturbed()
	})
}

func TestStandbyLeavesAnOwnerThatLostItsPrivateName(t *testing.T) {
	n := seamlessNode(t)
	standby, owner := n.startSettled(), n.startSettled()
	standby.awaitReady(api.Standby)
	for _, private := range socket.ListWithID(n.Registry, ".reg-17fba25e-", "") {
		testutil.Check(t, os.Remove(private))
	}
	standby.stop()
	n.expectUndisturbed()
	owner.awaitReady(api.Registered)
}

func TestStandbyTakesOverFromAFrozenOwner(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		standby, owner := n.startSettled(), n.startSettled()
		standby.awaitReady(api.Standby)
		before := n.counts().Registrations
		owner.frozen.Store(true)
		testutil.Check(n, n.Kubelet.Restart())
		standby.awaitReady(api.Registered)
		n.awaitRegistrations(before + 1)

		counts := n.counts()
		owner.clear()
		owner.awaitReady(api.Standby)
		n.expectCountsToStay(counts)
	})
}

func TestRestartedOwnerLetsTheStandbyInherit(t *testing.T) {
	n := seamlessNode(t)
	standby, owner := n.startSettled(), n.startSettled()
	for range 10 {
		standby.awaitReady(api.Standby)
		owner.kill()
		owner = n.startSettled()
	}
	n.expectUndisturbed()
}
