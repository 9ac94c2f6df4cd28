package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// asDRA skips the test on a cluster without DRA. The plugin serves the version that the kubelet uses.
func (p *plugin) asDRA() option {
	node.RequireVersion(p.t, "1.32", "DRA")
	return func(spec *podSpec) {
		ofType("DRAPlugin", "dra", p.Name)(spec)
		pluginFlags("--dra-version=" + p.DRAVersion())(spec)
	}
}

// DRAVersion is the cluster's newest version of both resource.k8s.io and the kubelet's DRA service.
func (p *plugin) DRAVersion() string {
	if node.AtLeast(p.t, "1.34") {
		return "v1"
	}
	return "v1beta1"
}

func (p *plugin) asDevicePlugin() option { return ofType("DevicePlugin", "device", p.resource()) }

func (p *plugin) resource() string { return p.Name + "/card" }

func TestDevicePlugin(t *testing.T) {
	t.Parallel()
	plugin := newPlugin(t)
	pod := plugin.start(plugin.asDevicePlugin(), pluginFlags("--devices=4"))
	plugin.awaitDevices(4)
	expectHealthy(t, pod)

	plugin.override("--devices=2")
	plugin.restart(pod, pluginContainer, "SIGTERM")
	plugin.awaitDevices(2)
	plugin.useDevice()
	plugin.expectRestarts(0)
}

func (p *plugin) awaitDevices(want int) {
	p.t.Helper()
	testutil.Await(p.t, node.Timeout, func() error {
		var object struct {
			Status struct{ Allocatable map[string]string }
		}
		testutil.Check(p.t, node.Get("/api/v1/nodes/"+node.Name, &object))
		got := object.Status.Allocatable[p.resource()]
		return expect(got == fmt.Sprint(want), "the Node has %q allocatable devices, want %d", got, want)
	})
}

func (p *plugin) useDevice() {
	p.t.Helper()
	user := node.Pod(p.ID + "-user")
	user.Start(p.t, render(p.t, "device-user.yaml", map[string]any{"Pod": user, "Resource": p.resource()}))
	user.AwaitPhase(p.t, "Succeeded")
	expectText(p.t, user.Logs(p.t, "user"), "SAMPLE_DEVICES=device-")
}

func TestDRADriver(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ flags, advertised []string }{
		"old": {[]string{"--dra-version=v1beta1"}, []string{"v1beta1.DRAPlugin"}},
		"new": {[]string{"--dra-version=v1beta1", "--dra-version=v1", "--health-service"}, []string{"v1.DRAPlugin", "v1beta1.DRAPlugin"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node.RequireVersion(t, "1.32", "DRA")
			driver := newPlugin(t)
			pod := driver.start(ofType("DRAPlugin", "dra", driver.Name), pluginFlags(tc.flags...))
			expectHealthy(t, pod)
			if got, err := status(pod); err != nil || got.Type != "DRAPlugin" || !slices.Equal(got.SupportedVersions, tc.advertised) {
				t.Errorf("status: %+v, %v; want the versions %v", got, err, tc.advertised)
			}
			driver.useClaim(pod)
		})
	}
}

func TestDRAPodsOverlap(t *testing.T) {
	t.Parallel()
	node.RequireVersion(t, "1.33", "two instances of one DRA driver")
	driver := newPlugin(t)
	start := func(instance string) node.Pod {
		socket := instance + ".sock"
		return driver.start(driver.asDRA(), pluginFlags("--endpoint=/csi/"+socket), advertising(filepath.Join(driver.dir(), socket)),
			sidecarFlags("--plugin-address=/csi/"+socket, "--registration-socket-name="+driver.ID+"-"+socket))
	}
	first, second := start("first"), start("second")
	expectHealthy(t, first)
	expectHealthy(t, second)
	driver.stop(first)
	driver.useClaim(second)
}

// useClaim proves that a new pod's ResourceClaim reaches the driver in pod.
func (p *plugin) useClaim(pod node.Pod) {
	p.t.Helper()
	p.apply("dra-devices.yaml")
	user := node.Pod(p.ID + "-user")
	user.Start(p.t, render(p.t, "dra-user.yaml", p))
	user.AwaitPhase(p.t, "Succeeded")
	user.Delete(p.t) // while the driver is there to unprepare
	expectText(p.t, pod.Logs(p.t, pluginContainer), "NodePrepareResources")
	p.expectRestarts(0)
}

func TestEmbeddedLibrary(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered(func(p *podSpec) {
		p.PluginImage, p.SidecarImage = embeddedImage, ""
		p.PluginArgs = []string{
			"--endpoint=/csi/csi.sock", "--name=" + driver.Name, "--node-id=" + node.Name,
			"--kubelet-registration-path=" + driver.socket(), "--plugin-registration-path=/registration",
		}
	})
	node.Mount(t, driver.Name)

	_, err := driver.absence(func() { testutil.Check(t, os.Remove(driver.registrationSocket())) })
	testutil.Check(t, err)
	node.Mount(t, driver.Name)
	if restarts := pod.Container(t, pluginContainer).RestartCount; restarts > 0 {
		t.Errorf("the driver restarted %d times", restarts)
	}
}
