package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

var crashLoopTime = flag.Duration("crash-loop-time", 0, "in TestNeverWorseThanUpstream, watch a bad update for this much longer")

// scenario is a manifest that was written for upstream, and something that happens to it.
type scenario struct {
	name       string
	layout     layout
	threeNodes bool
	play       func(*trial) outcome
	// lostNodes is what upstream loses at first, which shows that the fault is real. We may never lose more.
	lostNodes int
	long      bool
}

var scenarios = []scenario{
	{name: "a bad update with minReadySeconds 20", layout: plain, threeNodes: true, play: badUpdate(20), lostNodes: 1},
	{name: "a bad update with minReadySeconds 15", layout: plain, threeNodes: true, play: badUpdate(15), lostNodes: 1, long: true},
	{name: "the driver recreates its directory", layout: recreatedDir, play: firstInstall},
	{name: "the hostPath is a dead socket that is bound again", layout: socketAsHostPath, play: boundAfterTheStart},
	{name: "the hostPath is a live socket that is bound again", layout: socketAsHostPath, play: boundAgain},
	{name: "the driver ignores SIGTERM", layout: stubbornDriver, play: firstInstall},
	{name: "the driver is a native sidecar", layout: nativeDriver, play: goodUpdate},
	{name: "an earlier driver is frozen, and the next binds late", layout: plain, play: frozenPredecessor},
	{name: "a typo in the endpoint", layout: plain, play: endpointTypo, lostNodes: 1},
	{name: "Rook, the driver never listens", layout: rook, play: driverNeverListens, lostNodes: 1},
	{name: "Longhorn, an update", layout: longhorn, play: goodUpdate},
	{name: "Trident, NodeGetInfo fails", layout: trident, play: nodeInfoFails, lostNodes: 1},
	{name: "Piraeus, the registry is deleted", layout: piraeus, play: registryDeleted},
}

// operatorScenarios, which need -long, meet each operator's pod with each fault.
func operatorScenarios() (crossed []scenario) {
	for operator, l := range map[string]layout{"Rook": rook, "Longhorn": longhorn, "Trident": trident, "Piraeus": piraeus} {
		for _, s := range []scenario{
			{name: "an update", play: goodUpdate},
			{name: "the driver crashes", play: driverCrashes},
			{name: "the driver never listens", play: driverNeverListens, lostNodes: 1},
			{name: "NodeGetInfo fails", play: nodeInfoFails, lostNodes: 1},
			{name: "a typo in the endpoint", play: endpointTypo, lostNodes: 1},
		} {
			s.name, s.layout, s.long = operator+", "+s.name, l, true
			if !slices.ContainsFunc(scenarios, func(listed scenario) bool { return listed.name == s.name }) {
				crossed = append(crossed, s)
			}
		}
	}
	return crossed
}

// allowance covers the five seconds that our sidecar leaves for a quick repair before it exits,
// and the seconds by which two equal pods differ on a busy node.
const allowance = 12 * time.Second

// Each scenario runs twice, side by side, and only the images differ. Set UPSTREAM_REGISTRAR and
// UPSTREAM_LIVENESSPROBE to compare with the real programs.
func TestNeverWorseThanUpstream(t *testing.T) {
	t.Parallel()
	added := node.Add(t, 2, "--register-with-taints="+addedNodeTaint+"=:NoSchedule")
	for _, s := range slices.Concat(scenarios, operatorScenarios()) {
		if s.long && !*long {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			machines := []node.Machine{node.First}
			if s.threeNodes {
				machines = append(machines, added...)
			}
			var got, want outcome
			var trials sync.WaitGroup
			trials.Go(func() { t.Run("ours", func(t *testing.T) { got = s.play(newTrial(t, ours, s.layout, machines)) }) })
			trials.Go(func() {
				t.Run("upstream", func(t *testing.T) { want = s.play(newTrial(t, upstream, s.layout, machines)) })
			})
			trials.Wait()
			if t.Logf("\n    ours: %v\nupstream: %v", got, want); t.Failed() {
				return
			}
			if want.lostNodes < s.lostNodes || s.lostNodes == 0 && want.lostNodes > 0 {
				t.Errorf("upstream should lose %d nodes, or this scenario is not what it claims", s.lostNodes)
			}
			for complaint, worse := range map[string]bool{
				"our outage reaches more nodes":       got.lostNodes > s.lostNodes,
				"our outage is longer":                want.lostNodes == 0 && got.outage > want.outage+allowance,
				"our outage is less visible":          got.silence > want.silence+allowance,
				"our pod takes longer to stop":        got.stop > want.stop+allowance,
				"our sidecar leaves something behind": len(got.leftovers) > 0,
			} {
				if worse {
					t.Error(complaint)
				}
			}
		})
	}
}

func firstInstall(tr *trial) outcome {
	return tr.measure(func() {
		tr.roll("new")
		tr.awaitWorking("new")
	})
}

func goodUpdate(tr *trial) outcome {
	tr.install()
	return firstInstall(tr)
}

// badUpdate rolls out a topology that collides with the nodes' labels.
func badUpdate(minReadySeconds int) func(*trial) outcome {
	return func(tr *trial) outcome {
		minReady := time.Duration(minReadySeconds) * time.Second
		tr.install()
		time.Sleep(minReady - settleTime) // the controller replaces all pods at once that are not yet available
		return tr.measure(func() {
			tr.roll("bad", pluginFlags(tr.inZone("east")), func(p *podSpec) { p.MinReadySeconds = minReadySeconds })
			tr.awaitCrashLoop("TopologyCollision", tr.zoneKey())
			// A pod that counted as available would let the update go on within this time.
			time.Sleep(minReady + *crashLoopTime)
		})
	}
}

// crashLoop installs a manifest that cannot work. Our sidecar must give the parts as the cause.
func (tr *trial) crashLoop(fault option, parts ...string) outcome {
	return tr.measure(func() {
		tr.roll("bad", fault)
		tr.awaitCrashLoop(parts...)
	})
}

func endpointTypo(tr *trial) outcome {
	return tr.crashLoop(advertising(filepath.Join(tr.dir(), "cis.sock")), "WrongEndpointPath", "--kubelet-registration-path")
}

func nodeInfoFails(tr *trial) outcome {
	return tr.crashLoop(pluginFlags("--node-info-error=no metadata"), "NodeInfoFailed", "no metadata")
}

func driverNeverListens(tr *trial) outcome {
	return tr.crashLoop(withoutDriver, "DriverSocketMissing", "/csi/csi.sock")
}

func driverCrashes(tr *trial) outcome {
	tr.install()
	return tr.measure(func() {
		tr.restart(node.Pod(tr.pods()[0].Name), pluginContainer, "SIGKILL")
		tr.awaitWorking("old")
	})
}

func registryDeleted(tr *trial) outcome {
	tr.install()
	return tr.measure(func() {
		// Our sidecar may put its socket back before the directory has gone.
		testutil.Await(tr.t, node.Timeout, func() error { return os.RemoveAll(tr.privateRegistry()) })
		tr.entry.Await(func(entry node.Entry) bool { return !entry.Present() })
		tr.awaitWorking("old")
	})
}

func boundAfterTheStart(tr *trial) outcome {
	plantDeadSocket(tr.t, tr.socket())
	tr.deploy("new", tr.manifest)
	return tr.measure(func() {
		testutil.Check(tr.t, tr.serveDriver(sampleplugin.Behavior{}))
		tr.awaitWorking("new")
	})
}

// Upstream never calls the driver again, so it does not notice that its mount is now a dead socket.
func boundAgain(tr *trial) outcome {
	first := tr.runDriverOnTheHost()
	tr.install()
	return tr.measure(func() {
		testutil.Check(tr.t, first.Stop())
		tr.runDriverOnTheHost()
		time.Sleep(30 * time.Second) // longer than our sidecar takes to notice a lost mount and exit
		tr.awaitWorking("old")
		if slices.ContainsFunc(tr.pods(), hasRestarted) {
			tr.t.Error("the registrar has restarted, which ended a registration that worked")
		}
	})
}

func frozenPredecessor(tr *trial) outcome {
	frozen := tr.runDriverOnTheHost()
	tr.install(withoutDriver)
	return tr.measure(func() {
		testutil.Check(tr.t, syscall.Kill(frozen.PID(), syscall.SIGSTOP))
		tr.t.Cleanup(func() { _ = syscall.Kill(frozen.PID(), syscall.SIGKILL) })
		tr.roll("new", pluginFlags("--bind-delay=3s"))
		tr.awaitWorking("new")
	})
}

// runDriverOnTheHost is serveDriver with a process, which a test can stop or freeze.
func (p *plugin) runDriverOnTheHost(flags ...string) *process.Process {
	p.t.Helper()
	testutil.Check(p.t, os.MkdirAll(p.dir(), 0o755))
	flags = append(flags, "--name="+p.Name, "--node-id="+node.Name, "--endpoint="+p.socket())
	driver, err := process.Start(p.t.TempDir(), exec.Command(node.Sample.Program(), flags...))
	testutil.Check(p.t, err)
	p.t.Cleanup(func() { _ = driver.Stop() })
	testutil.Await(p.t, node.Timeout, func() error {
		return expect(strings.Contains(driver.Log(), "serving on"), "the driver has logged %q", driver.Log())
	})
	return driver
}
