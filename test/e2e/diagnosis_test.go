package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// diagnosisTime is how soon a mistake must show in status, without doctor.
const diagnosisTime = 30 * time.Second

// mistake starts a faulty pod. It returns the values that the diagnosis must give.
type mistake func(*plugin) (pod node.Pod, mentions []string)

var neverStarts = pluginFlags("--start-delay=1h")

// mistakes are keyed by their problem code, and by a variant after a space.
var mistakes = map[string]mistake{
	"DriverSocketMissing": func(d *plugin) (node.Pod, []string) {
		return d.start(neverStarts), []string{"/csi/csi.sock"}
	},
	"DriverSocketRefused": func(d *plugin) (node.Pod, []string) {
		plantDeadSocket(d.t, d.socket())
		return d.start(neverStarts), []string{"/csi/csi.sock"}
	},
	"DriverSocketDenied": func(d *plugin) (node.Pod, []string) {
		// Without capabilities, even root may not write to another user's socket.
		const user = 1000
		testutil.Check(d.t, os.MkdirAll(d.dir(), 0o755))
		testutil.Check(d.t, os.Chown(d.dir(), user, user))
		return d.start(func(p *podSpec) { p.PluginUser = user }), []string{"/csi/csi.sock"}
	},
	"DriverSlow": func(d *plugin) (node.Pod, []string) {
		return d.start(pluginFlags("--info-delay=1h")), []string{"/csi/csi.sock", "--timeout"}
	},
	"DriverNotReady": func(d *plugin) (node.Pod, []string) {
		return d.startRegistered(pluginFlags("--not-ready")), nil
	},
	"DriverNameInvalid": func(d *plugin) (node.Pod, []string) {
		return d.start(pluginFlags("--name=under_score")), []string{"under_score"}
	},
	"NodeInfoFailed": func(d *plugin) (node.Pod, []string) {
		return d.start(pluginFlags("--node-info-error=no such instance")), []string{"no such instance"}
	},
	"TopologyCollision": func(d *plugin) (node.Pod, []string) {
		d.labelNode("east")
		return d.start(pluginFlags(d.inZone("west"))), []string{d.zoneKey(), "east", "west", "kubectl rollout undo"}
	},
	"TopologyChanged": func(d *plugin) (node.Pod, []string) {
		pod := d.startRegistered(pluginFlags(d.inZone("east")))
		testutil.Await(d.t, node.Timeout, func() error {
			shown, err := status(pod)
			return expect(shown.Driver.Topology[d.zoneKey()] == "east", "the sidecar has not read the topology: %+v, %v", shown, err)
		})
		d.override(d.inZone("west"), "--max-volumes=16")
		if gap, err := d.absence(func() { d.restart(pod, pluginContainer, "SIGTERM") }); gap > 0 || err != nil {
			d.t.Errorf("the working registration was given up: %v, %v", gap, err)
		}
		return pod, []string{d.zoneKey(), "east", "west"}
	},
	"WrongRegistryDir under another root": func(d *plugin) (node.Pod, []string) {
		return d.start(registryAt(filepath.Join(node.Scratch, d.ID, "plugins_registry"))), []string{node.KubeletRoot}
	},
	"WrongRegistryDir in an emptyDir": func(d *plugin) (node.Pod, []string) {
		return d.start(registryAt("")), []string{"hostPath"}
	},
	"WrongEndpointPath of the container": func(d *plugin) (node.Pod, []string) {
		return d.start(advertising("/csi/csi.sock")), []string{d.socket()}
	},
	"WrongEndpointPath under another root": func(d *plugin) (node.Pod, []string) {
		return d.start(advertising(filepath.Join(node.Scratch, "plugins", d.ID, "csi.sock"))), []string{d.socket()}
	},
	"WrongEndpointPath of a DRA driver": func(d *plugin) (node.Pod, []string) {
		return d.start(d.asDRA(), advertising("/csi/csi.sock")), []string{d.socket()}
	},
	"SocketPathTooLong in a subdirectory": func(d *plugin) (node.Pod, []string) {
		length := len(filepath.Join(d.deepRegistry(), d.Name+"-reg.sock"))
		return d.start(registryAt(d.deepRegistry())), []string{fmt.Sprint(length), "--registration-socket-name"}
	},
	"SocketPathOccupied": func(d *plugin) (node.Pod, []string) {
		testutil.Check(d.t, os.WriteFile(d.registrationSocket(), nil, 0o600))
		return d.start(), []string{d.Name + "-reg.sock"}
	},
	"RegistryDirUnwritable": func(d *plugin) (node.Pod, []string) {
		return d.start(func(p *podSpec) { p.RegistryReadOnly = true }), []string{"/registration"}
	},
	"DuplicateDriver": func(d *plugin) (node.Pod, []string) {
		d.startRegistered()
		return d.start(sidecarFlags("--registration-socket-name=" + d.ID + ".sock")), []string{d.Name}
	},
	"KubeletRejected": func(d *plugin) (node.Pod, []string) {
		node.RequireVersion(d.t, "1.34", "rejection of an unknown DRA version")
		return d.start(d.asDRA(), sidecarFlags("--supported-versions=v9.DRAPlugin")), nil
	},
	"APIUnavailable": func(d *plugin) (node.Pod, []string) {
		pod := d.startRegistered(watchingAs("default"))
		awaitHTTP(d.t, pod, "/readyz", http.StatusOK)
		return pod, []string{"forbidden", "RBAC"}
	},
}

func TestDiagnosis(t *testing.T) {
	t.Parallel()
	for name, start := range mistakes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			code, _, _ := strings.Cut(name, " ")
			driver := newPlugin(t)
			pod, mentions := start(driver)

			expectProblem(t, awaitProblem(t, pod, code).Problems, code, mentions...)
			report := doctor(t, pod)
			if report.OK {
				t.Errorf("doctor passes: %+v", report)
			}
			expectProblem(t, report.problems(), code, mentions...)
			driver.expectRestarts(0)
		})
	}
}

// deepRegistry has room for a short socket name, but not for the default one.
func (p *plugin) deepRegistry() string { return p.privateRegistry() + strings.Repeat("x", 50) }

func TestShortSocketNameFixesALongPath(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	expectHealthy(t, driver.startRegistered(registryAt(driver.deepRegistry()), sidecarFlags("--registration-socket-name=r.sock")))
	driver.expectWorking()
}

func TestTakenPortDoesNotStopRegistration(t *testing.T) {
	t.Parallel()
	otherServer, err := net.Listen("tcp", node.IP+":0")
	testutil.Check(t, err)
	defer otherServer.Close()
	address := otherServer.Addr().String()

	driver := newDriver(t)
	pod := driver.startRegistered(withoutLiveness, sidecarFlags("--http-endpoint="+address), func(p *podSpec) { p.HostNetwork = true })
	expectProblem(t, awaitProblem(t, pod, "PortInUse").Problems, "PortInUse", address)

	testutil.Check(t, otherServer.Close())
	testutil.Await(t, node.Timeout, func() error { return checkHTTP("http://"+address+"/readyz", http.StatusOK) })
	driver.expectWorking()
}

// This runs alone, since every sidecar on the node can see the link.
func TestSymlinkedDirectoryInTheRegistry(t *testing.T) {
	driver := newDriver(t)
	pod := driver.start()
	testutil.Check(t, os.Symlink(node.Scratch, driver.privateRegistry()))
	defer os.Remove(driver.privateRegistry())
	expectProblem(t, listPlugins(t, pod).Problems, "RegistryDirSymlinked", driver.ID)
}
