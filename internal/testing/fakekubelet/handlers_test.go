//go:build unix

package fakekubelet_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

const resourceName = "example.com/widget"

func TestRejectedPluginInfo(t *testing.T) {
	type plugin = fakekubelet.Plugin
	asDevicePlugin := func(p *plugin) {
		p.Type, p.Name, p.Versions = registerapi.DevicePlugin, resourceName, []string{"v1beta1"}
	}
	for fragment, spoil := range map[string]func(*plugin){
		"plugin type: Other at socket /":   func(p *plugin) { p.Type = "Other" },
		"None of the versions specified":   func(p *plugin) { p.Versions = []string{"1", "2.0.0"} },
		"0.3.0, must be v1.x":              func(p *plugin) { p.Versions = []string{"0.3.0"} },
		"no such file or directory":        func(p *plugin) { p.Endpoint = "unix://" + p.Endpoint },
		"invalid argument":                 func(p *plugin) { p.Endpoint += strings.Repeat("x", 108) },
		"code = Unimplemented":             func(p *plugin) { p.Endpoint = "" },
		"RFC 1123 subdomain":               func(p *plugin) { p.Name = "a_b" },
		"name: Too long":                   func(p *plugin) { p.Name = strings.Repeat("a", 64) },
		"none of services supported":       func(p *plugin) { p.Type = registerapi.DRAPlugin },
		"empty list of supported gRPC":     func(p *plugin) { p.Type, p.Versions = registerapi.DRAPlugin, nil },
		"manager version, v1beta1":         func(p *plugin) { p.Type = registerapi.DevicePlugin },
		`ResourceName "widget" is invalid`: func(p *plugin) { asDevicePlugin(p); p.Name = "widget" },
		"failed to dial device plugin":     func(p *plugin) { asDevicePlugin(p); p.Endpoint += ".missing" },
		"get device plugin options":        asDevicePlugin,
	} {
		t.Run(fragment, func(t *testing.T) {
			h := newHarness(t, fakekubelet.Config{})
			plugin := h.csi("1.0.0")
			spoil(&plugin)
			h.wantRejected(h.advertise("a.sock", plugin), fragment)
		})
	}
}

func TestRejectedNodeInfoAfterARestart(t *testing.T) {
	for _, tc := range []struct {
		name, fragment string
		spoil          func(*sampleplugin.Behavior)
	}{
		{"error", "desc = no metadata", func(b *sampleplugin.Behavior) { b.NodeInfoError = errors.New("no metadata") }},
		{"no ID", "driverNodeID must not be empty", func(b *sampleplugin.Behavior) { b.NodeID = "" }},
		{"long ID", "must be 256 characters or less", func(b *sampleplugin.Behavior) { b.NodeID = strings.Repeat("n", 257) }},
		{"new ID", "field is immutable", func(b *sampleplugin.Behavior) { b.NodeID = "n2" }},
		{"new limit", "field is immutable", func(b *sampleplugin.Behavior) { b.MaxVolumes++ }},
		{"new zone", "topology value collision", func(b *sampleplugin.Behavior) { b.Topology = map[string]string{"zone": "b"} }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			h := newHarness(t, fakekubelet.Config{})
			a := h.advertise("a.sock", h.csi("1.0.0"))
			h.wantAccepted(a)
			h.driver.Set(tc.spoil)
			testutil.Check(t, h.Restart())
			h.wantRejected(a, tc.fragment)

			// The failure removed the entry that stood in the way.
			if tc.fragment == "field is immutable" {
				h.wantAccepted(h.advertise("a.sock", h.csi("1.0.0")))
			}
		})
	}
}

func TestTwoSocketsForOneCSIDriver(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	h.wantAccepted(h.advertise("a.sock", h.csi("1.0")))
	h.wantRejected(h.advertise("b.sock", h.csi("1.0.0")), "Another driver with the same name")
	h.wantAccepted(h.advertise("c.sock", h.csi("2.0", "v1.2-rc")))
	testutil.Check(t, os.Remove(h.path("b.sock")))
	if got := h.Counts(driverName); got.Deregistrations != 0 {
		t.Errorf("counts are %+v; want a takeover with no gap", got)
	}

	testutil.Check(t, os.Remove(h.path("a.sock")))
	h.await("the older socket to take the driver with it", func() bool { return !h.registered(driverName) })
}

func TestDRAInstancesAreKeptByEndpointAndNeverDialed(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	dra := func(endpoint string) fakekubelet.Plugin {
		return fakekubelet.Plugin{Type: registerapi.DRAPlugin, Name: driverName, Endpoint: h.endpoint(endpoint), Versions: []string{"v1.DRAPlugin"}}
	}
	h.wantAccepted(h.advertise("a.sock", dra("old")))
	h.wantAccepted(h.advertise("b.sock", dra("new")))
	h.wantRejected(h.advertise("c.sock", dra("new")), "already registered")

	testutil.Check(t, os.Remove(h.path("a.sock")))
	h.awaitEvent(fakekubelet.Deregistered)
	if got := h.Plugins(); len(got) != 1 || got[0].Endpoint != h.endpoint("new") {
		t.Errorf("plugins are %+v; want the new instance alone", got)
	}
}

func TestDevicePluginNeedsANewSocketAfterItsRestart(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{})
	widgets := sampleplugin.NewDevicePlugin(sampleplugin.Behavior{Devices: 3})
	server := h.serve("device.sock", widgets)
	plugin := fakekubelet.Plugin{Type: registerapi.DevicePlugin, Name: resourceName, Endpoint: h.endpoint("device.sock"), Versions: []string{"v1beta1"}}
	listed := func() bool {
		plugin, _ := h.Plugin(resourceName)
		return plugin.Devices == 3
	}
	h.wantAccepted(h.advertise("a.sock", plugin))
	h.await("the devices", listed)

	server.Stop()
	h.serve("device.sock", widgets)
	h.await("the plugin to be dropped", func() bool { return !h.registered(resourceName) })
	h.wantAccepted(h.advertise("a.sock", plugin))
	h.await("the devices again", listed)
	if got, want := h.Counts(resourceName), (fakekubelet.Counts{Registrations: 2, Deregistrations: 1}); got != want {
		t.Errorf("counts are %+v; want %+v", got, want)
	}
}

func TestSecondRegistrationBlocksADeviceEndpointFrom137(t *testing.T) {
	h := newHarness(t, fakekubelet.Config{Release: fakekubelet.From137})
	widgets := sampleplugin.NewDevicePlugin(sampleplugin.Behavior{Devices: 3})
	server := h.serve("device.sock", widgets)
	plugin := fakekubelet.Plugin{Type: registerapi.DevicePlugin, Name: resourceName, Endpoint: h.endpoint("device.sock"), Versions: []string{"v1beta1"}}
	h.wantAccepted(h.advertise("a.sock", plugin))
	h.wantRejected(h.advertise("b.sock", plugin), "device plugin already connected")

	server.Stop()
	h.serve("device.sock", widgets)
	h.wantRejected(h.advertise("a.sock", plugin), "device plugin already connected")
}
