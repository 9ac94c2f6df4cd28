package registration_test

import (
	"errors"
	"fmt"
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

func TestWaitsForTheDriver(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.Server.Stop()
		s := n.start()
		if status := s.awaitOnly(api.DriverSocketMissing); status.State != api.WaitingForDriver || status.Name != "" || !status.Live {
			n.Errorf("the status is %+v", status)
		}
		n.expectEmptyRegistry()
		n.Serve(n.Plugin)
		s.awaitReady(api.Registered)
	})
}

func TestProbeDecidesReadinessOnly(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.Plugin.Set(func(b *sampleplugin.Behavior) { b.NotReady = true })
		s := n.start()
		s.await("is registered", func(status api.Status) bool { return status.Registered })
		if s.awaitOnly(api.DriverNotReady).Ready {
			n.Error("the sidecar is ready, and the driver is not")
		}
		n.Restart(func(b *sampleplugin.Behavior) { b.NotReady, b.ProbeUnimplemented = false, true })
		s.awaitReady(api.Registered)
	})
}

func TestInvalidNameIsNeverRegistered(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.Plugin.Set(func(b *sampleplugin.Behavior) { b.Name = "../escape" })
		n.start().awaitOnly(api.DriverNameInvalid)
		n.expectEmptyRegistry()
	})
}

func TestDriverChangesThatNeedANewRegistration(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]struct {
		apply func(*sampleplugin.Behavior)
		seen  func(fakekubelet.Plugin) bool
	}{
		"limit":   {func(b *sampleplugin.Behavior) { b.MaxVolumes = 8 }, func(p fakekubelet.Plugin) bool { return p.MaxVolumes == 8 }},
		"node ID": {func(b *sampleplugin.Behavior) { b.NodeID = "n2" }, func(p fakekubelet.Plugin) bool { return p.NodeID == "n2" }},
		"topology keys": {
			func(b *sampleplugin.Behavior) { b.Topology = map[string]string{"zone": "b", "rack": "1"} },
			func(p fakekubelet.Plugin) bool { return p.Topology["rack"] == "1" },
		},
	} {
		t.Run(name, func(t *testing.T) {
			withEachStrategy(t, func(n *node) {
				s := n.startSettled()
				n.Restart(change.apply)
				n.awaitKubelet("knows the change", change.seen)
				if repairs := s.awaitReady(api.Registered).Totals.Repairs; repairs["changed"] != 1 {
					n.Errorf("the repairs are %v", repairs)
				}
			})
		})
	}
}

func TestDriverChangesItsName(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		n.Restart(func(b *sampleplugin.Behavior) { b.Name = "new.example.com" })
		testutil.Eventually(n, "only the new name is registered", func() bool {
			plugins := n.Kubelet.Plugins()
			return len(plugins) == 1 && plugins[0].Name == "new.example.com"
		})
		s.stop()
		n.expectEmptyRegistry()
	})
}

func TestDriverRestartsThatKeepTheRegistration(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]struct {
		apply func(*sampleplugin.Behavior)
		want  api.ProblemCode
	}{
		"new version":   {func(*sampleplugin.Behavior) {}, ""},
		"failed answer": {func(b *sampleplugin.Behavior) { b.NodeInfoError = errors.New("throttled") }, api.NodeInfoFailed},
		"empty node ID": {func(b *sampleplugin.Behavior) { b.NodeID = "" }, api.NodeInfoFailed},
		"invalid label": {func(b *sampleplugin.Behavior) { b.Topology = map[string]string{"a b": "c"} }, api.NodeInfoFailed},
		"huge topology": {func(b *sampleplugin.Behavior) { b.Topology = map[string]string{"a": strings.Repeat("x", 1<<20)} }, api.NodeInfoFailed},
		"invalid name":  {func(b *sampleplugin.Behavior) { b.Name = "no_underscores" }, api.DriverNameInvalid},
		"new topology value, even with a new limit": {
			func(b *sampleplugin.Behavior) { b.Topology, b.MaxVolumes = map[string]string{"zone": "c"}, 8 }, api.TopologyChanged,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t, native, fakekubelet.UpTo135)
			s := n.startSettled()
			n.Restart(func(b *sampleplugin.Behavior) {
				b.VendorVersion = "2"
				restart.apply(b)
			})
			s.await("has met the new driver", func(status api.Status) bool { return status.Driver.VendorVersion == "2" && status.Ready })
			if restart.want != "" {
				s.awaitOnly(restart.want)
			}
			n.expectUndisturbed()
		})
	}
}

func TestSkipNodeInfo(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.start(func(c *registration.Config) { c.SkipNodeInfo = true })
		s.awaitReady(api.Registered)
		n.Restart(func(b *sampleplugin.Behavior) { b.MaxVolumes = 8 })
		n.expectUndisturbed()
		if calls := n.Plugin.Calls("NodeGetInfo"); calls != 1 {
			n.Errorf("NodeGetInfo was called %d times, want only the kubelet's call", calls)
		}
	})
}

func TestDevicePluginIsRegisteredAfterEachStart(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.name = "example.com/card"
		n.Serve(sampleplugin.NewDevicePlugin(sampleplugin.Behavior{Devices: 2}))
		s := n.start(func(c *registration.Config) { c.Type, c.Name = api.DevicePlugin, n.name })
		n.awaitKubelet("has two devices", func(p fakekubelet.Plugin) bool { return p.Devices == 2 })
		if got := filepath.Base(s.awaitReady(api.Registered).Socket); got != "example.com_card-reg.sock" {
			n.Errorf("the socket is called %s", got)
		}
		n.Restart(func(b *sampleplugin.Behavior) { b.Devices = 5 })
		n.awaitKubelet("has five devices", func(p fakekubelet.Plugin) bool { return p.Devices == 5 })
	})
}

func TestDRADriver(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		advertises := func(want string) {
			n.awaitKubelet("has the versions "+want, func(p fakekubelet.Plugin) bool { return fmt.Sprint(p.Versions) == want })
		}
		n.Serve(sampleplugin.NewDRADriver(sampleplugin.Behavior{DRAVersions: []string{"v1beta1"}}))
		s := n.start(func(c *registration.Config) { c.Type, c.Name = api.DRAPlugin, n.name })
		advertises("[v1beta1.DRAPlugin]")

		// The kubelet's acceptance says nothing about the endpoint, and it reconnects automatically.
		testutil.Check(n, os.Remove(n.Endpoint))
		if status := s.awaitOnly(api.DriverSocketMissing); status.Ready {
			n.Error("the sidecar is ready with no driver")
		}
		n.Serve(n.Plugin)
		s.awaitReady(api.Registered)
		n.expectUndisturbed()

		n.Restart(func(b *sampleplugin.Behavior) { b.DRAVersions = []string{"v1beta1", "v1"} })
		advertises("[v1.DRAPlugin v1beta1.DRAPlugin]")
		if calls := n.Plugin.Calls("NodeUnprepareResources"); calls > 0 {
			n.Errorf("finding the versions out ran the driver's code %d times", calls)
		}
	})
}

func TestServerThatIsNotADRADriver(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.start(func(c *registration.Config) { c.Type, c.Name = api.DRAPlugin, n.name }).awaitOnly(api.DriverNotReady)
		n.expectEmptyRegistry()

		n.start(func(c *registration.Config) {
			c.Type, c.Name, c.SupportedVersions = api.DRAPlugin, n.name, []string{"v1.DRAPlugin"}
		}).awaitReady(api.Registered)
	})
}

func TestAnotherInstallationTakesTheEndpoint(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		first := n.startSettled()
		n.Serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: "other.example.com", NodeID: "n1"}))
		n.startSettled()
		time.Sleep(registration.RenameDelay)
		n.expectUndisturbed()
		status := first.awaitOnly(api.EndpointShared)
		if message := status.Problems[0].Message; status.Ready || status.Name != n.name || !strings.Contains(message, n.name) || !strings.Contains(message, "other.example.com") {
			n.Errorf("the status is %+v", status)
		}

		n.Serve(n.Driver)
		first.awaitReady(api.Registered)
		n.expectUndisturbed()
	})
}

func TestAnotherInstallationsSidecarComesLate(t *testing.T) {
	n := seamlessNode(t)
	first := n.startSettled()
	n.Restart(func(b *sampleplugin.Behavior) { b.Name = "other.example.com" })
	first.await("has taken the new name", func(s api.Status) bool { return testnode.Settled(s) && s.Name != n.name })
	n.startSettled()
	if first.awaitOnly(api.EndpointShared).Ready {
		t.Error("the first sidecar is ready, though its own driver is not registered")
	}
}

func TestIgnoreVolumeLimitKeepsTheHandover(t *testing.T) {
	n := seamlessNode(t)
	ignore := func(c *registration.Config) { c.IgnoreVolumeLimit = true }
	first := n.startSettled(ignore)
	n.Restart(func(b *sampleplugin.Behavior) { b.MaxVolumes = 8 })
	first.await("has the new limit", func(s api.Status) bool { return s.Driver.MaxVolumes == 8 })
	n.startSettled(ignore)
	n.expectUndisturbed()

	n.Restart(func(b *sampleplugin.Behavior) { b.NodeID = "n2" })
	n.awaitKubelet("has the new node ID", func(p fakekubelet.Plugin) bool { return p.NodeID == "n2" })
}

// Up to 1.36 each end of the other instance disconnects ours, and the kubelet does not say so.
func TestDevicePluginRegistersAgainWhenAnotherInstanceEnds(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.name = "example.com/card"
		n.Serve(sampleplugin.NewDevicePlugin(sampleplugin.Behavior{Devices: 2}))
		start := func(on *node, socketName string) *sidecar {
			s := on.start(func(c *registration.Config) { c.Type, c.Name, c.SocketName = api.DevicePlugin, n.name, socketName })
			s.awaitReady(api.Registered)
			return s
		}
		old := start(n, "old.sock")
		survivor := start(n.withSecondPlugin(sampleplugin.NewDevicePlugin(sampleplugin.Behavior{Devices: 2})), "new.sock")
		n.expectCountsToStay(n.counts())

		restartAndStop := func() {
			n.Serve(n.Plugin)
			old.awaitReady(api.Registered)
			time.Sleep(2 * quietPeriod) // for the survivor to see it run
			n.Server.Stop()
		}
		for i, end := range []func(){n.Server.Stop, restartAndStop, old.stop} {
			end()
			survivor.await("has registered again", func(s api.Status) bool { return s.Ready && s.Totals.Repairs["changed"] == i+1 })
			time.Sleep(quietPeriod)
			if got := survivor.Status().Totals.Repairs["changed"]; got != i+1 {
				n.Fatalf("after %d ends the sidecar has registered again %d times", i+1, got)
			}
		}
		n.expectCountsToStay(n.counts())
	})
}

func TestDevicePluginsOverlapAtOneEndpoint(t *testing.T) {
	t.Parallel()
	for _, release := range []fakekubelet.Release{fakekubelet.From136, fakekubelet.From137} {
		// Two sidecars that start together, as after a reboot, may not see each other.
		for name, hidden := range map[string]bool{"in turn": false, "unseen": true} {
			t.Run(release.String()+"/"+name, func(t *testing.T) {
				t.Parallel()
				n := newNode(t, native, release)
				n.name = "example.com/card"
				n.Serve(sampleplugin.NewDevicePlugin(sampleplugin.Behavior{Devices: 2}))
				start := func(socketName string) *sidecar {
					s := n.start(func(c *registration.Config) { c.Type, c.Name, c.SocketName = api.DevicePlugin, n.name, socketName })
					s.awaitReady(api.Registered)
					return s
				}
				old := start("old.sock")
				old.dropping.Store(hidden)
				survivor := start("new.sock")
				if rejections := n.counts().Rejections; !hidden && rejections > 0 {
					t.Errorf("the kubelet rejected a sidecar %d times", rejections)
				}

				old.stop()
				n.Restart(func(b *sampleplugin.Behavior) { b.Devices = 5 })
				n.awaitKubelet("has five devices", func(p fakekubelet.Plugin) bool { return p.Devices == 5 })
				survivor.awaitReady(api.Registered)
			})
		}
	}
}

func TestAnotherDriverAnswersForAConfiguredName(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled(func(c *registration.Config) { c.Name = n.name })
		n.Restart(func(b *sampleplugin.Behavior) { b.Name = "other.example.com" })
		if s.awaitOnly(api.EndpointShared).Ready {
			n.Error("the sidecar is ready, though another driver answers")
		}
	})
}
