package registration_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
)

// TestPodsConvergeAfterRandomFaults plays surge updates. Each pod has an ordinary driver process of its own, and both
// drivers bind one path. The invariants are those of TestConvergesAfterRandomFaults, and two more:
//
//  1. A pod whose driver has never worked is never ready, so that the rollout stops.
//  2. The last pod leaves no file beside the driver's socket.
func TestPodsConvergeAfterRandomFaults(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seedCount/2; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			d := &daemonSet{node: newNode(t, native, pick(random, []fakekubelet.Release{fakekubelet.UpTo135, fakekubelet.From137})), random: random}
			d.Server.Stop()
			d.watchdog = startWatchdog(d.node)
			d.addPod().start(nil)
			d.awaitHealthy()

			for range 2 {
				d.rollOutBadPod()
				d.addPod().start(nil)
				d.awaitHealthy()
				for range 1 + random.IntN(4) {
					chosen := pick(random, d.faults())
					t.Log(chosen.name)
					chosen.cause()
					time.Sleep(pick(random, []time.Duration{0, testnode.KubeletSecond, quietPeriod}))
				}
				d.holdFaults()
				d.delete(pick(random, d.pods)) // the update goes on, or is rolled back
				d.awaitHealthy()
			}

			d.delete(d.pods[0])
			d.expectEmptyRegistry()
			entries, err := os.ReadDir(d.Dir)
			if testutil.Check(t, err); slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") }) {
				t.Errorf("the driver's directory still holds %v", entries)
			}
		})
	}
}

// A pod with upstream's sidecar removes the registration socket and the driver's when it stops.
func TestKubeletIsNotCalledBeforeTheDriversSocketIsBack(t *testing.T) {
	t.Parallel()
	d := &daemonSet{node: newNode(t, native, fakekubelet.UpTo135), random: rand.New(rand.NewPCG(1, 1))}
	d.Server.Stop()
	d.watchdog = startWatchdog(d.node)
	p := d.addPod()
	p.start(nil)
	d.awaitHealthy()

	testutil.Check(t, errors.Join(os.Remove(d.Endpoint), os.Remove(d.Socket)))
	testutil.Eventually(t, "the registration socket is back", func() bool {
		_, err := os.Lstat(d.Socket)
		return err == nil
	})
	if _, err := os.Lstat(d.Endpoint); err != nil {
		t.Errorf("the kubelet would reject the driver: %v", err)
	}
	d.awaitHealthy()
}

// daemonSet has one or two pods on a node, oldest first.
type daemonSet struct {
	*node
	*watchdog
	random *rand.Rand
	pods   []*pod
}

type pod struct {
	*daemonSet
	name    string
	started time.Time
	driver  *sampleplugin.Server
	sidecar *sidecar
}

func (d *daemonSet) addPod() *pod {
	const fileTimeStep = 20 * time.Millisecond // a sidecar compares its pod's start with the times of sockets
	time.Sleep(fileTimeStep)
	defer time.Sleep(fileTimeStep)
	p := &pod{daemonSet: d, name: socket.NewID(), started: time.Now()}
	d.pods = append(d.pods, p)
	return p
}

// start starts both containers. fault, if set, breaks the driver.
func (p *pod) start(fault func(*sampleplugin.Behavior)) {
	p.inAnyOrder(func() { p.startDriver(fault) }, p.startSidecar)
}

func (p *pod) startDriver(fault func(*sampleplugin.Behavior)) {
	behavior := sampleplugin.Behavior{Name: p.node.name, VendorVersion: p.name, NodeID: "n1", Topology: map[string]string{"zone": "b"}}
	if fault != nil {
		fault(&behavior)
	}
	var err error
	p.driver, err = sampleplugin.Serve(p.Endpoint, sampleplugin.NewCSIDriver(behavior))
	testutil.Check(p, err)
	p.Cleanup(p.driver.Kill)
}

func (p *pod) startSidecar() {
	p.sidecar = p.watch(p.startWith(health.Config{DriverInPod: true, PodStarted: p.started}))
}

func (d *daemonSet) inAnyOrder(steps ...func()) {
	for _, i := range d.random.Perm(len(steps)) {
		steps[i]()
		time.Sleep(pick(d.random, []time.Duration{0, testnode.KubeletSecond, 10 * testnode.KubeletSecond}))
	}
}

func (d *daemonSet) delete(p *pod) {
	d.pods = slices.DeleteFunc(d.pods, func(other *pod) bool { return other == p })
	if p.driver == nil {
		p.sidecar.stop()
		return
	}
	d.inAnyOrder(p.driver.Stop, p.sidecar.stop)
}

// rollOutBadPod starts a pod that must never be ready, and rolls it back. The kubelet must not notice any of that.
func (d *daemonSet) rollOutBadPod() {
	before, bad := d.counts(), d.addPod()
	collide := func(b *sampleplugin.Behavior) { b.Topology["zone"] = "c" }
	pick(d.random, []func(){bad.startSidecar, func() { bad.start(breakNodeInfo) }, func() { bad.start(collide) }})()
	bad.sidecar.await("reports a problem", func(s api.Status) bool { return len(s.Problems) > 0 })
	for range quietPeriod / lookPeriod {
		if time.Sleep(lookPeriod); bad.sidecar.Status().Ready {
			d.Fatalf("the bad pod is ready: %+v", bad.sidecar.Status())
		}
	}
	d.delete(bad)
	if d.awaitHealthy(); d.counts() != before {
		d.Errorf("a working registration was given up: the kubelet counted %+v, and then %+v", before, d.counts())
	}
}

func (d *daemonSet) faults() []fault {
	p := pick(d.random, d.pods)
	return []fault{
		{"delete the driver's socket", func() { _ = os.Remove(d.Endpoint) }},
		{"delete the registration socket", func() { _ = os.Remove(d.Socket) }},
		{"restart the kubelet", func() { testutil.Check(d, d.Kubelet.Restart()) }},
		{"crash and restart a driver", func() { p.driver.Kill(); p.restartDriver() }},
		{"stop and restart a driver", func() { p.driver.Stop(); p.restartDriver() }},
		{"kill and restart a sidecar", func() { p.sidecar.kill(); p.startSidecar() }},
	}
}

// restartDriver leaves the sidecars the time that a container runtime would. A socket that none of them has seen cannot be put back.
func (p *pod) restartDriver() {
	p.sidecar.await("misses its driver", func(s api.Status) bool { return !s.Driver.Reachable })
	p.startDriver(nil)
	p.sidecar.await("has found its driver", func(s api.Status) bool { return s.Driver.Reachable && s.Driver.VendorVersion == p.name })
}

// awaitHealthy waits until mounts work and each sidecar is ready on its own driver, and until that has stayed so.
func (d *daemonSet) awaitHealthy() {
	d.Helper()
	since := time.Now()
	testutil.Await(d, time.Minute, func() error {
		var err error
		if _, registered := d.Kubelet.Plugin(d.name); !registered || socket.Native().Inspect(d.Endpoint).Kind != socket.Live {
			err = errors.New("the kubelet cannot call the driver")
		}
		for _, p := range d.pods {
			if status := p.sidecar.Status(); !status.Ready || status.Driver.VendorVersion != p.name || status.Driver.NodeID == "" {
				err = fmt.Errorf("the sidecar of the pod %s has not recovered: %+v", p.name, status)
			}
		}
		if err != nil {
			since = time.Now()
		} else if time.Since(since) < quietPeriod {
			err = errors.New("the node does not settle")
		}
		return err
	})
}
