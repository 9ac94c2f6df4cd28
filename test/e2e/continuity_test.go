package e2e

// The tests in this file check that the sidecar never gives up a registration that works.

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

// expectUndisturbed fails the test if the change takes the driver out of the CSINode or registers it again.
func (p *plugin) expectUndisturbed(change func()) {
	p.t.Helper()
	before := node.Registrations(p.t, p.Name)
	gap, err := p.absence(change)
	testutil.Check(p.t, err)
	if added := node.Registrations(p.t, p.Name) - before; gap > 0 || added > 0 {
		p.t.Errorf("the driver was absent for %v, and was registered %d more times", gap, added)
	}
}

func TestSurgeWithTheLatestRelease(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	released := driver.startRegistered(releasedSidecar)
	replace := func(old node.Pod, options ...option) (successor node.Pod) {
		driver.expectUndisturbed(func() {
			successor = driver.startBeside(options...)
			awaitHTTP(t, successor, "/readyz", http.StatusOK)
			awaitHTTP(t, old, "/readyz", http.StatusOK)
			driver.stop(old)
		})
		driver.expectWorking()
		return successor
	}
	upgraded := replace(released, ownSocket)
	replace(upgraded, releasedSidecar)
}

// The health check of node-driver-registrar calls GetInfo and disconnects, like a kubelet that fails.
func TestUpstreamsHealthCheckCausesNoRegistration(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered()
	driver.expectUndisturbed(func() {
		for range 3 {
			conn, err := grpc.NewClient("unix://"+driver.registrationSocket(), grpc.WithTransportCredentials(insecure.NewCredentials()))
			testutil.Check(t, err)
			_, err = registerapi.NewRegistrationClient(conn).GetInfo(t.Context(), &registerapi.InfoRequest{})
			conn.Close()
			testutil.Check(t, err)
			time.Sleep(5 * time.Second)
			testutil.Check(t, checkHTTP(pod.URL(t, httpPort, "/readyz"), http.StatusOK))
		}
	})
	driver.expectWorking()
}

func TestRejectedSuccessorGivesTheSocketBack(t *testing.T) {
	t.Parallel()
	for name, predecessor := range map[string]option{"to this version": ownSocket, "to the latest release": releasedSidecar} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			first := driver.startRegistered(predecessor)
			start := time.Now()
			second := driver.startBeside(ownSocket, advertising(filepath.Join(driver.dir()+"-typo", "csi.sock")))
			awaitHTTP(t, second, "/readyz", http.StatusServiceUnavailable, "WrongEndpointPath")
			time.Sleep(20 * time.Second) // long enough for the retries of a sidecar that keeps trying

			gap := driver.entry.Absence(start)
			t.Logf("absent for %v", gap)
			if gap > 15*time.Second { // this includes two passes and a backoff of a busy kubelet
				t.Fatal("the successor has not given the socket back")
			}
			if n := node.Registrations(t, driver.Name); n > 3 {
				t.Errorf("%d registrations, want the first, the rejected one, and the first again", n)
			}
			testutil.Check(t, checkHTTP(second.URL(t, httpPort, "/readyz"), http.StatusServiceUnavailable, "WrongEndpointPath"))
			awaitHTTP(t, first, "/readyz", http.StatusOK)
			driver.expectWorking()

			driver.expectUndisturbed(func() { driver.stop(second) })
		})
	}
}

// Without API access the sidecar cannot read the Node's labels, so it decides by who owns the key.
func TestNewTopologyKey(t *testing.T) {
	t.Parallel()
	t.Run("of Kubernetes is reported", func(t *testing.T) {
		t.Parallel()
		const zone = "topology.kubernetes.io/zone"
		node.Kubectl(t, "label", "node", node.Name, "--overwrite", zone+"=a")
		t.Cleanup(func() { node.Kubectl(t, "label", "node", node.Name, zone+"-") })
		driver := newDriver(t)
		pod := driver.startRegistered()

		driver.override("--topology=" + zone + "=b")
		driver.expectUndisturbed(func() { driver.restart(pod, pluginContainer, "SIGTERM") })
		expectProblem(t, awaitProblem(t, pod, "TopologyChanged").Problems, "TopologyChanged", zone)
		driver.expectWorking()
	})
	t.Run("of the driver is registered", func(t *testing.T) {
		t.Parallel()
		driver := newDriver(t)
		pod := driver.startRegistered()

		driver.override(driver.inZone("west"))
		driver.restart(pod, pluginContainer, "SIGTERM")
		driver.entry.Await(func(entry node.Entry) bool { return slices.Contains(entry.TopologyKeys, driver.zoneKey()) })
		driver.expectWorking()
	})
}

func TestUntrackedVolumeLimit(t *testing.T) {
	t.Parallel()
	driver, untracked := newDriver(t), all(ownSocket, sidecarFlags("--track-volume-limit=false"))
	first := driver.startRegistered(untracked, pluginFlags("--max-volumes=8"))

	driver.override("--max-volumes=7")
	driver.expectUndisturbed(func() { driver.restart(first, pluginContainer, "SIGTERM") })

	driver.override("--max-volumes=6")
	driver.expectUndisturbed(func() {
		awaitHTTP(t, driver.startBeside(untracked), "/readyz", http.StatusOK)
		driver.stop(first)
	})
	driver.expectWorking()
}

func TestRefusedReregisterChangesNothing(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	registry := driver.privateRegistry()
	pod := driver.startRegistered(registryAt(registry))

	driver.expectUndisturbed(func() {
		testutil.Check(t, os.Chmod(registry, 0o555)) // without capabilities, this also stops root
		if out, err := registrar(pod, "reregister"); err == nil {
			t.Errorf("reregister succeeded: %s", out)
		}
		time.Sleep(settleTime)
		if err := checkHTTP(pod.URL(t, httpPort, "/readyz"), http.StatusOK); err != nil {
			t.Error(err)
		}
		node.Mount(t, driver.Name)
		testutil.Check(t, os.Chmod(registry, 0o755))
	})
	_, metrics, err := node.Fetch(pod.URL(t, httpPort, "/metrics"), probeTimeout)
	testutil.Check(t, err)
	if repairs := regexp.MustCompile(`(?m)^registrar_socket_repairs_total.* [1-9].*`).FindAllString(metrics, -1); len(repairs) > 0 {
		t.Errorf("nothing was repaired, but the metrics have %q", repairs)
	}
	driver.expectWorking()
}

// Neither sidecar may connect to the other's socket, which does not mean that the other is dead.
func TestSurgeToAnotherUser(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	registry := driver.privateRegistry()
	testutil.Check(t, os.Mkdir(registry, 0o755))
	testutil.Check(t, os.Chmod(registry, 0o777))
	testutil.Check(t, driver.serveDriver(sampleplugin.Behavior{}))
	first := driver.startRegistered(withoutDriver, registryAt(registry))
	second := driver.startBeside(withoutDriver, registryAt(registry), func(p *podSpec) { p.SidecarUser = 1000 })
	awaitHTTP(t, second, "/readyz", http.StatusOK)

	driver.expectUndisturbed(func() { driver.stop(first) })
	awaitHTTP(t, second, "/readyz", http.StatusOK)
	driver.expectWorking()
}

// The owner is a plain process here, because the kubelet delays a container's repeated restarts.
func TestKilledOwnerRestartsAtOnce(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	standby := driver.startRegistered()
	binary := fmt.Sprintf("/proc/%d/exe", standby.PID(t, sidecarContainer))

	driver.expectUndisturbed(func() {
		for range 10 {
			address, err := process.FreeAddress()
			testutil.Check(t, err)
			owner, err := process.Start(t.TempDir(), exec.Command(binary, "--csi-address="+driver.socket(), "--kubelet-registration-path="+driver.socket(),
				"--plugin-registration-path="+node.Registry, "--http-endpoint="+address, "--admin-socket="))
			testutil.Check(t, err)
			err = testutil.Poll(node.Timeout, func() error {
				return checkHTTP("http://"+address+"/api/v1/registrations", http.StatusOK, `"Registered"`)
			})
			time.Sleep(1500 * time.Millisecond) // for the other sidecar to become its standby
			testutil.Check(t, syscall.Kill(owner.PID(), syscall.SIGKILL))
			_ = owner.Stop() // it reports the signal
			if err != nil {
				t.Fatalf("%v\n%s", err, owner.Log())
			}
		}
	})
	awaitHTTP(t, standby, "/readyz", http.StatusOK)
	driver.expectWorking()
}

// The kubelet logs an error for each new file that has gone before it can look at it, even a hidden one.
func TestKubeletLogsNoErrorAboutOurFiles(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	registry := driver.privateRegistry()
	first := driver.startRegistered(ownSocket, registryAt(registry))
	for registrations := 2; registrations <= 3; registrations++ {
		testutil.Check(t, os.Remove(filepath.Join(registry, driver.Name+"-reg.sock")))
		driver.awaitRegistrations(registrations)
		time.Sleep(settleTime)
	}
	driver.startBeside(ownSocket, registryAt(registry))
	driver.stop(first)
	driver.expectWorking()

	for line := range strings.Lines(node.KubeletLog(t)) {
		if strings.HasPrefix(line, "E") && strings.Contains(line, registry+"/") {
			t.Errorf("the kubelet logged: %s", line)
		}
	}
}
