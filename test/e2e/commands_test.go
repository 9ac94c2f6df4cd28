package e2e

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func TestCommands(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered(pluginFlags("--max-volumes=8", driver.inZone("west")))
	expectHealthy(t, pod)

	got, err := status(pod)
	testutil.Check(t, err)
	if got.Name != driver.Name || got.State != "Registered" || !got.Ready || got.Endpoint != driver.socket() ||
		got.Driver.NodeID != node.Name || got.Driver.MaxVolumes != 8 || got.Driver.Topology[driver.zoneKey()] != "west" {
		t.Errorf("status: %+v", got)
	}
	for _, tc := range []struct{ command, prints []string }{
		{[]string{"/registrar", "status"}, []string{driver.Name, "Registered"}},
		{[]string{"/registrar", "version"}, []string{"go1."}},
		{[]string{"/registrar", "check", "live"}, nil},
		{[]string{"/registrar", "check", "ready"}, nil},
		{[]string{"/csi-node-driver-registrar", "--mode=kubelet-registration-probe"}, nil},
		{[]string{"/registrar", "reregister"}, nil},
	} {
		out, err := pod.Exec(sidecarContainer, tc.command...)
		testutil.Check(t, err)
		expectText(t, out, tc.prints...)
	}
	if n := node.Registrations(t, driver.Name); n != 2 {
		t.Errorf("the kubelet registered the driver %d times, want once at the start and once on request", n)
	}
	driver.expectWorking()
}

func TestExecProbesOfAnUnreadyDriver(t *testing.T) {
	t.Parallel()
	pod := newDriver(t).startRegistered(pluginFlags("--not-ready"))
	awaitHTTP(t, pod, "/readyz", http.StatusServiceUnavailable, "DriverNotReady")
	_, err := registrar(pod, "check", "live")
	testutil.Check(t, err)
	out, err := registrar(pod, "check", "ready")
	if err == nil {
		t.Fatal("check ready passes")
	}
	expectText(t, out+err.Error(), "DriverNotReady")
}

func TestExecProbesKeepARejectedSidecarRunning(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.start(pluginFlags("--node-info-error=no metadata"), withoutLiveness, func(p *podSpec) {
		p.Readiness = "{exec: {command: [/registrar, check, ready]}, periodSeconds: 2, timeoutSeconds: 5}"
	})
	awaitHTTP(t, pod, "/metrics", http.StatusOK, `code="NodeInfoFailed"`) // a route that is no probe
	time.Sleep(10 * time.Second)                                          // twice the time after which an unprobed sidecar exits
	driver.expectRestarts(0)
}

// The kubelet backs off by socket path, which could make each active test slower than the last.
func TestDoctorManyTimesInARow(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	pod := driver.startRegistered()
	start := time.Now()
	for run := range 10 {
		if report := doctor(t, pod); !report.OK {
			t.Fatalf("run %d: %+v", run+1, report)
		}
	}
	if gap, n := driver.entry.Absence(start), node.Registrations(t, driver.Name); gap > 0 || n != 1 {
		t.Errorf("doctor touched the registration: absent for %v, registered %d times", gap, n)
	}
	driver.expectWorking()
}

func TestDoctorDuringReregister(t *testing.T) {
	t.Parallel()
	pod := newDriver(t).startRegistered()
	for range 3 {
		var reregister sync.WaitGroup
		reregister.Go(func() {
			if _, err := registrar(pod, "reregister"); err != nil {
				t.Error(err)
			}
		})
		if report := doctor(t, pod); !report.OK {
			t.Errorf("doctor fails: %+v", report)
		}
		reregister.Wait()
	}
}

func TestPluginsListsTheNode(t *testing.T) {
	t.Parallel()
	driver, neighbor, dead := newDriver(t), newDriver(t), newPlugin(t)
	pod := driver.startRegistered()
	neighbor.startRegistered(upstreamSidecar)
	plantDeadSocket(t, dead.registrationSocket())

	inContainer := func(p *plugin) string { return "/registration/" + p.Name + "-reg.sock" }
	listed := listPlugins(t, pod).Items
	for _, want := range []pluginSocket{
		{inContainer(driver), "live", "CSIPlugin", driver.Name, driver.socket()},
		{inContainer(neighbor), "live", "CSIPlugin", neighbor.Name, neighbor.socket()},
		{Socket: inContainer(dead), State: "dead"},
	} {
		if !slices.Contains(listed, want) {
			t.Errorf("%+v is missing from %+v", want, listed)
		}
	}
}
