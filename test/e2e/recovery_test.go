package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// fault is a row of the table in docs/benchmarks.md.
type fault struct {
	name     string
	measures string
	deadline time.Duration
	restarts int
	alone    bool // it restarts the kubelet
	// play returns the measure, or an error if the driver never recovers.
	play func(*plugin) (time.Duration, error)
}

const (
	absent      = "absent from CSINode"
	sinceTheFix = "the fix to registered"
)

var faults = []fault{
	{name: "The driver starts 75 s late", measures: "its start to registered", deadline: 2 * time.Second, play: lateDriver},
	{name: "GetPluginInfo always takes 2.5 s", measures: "the sidecar's start to registered", deadline: 15 * time.Second, play: slowDriver},
	{name: "NodeGetInfo fails", measures: sinceTheFix, deadline: 20 * time.Second, play: failingNodeInfo},
	{name: "A topology label collides, with `--watch-csinode`", measures: sinceTheFix, deadline: 20 * time.Second, play: watchedCollidingLabel},
	{name: "A topology label collides, with no API access", measures: sinceTheFix, deadline: 135 * time.Second, play: collidingLabel},
	{name: "The registration socket is deleted", measures: absent, deadline: 3 * time.Second, play: deletedSocket},
	{name: "It is replaced by a dead socket", measures: absent, deadline: 15 * time.Second, play: deadSocket},
	{name: "The driver restarts unchanged", measures: absent, play: unchangedRestart},
	{name: "The driver restarts with a new volume limit", measures: "its start to the true limit", deadline: 5 * time.Second, play: newLimit},
	{name: "Surge update", measures: absent, play: surge},
	{name: "Surge update rolled back", measures: absent, play: surgeRolledBack},
	{name: "The sidecar is killed", measures: absent, deadline: 3 * time.Second, restarts: 1, play: killedSidecar},
	{name: "The kubelet restarts and the limit changed meanwhile", measures: "its start to the true limit", deadline: 10 * time.Second, alone: true, play: newLimitWhileKubeletDown},
	{name: "The registry directory is not the kubelet's", measures: "the sidecar's start to `/readyz` saying so", deadline: 30 * time.Second, play: wrongRegistry},
}

// Apart from three rows, TestRecovery uses only the flags that node-driver-registrar has too, so it can measure any binary.
func TestRecovery(t *testing.T) {
	rows := make([]string, len(faults))
	t.Cleanup(func() {
		fmt.Print("\n| Fault | Measure | Result | Restarts |\n| --- | --- | --- | --- |\n", strings.Join(rows, ""), "\n")
	})
	for i, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			if !f.alone {
				t.Parallel()
			}
			driver, result := newDriver(t), "failed"
			defer func() {
				if t.Skipped() {
					return
				}
				rows[i] = fmt.Sprintf("| %s | %s | %s | %d |\n", f.name, f.measures, result, driver.sidecarRestarts())
			}()

			took, err := f.play(driver)
			if err != nil {
				result = "never"
				t.Fatal(err)
			}
			if took > f.deadline {
				t.Errorf("%s: %v, want %v at most", f.measures, took, f.deadline)
			}
			node.Mount(t, driver.Name)
			driver.expectRestarts(f.restarts)
			result = seconds(took)
		})
	}
}

func seconds(d time.Duration) string {
	if d == 0 {
		return "no gap"
	}
	return fmt.Sprintf("%.3g s", max(d.Round(100*time.Millisecond).Seconds(), 0.1))
}

func lateDriver(driver *plugin) (time.Duration, error) {
	const delay = 75 * time.Second
	driver.start(pluginFlags("--start-delay=" + delay.String()))
	time.Sleep(delay)
	registered, err := driver.entry.Reached(node.Entry.Present)
	return registered.Sub(driver.listeningSince()), err
}

func slowDriver(driver *plugin) (time.Duration, error) {
	started := sidecarStart(driver.t, driver.start(pluginFlags("--info-delay=2.5s")))
	registered, err := driver.entry.Reached(node.Entry.Present)
	return registered.Sub(started), err
}

func failingNodeInfo(driver *plugin) (time.Duration, error) {
	driver.override("--node-info-error=the cloud does not answer")
	driver.start()
	return fixLater(driver, func() { driver.override() })
}

func watchedCollidingLabel(driver *plugin) (time.Duration, error) {
	driver.labelNode("east")
	driver.applyShipped("variants/watch-csinode/rbac.yaml")
	driver.start(pluginFlags(driver.inZone("west")), watchingAs(driver.ID))
	return fixLater(driver, func() { driver.labelNode("west") })
}

func collidingLabel(driver *plugin) (time.Duration, error) {
	if !*long && node.AtLeast(driver.t, "1.36") {
		driver.t.Skip("waits for the kubelet's backoff: run it with -long")
	}
	driver.labelNode("east")
	driver.start(pluginFlags(driver.inZone("west")))
	return fixLater(driver, func() { driver.labelNode("west") })
}

// fixLater ends a fault just after one of the kubelet's own retries would have been, so that its next is a minute or two away.
func fixLater(driver *plugin, fix func()) (time.Duration, error) {
	lasts := 80 * time.Second
	if *long {
		lasts = 140 * time.Second
	}
	time.Sleep(lasts)
	if driver.entry.Current().Present() {
		driver.t.Fatal("the driver is registered in spite of the fault")
	}
	fixed := time.Now()
	fix()
	registered, err := driver.entry.Reached(node.Entry.Present)
	if err != nil { // the kubelet's backoff and a container's are both longer than one wait
		registered, err = driver.entry.Reached(node.Entry.Present)
	}
	return registered.Sub(fixed), err
}

func deletedSocket(driver *plugin) (time.Duration, error) {
	driver.startRegistered()
	return driver.absence(func() { testutil.Check(driver.t, os.Remove(driver.registrationSocket())) })
}

func deadSocket(driver *plugin) (time.Duration, error) {
	driver.startRegistered()
	return driver.absence(func() { plantDeadSocket(driver.t, driver.registrationSocket()) })
}

func unchangedRestart(driver *plugin) (time.Duration, error) {
	pod := driver.startRegistered()
	gap, err := driver.absence(func() { driver.restart(pod, pluginContainer, "SIGTERM") })
	if n := node.Registrations(driver.t, driver.Name); n != 1 {
		driver.t.Errorf("the kubelet registered the driver %d times, want once", n)
	}
	return gap, err
}

func newLimit(driver *plugin) (time.Duration, error) {
	pod := driver.startRegistered(pluginFlags("--max-volumes=8"))
	driver.override("--max-volumes=16")
	driver.restart(pod, pluginContainer, "SIGTERM")
	updated, err := driver.entry.Reached(hasLimit(16))
	return updated.Sub(driver.listeningSince()), err
}

func newLimitWhileKubeletDown(driver *plugin) (time.Duration, error) {
	driver.startRegistered(pluginFlags("--max-volumes=8"))
	node.StopKubelet(driver.t)
	driver.override("--max-volumes=16")
	time.Sleep(time.Second) // for the driver to read that
	started := node.StartKubelet(driver.t)
	updated, err := driver.entry.Reached(hasLimit(16))
	return updated.Sub(started), err
}

func hasLimit(volumes int) func(node.Entry) bool {
	return func(entry node.Entry) bool { return entry.Allocatable.Count == volumes }
}

func surge(driver *plugin) (time.Duration, error) {
	first := driver.startRegistered(ownSocket)
	return driver.absence(func() {
		driver.startBeside(ownSocket)
		driver.stop(first)
	})
}

func surgeRolledBack(driver *plugin) (time.Duration, error) {
	driver.startRegistered(ownSocket)
	return driver.absence(func() { driver.stop(driver.startBeside(ownSocket)) })
}

func killedSidecar(driver *plugin) (time.Duration, error) {
	pod := driver.startRegistered()
	return driver.absence(func() {
		driver.restart(pod, sidecarContainer, "SIGKILL")
		awaitHTTP(driver.t, pod, "/healthz", http.StatusOK)
	})
}

func wrongRegistry(driver *plugin) (time.Duration, error) {
	pod := driver.start(registryAt(node.Scratch + "/" + driver.ID + "/plugins_registry"))
	started, url := sidecarStart(driver.t, pod), pod.URL(driver.t, httpPort, "/readyz")
	err := testutil.Poll(node.Timeout, func() error {
		cause := checkHTTP(url, http.StatusServiceUnavailable, "WrongRegistryDir")
		if cause == nil || checkHTTP(url, http.StatusServiceUnavailable, "KubeletSilent") == nil {
			return nil
		}
		return cause
	})
	took := time.Since(started)

	driver.stop(pod) // only a new pod fixes this
	driver.startRegistered()
	return took, err
}

func sidecarStart(t *testing.T, pod node.Pod) time.Time {
	return pod.Container(t, sidecarContainer).State.Running.StartedAt
}
