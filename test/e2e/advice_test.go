package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// The tests in this file do what a fix says, and expect that to end the problem.

func shell(command string) (string, error) {
	out, err := exec.Command("sh", "-c", command).CombinedOutput()
	return string(out), err
}

// runCommand runs a fix's command as an operator who pastes it would.
func runCommand(t *testing.T, command string) {
	t.Helper()
	out, err := shell(command)
	if command == "" || err != nil {
		t.Fatalf("the command %q failed: %v\n%s", command, err, out)
	}
	t.Logf("$ %s\n%s", command, out)
}

// migratedPod fills in testdata/migrated-pod.yaml.
type migratedPod struct {
	Name, Driver, Dir            string
	HostNetwork, Token           bool
	NodeVariable, TerminationLog string
	Args                         []string
}

// The fix for TopologyChanged ends with a command that runs in the sidecar's container.
func TestCommandsRunAsShown(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		spec migratedPod
		// names says that the command has the pod's name, and does not look it up.
		names bool
	}{
		"the flag's node, not the variable's": {migratedPod{NodeVariable: "other", Args: []string{"--node-name=" + node.Name}}, true},
		"hostNetwork and a token":             {migratedPod{HostNetwork: true, Token: true}, true},
		"hostNetwork and nothing else":        {migratedPod{HostNetwork: true, TerminationLog: "/tmp/log"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const container = "node-driver-registrar"
			driver, spec := newPlugin(t), test.spec
			spec.Name, spec.Driver, spec.Dir = driver.ID+"-x7k2p", driver.Name, driver.dir()
			spec.Args = append(spec.Args, "--csi-address=/csi/csi.sock", "--kubelet-registration-path="+driver.socket(), "--admin-socket=/csi/admin")
			pod := node.Pod("kube-system/" + spec.Name)
			await := func(met func(registration) bool) (shown registration) {
				testutil.Await(t, node.Timeout, func() error {
					time.Sleep(time.Second) // an exec is costly
					var document struct{ Items []registration }
					out, err := pod.Exec(container, "/registrar", "status", "-o=json", "--admin-socket=/csi/admin")
					if err != nil || json.Unmarshal([]byte(out), &document) != nil {
						return fmt.Errorf("status printed %q: %w", out, err)
					}
					shown = document.Items[0]
					return expect(met(shown), "the status is %+v", shown)
				})
				return shown
			}

			driver.override(driver.inZone("east"))
			pod.Start(t, render(t, "migrated-pod.yaml", spec))
			await(func(r registration) bool { return r.Ready && r.Driver.NodeID != "" })
			driver.override(driver.inZone("west"))
			driver.restart(pod, pluginContainer, "SIGTERM")
			command := await(func(r registration) bool { return len(r.Problems) == 1 && r.Problems[0].Code == "TopologyChanged" }).Problems[0].Command
			if test.names {
				expectText(t, command, " "+spec.Name+" -c "+container+" -- ")
			}
			node.Kubectl(t, "label", "node", node.Name, "--overwrite", driver.zoneKey()+"=west")
			runCommand(t, command)
			await(func(r registration) bool { return r.Ready && len(r.Problems) == 0 })
		})
	}
}

func TestCollisionWithTheKubeletsOwnLabel(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	driver.override("--topology=kubernetes.io/hostname=node1.example.com")
	found := awaitProblem(t, driver.start(), "TopologyCollision").Problems[0]
	expectText(t, found.Message+found.Fix, "label kubernetes.io/hostname="+node.Name, "make the driver report")
	if found.Command != "" {
		t.Errorf("the kubelet would undo %s", found.Command)
	}
	driver.override("--topology=kubernetes.io/hostname=" + node.Name)
	driver.entry.Await(node.Entry.Present)
	driver.expectWorking()
}

func TestDriverSocketInTheRegistry(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	dir := filepath.Join(node.Registry, driver.ID)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	pod := driver.startRegistered(func(p *podSpec) { p.PluginDir = dir }, advertising(dir+"/csi.sock"))
	report := doctor(t, pod)
	if !report.OK {
		t.Errorf("a warning fails doctor: %+v", report)
	}
	expectProblem(t, report.problems(), "EndpointInRegistry", dir, "/plugins/")
	driver.stop(pod)
	expectHealthy(t, driver.start())
}

func TestDoctorFailsInBothSidecarsOfASharedEndpoint(t *testing.T) {
	t.Parallel()
	first, second := newDriver(t), newDriver(t)
	firstPod := first.startRegistered()
	secondPod := second.startRegistered(func(p *podSpec) { p.PluginDir = first.dir() }, advertising(first.socket()))
	for _, pod := range []node.Pod{firstPod, secondPod} {
		report := doctor(t, pod)
		if report.OK {
			t.Errorf("doctor passes in %s", pod)
		}
		expectProblem(t, report.problems(), "EndpointShared", first.Name, second.Name, first.socket())
	}

	first.stop(firstPod)
	second.stop(secondPod)
	for _, driver := range []*plugin{first, second} {
		awaitHTTP(t, driver.start(), "/readyz", http.StatusOK)
		driver.expectWorking()
	}
}

// On OpenShift the mount table has /ostree/deploy/rhcos in front of every host path. This runs alone, since it restarts the kubelet.
func TestEndpointAdviceOnOSTree(t *testing.T) {
	disk, root := node.Scratch+"/ostree-disk", node.Scratch+"/ostree-root"
	source := disk + "/ostree/deploy/rhcos" + root
	node.Run(t, "mkdir", disk, root)
	node.Run(t, "mount", "-t", "tmpfs", "tmpfs", disk)
	node.Run(t, "mkdir", "-p", source)
	node.Run(t, "mount", "--bind", source, root)
	node.RestartKubelet(t, "--root-dir="+root)
	t.Cleanup(func() { node.RestartKubelet(t) })

	driver := newDriver(t)
	driver.root = root
	pod := driver.start(advertising("/csi/csi.sock"))
	_, flag, _ := strings.Cut(awaitProblem(t, pod, "WrongEndpointPath").Problems[0].Fix, "Set ")
	driver.stop(pod)
	pod = driver.start(advertising("/csi/csi.sock"), sidecarFlags(flag))
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	driver.stop(pod) // while the kubelet still knows this root
}
