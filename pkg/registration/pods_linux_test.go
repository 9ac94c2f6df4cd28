package registration_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"

	"github.com/registrar/registrar/internal/core/overlay"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// TestPodsConvergeAfterRandomFaults plays surge updates. Each pod has an ordinary driver process with a
// socket of its own, and the endpoint is a link. The invariants are those of TestConvergesAfterRandomFaults, and these:
//
//  1. A pod whose driver has never worked is never ready, and the endpoint never leads to that driver.
//  2. The endpoint leads to the driver of the pod that has the registration.
//  3. The last pod leaves no socket and no link.
func TestPodsConvergeAfterRandomFaults(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seedCount/2; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			d := newDaemonSet(t, random)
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

			last := d.pods[0]
			pick(random, []func(){last.driver.Stop, last.driver.Kill})()
			last.sidecar.stop()
			d.expectEmptyRegistry()
			if entries, err := os.ReadDir(d.Dir); err != nil || len(entries) != 1 {
				t.Errorf("the driver's directory holds %v, and not the registry alone: %v", entries, err)
			}
		})
	}
}

// daemonSet has one or two pods on a node, oldest first.
type daemonSet struct {
	*node
	*watchdog
	random *rand.Rand
	pods   []*pod
}

func newDaemonSet(t *testing.T, random *rand.Rand) *daemonSet {
	d := &daemonSet{node: newNode(t, native, pick(random, []fakekubelet.Release{fakekubelet.UpTo135, fakekubelet.From137})), random: random}
	d.Server.Stop()
	d.watchdog = startWatchdog(d.node)
	return d
}

type pod struct {
	*daemonSet
	// name is also the vendor version of the pod's driver, and socket is where that driver listens.
	name, socket string
	driver       *sampleplugin.Server
	sidecar      *sidecar
}

func (d *daemonSet) addPod() *pod {
	p := &pod{daemonSet: d, name: socket.NewID()}
	p.socket = filepath.Join(d.Dir, p.name+"-csi.sock")
	d.pods = append(d.pods, p)
	return p
}

// serving returns the name of the pod whose driver the kubelet reaches, or "".
func (d *daemonSet) serving() string {
	conn, err := socket.Client(d.Endpoint)
	testutil.Check(d, err)
	defer conn.Close()
	info, _ := csi.NewIdentityClient(conn).GetPluginInfo(d.Context(), &csi.GetPluginInfoRequest{})
	return info.GetVendorVersion()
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
	p.driver, err = sampleplugin.Serve(p.socket, sampleplugin.NewCSIDriver(behavior))
	testutil.Check(p, err)
	p.Cleanup(p.driver.Kill)
}

func (p *pod) startSidecar() {
	p.sidecar = p.watch(p.startAt(p.socket, func(o *overlay.Overlay) {
		if o.NeedsOwnDriver = true; p.socket != p.Endpoint {
			o.Link = p.Endpoint
		}
	}))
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
	sayNo := func(b *sampleplugin.Behavior) { b.NotReady = true }
	pick(d.random, []func(){bad.startSidecar, func() { bad.start(breakNodeInfo) }, func() { bad.start(collide) }, func() { bad.start(sayNo) }})()
	bad.sidecar.await("reports a problem", func(s api.Status) bool { return len(s.Problems) > 0 })
	for range quietPeriod / lookPeriod {
		if time.Sleep(lookPeriod); bad.sidecar.Status().Ready || d.serving() != d.pods[0].name {
			d.Fatalf("the bad pod is ready, or the old one has lost the endpoint: %+v", bad.sidecar.Status())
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
		{"delete the link", func() { _ = os.Remove(d.Endpoint) }},
		{"delete the registration socket", func() { _ = os.Remove(d.Socket) }},
		{"restart the kubelet", func() { testutil.Check(d, d.Kubelet.Restart()) }},
		{"crash and restart a driver", func() { p.driver.Kill(); p.restartDriver() }},
		{"stop and restart a driver", func() { p.driver.Stop(); p.restartDriver() }},
		{"kill and restart a sidecar", func() { p.sidecar.kill(); p.startSidecar() }},
	}
}

// restartDriver leaves the sidecars the time that a container runtime would.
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
			} else if status.State == api.Registered && d.serving() != p.name {
				err = fmt.Errorf("the pod %s has the registration, and not the endpoint", p.name)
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
