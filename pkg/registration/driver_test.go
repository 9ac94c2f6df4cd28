package registration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestWaitsForTheDriver(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.server.Stop()
		s := n.start()
		if status := s.awaitOnly(api.DriverSocketMissing); status.State != WaitingForDriver || status.Name != "" || !status.Live {
			n.Errorf("the status is %+v", status)
		}
		n.expectEmptyRegistry()
		n.serve(n.plugin)
		s.awaitReady(Registered)
	})
}

func TestProbeDecidesReadinessOnly(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.plugin.Set(func(b *sampleplugin.Behavior) { b.NotReady = true })
		s := n.start()
		s.await("is registered", func(status Status) bool { return status.Registered })
		if s.awaitOnly(api.DriverNotReady).Ready {
			n.Error("the sidecar is ready, and the driver is not")
		}
		n.restartDriver(func(b *sampleplugin.Behavior) { b.NotReady, b.ProbeUnimplemented = false, true })
		s.awaitReady(Registered)
	})
}

func TestInvalidNameIsNeverPublished(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.plugin.Set(func(b *sampleplugin.Behavior) { b.Name = "../escape" })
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
				n.restartDriver(change.apply)
				n.awaitKubelet("knows the change", change.seen)
				if repairs := s.awaitReady(Registered).Totals.Repairs; repairs[reasonChanged] != 1 {
					n.Errorf("the repairs are %v", repairs)
				}
			})
		})
	}
}

func TestDriverChangesItsName(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		n.restartDriver(func(b *sampleplugin.Behavior) { b.Name = "new.example.com" })
		testutil.Eventually(n, "only the new name is registered", func() bool {
			plugins := n.kubelet.Plugins()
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
			n.restartDriver(func(b *sampleplugin.Behavior) {
				b.VendorVersion = "2"
				restart.apply(b)
			})
			s.await("has met the new driver", func(status Status) bool { return status.Driver.VendorVersion == "2" && status.Ready })
			if restart.want != "" {
				s.awaitOnly(restart.want)
			}
			n.expectUndisturbed()
		})
	}
}

func TestSkipNodeInfo(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.start(func(c *Config) { c.SkipNodeInfo = true })
		s.awaitReady(Registered)
		n.restartDriver(func(b *sampleplugin.Behavior) { b.MaxVolumes = 8 })
		n.expectUndisturbed()
		if calls := n.plugin.Calls("NodeGetInfo"); calls != 1 {
			n.Errorf("NodeGetInfo was called %d times, want only the kubelet's call", calls)
		}
	})
}

func TestDevicePluginIsRegisteredAfterEachStart(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.name = "example.com/card"
		n.serve(sampleplugin.NewDevicePlugin(sampleplugin.Behavior{Devices: 2}))
		s := n.start(func(c *Config) { c.Type, c.Name = DevicePlugin, n.name })
		n.awaitKubelet("has two devices", func(p fakekubelet.Plugin) bool { return p.Devices == 2 })
		if got := filepath.Base(s.awaitReady(Registered).Socket); got != "example.com_card-reg.sock" {
			n.Errorf("the socket is called %s", got)
		}
		n.restartDriver(func(b *sampleplugin.Behavior) { b.Devices = 5 })
		n.awaitKubelet("has five devices", func(p fakekubelet.Plugin) bool { return p.Devices == 5 })
	})
}

func TestDRADriver(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		advertises := func(want string) {
			n.awaitKubelet("has the versions "+want, func(p fakekubelet.Plugin) bool { return fmt.Sprint(p.Versions) == want })
		}
		n.serve(sampleplugin.NewDRADriver(sampleplugin.Behavior{DRAVersions: []string{"v1beta1"}}))
		s := n.start(func(c *Config) { c.Type, c.Name = DRAPlugin, n.name })
		advertises("[v1beta1.DRAPlugin]")

		// The kubelet's yes says nothing about the endpoint, and it redials by itself.
		testutil.Check(n, os.Remove(n.endpoint))
		if status := s.awaitOnly(api.DriverSocketMissing); status.Ready {
			n.Error("the sidecar is ready with no driver")
		}
		n.serve(n.plugin)
		s.awaitReady(Registered)
		n.expectUndisturbed()

		n.restartDriver(func(b *sampleplugin.Behavior) { b.DRAVersions = []string{"v1beta1", "v1"} })
		advertises("[v1.DRAPlugin v1beta1.DRAPlugin]")
		if calls := n.plugin.Calls("NodeUnprepareResources"); calls > 0 {
			n.Errorf("finding the versions out ran the driver's code %d times", calls)
		}
	})
}

func TestDRADriverThatIsNone(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.start(func(c *Config) { c.Type, c.Name = DRAPlugin, n.name }).awaitOnly(api.DriverNotReady)
		n.expectEmptyRegistry()

		n.start(func(c *Config) { c.Type, c.Name, c.SupportedVersions = DRAPlugin, n.name, []string{"v1.DRAPlugin"} }).awaitReady(Registered)
	})
}
