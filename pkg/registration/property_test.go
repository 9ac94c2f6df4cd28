package registration_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestConvergesAfterRandomFaults")
	seedCount = flag.Uint64("seeds", 24, "how many seeds it plays")
)

// TestConvergesAfterRandomFaults checks three invariants:
//
//  1. No sidecar is ready for longer than the watchdog allows while mounts would fail, also while faults go on.
//  2. Once faults stop, the sidecars are ready, and that means that the kubelet has the driver as it is now.
//  3. A registration that works is lost only through a fault that must cost it.
func TestConvergesAfterRandomFaults(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			f := &faultInjector{random: random, limit: 16}
			faults := f.damagingFaults()
			count := uint64(len(faults))
			// The first seeds get the kubelet that retries nothing, which hides the fewest mistakes.
			release := []fakekubelet.Release{fakekubelet.UpTo135, fakekubelet.From137}[(seed-1)/count%2]
			f.node = newNode(t, pick(random, []strategy{native, native, windows}), release)
			f.watchdog = startWatchdog(f.node)
			f.Kubelet.SetLabel(reservedKey, "a")
			f.addSidecar()

			for range 3 + random.IntN(10) {
				f.inject(pick(random, faults))
				time.Sleep(pick(random, []time.Duration{0, time.Millisecond, testnode.KubeletSecond, 4 * testnode.KubeletSecond}))
			}
			f.holdFaults()
			f.settle()
			// A later fault often repairs what an earlier one left, so each also comes alone.
			f.inject(faults[seed%count])
			f.holdFaults()
			f.settle()

			before := f.counts()
			for range 2 {
				f.inject(pick(random, f.harmlessFaults()))
				f.awaitConvergence()
			}
			if after := f.counts(); after != before {
				t.Errorf("a working registration was given up: the kubelet counted %+v, and then %+v", before, after)
			}

			for _, sidecar := range slices.Concat(f.frozen, f.sidecars) {
				sidecar.stop()
			}
			f.expectEmptyRegistry()
		})
	}
}

const reservedKey = "topology.kubernetes.io/region"

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// faultInjector is a node with one to three working sidecars, and the faults that can hit it.
type faultInjector struct {
	*node
	*watchdog
	random *rand.Rand
	// frozen sidecars stay so to the end, and misconfigured ones until the faults stop.
	sidecars, frozen, misconfigured []*sidecar

	limit      int64
	driverDown bool
}

type fault struct {
	name  string
	cause func()
}

func (f *faultInjector) inject(chosen fault) {
	f.Log(chosen.name)
	chosen.cause()
}

func (f *faultInjector) damagingFaults() []fault {
	return []fault{
		{"delete the socket", func() { _ = os.Remove(f.Socket) }},
		{"put a dead socket there", f.plantDeadSocket},
		{"restart the kubelet", f.restartKubelet},
		{"kill the driver", func() { f.Server.Kill(); f.driverDown = true }},
		{"restart the driver with a new limit", func() { f.restartWithLimit(f.limit + 1) }},
		{"replace the driver during NodeGetInfo", f.replaceDriverInMidCall},
		{"break NodeGetInfo", func() { f.Plugin.Set(breakNodeInfo) }},
		{"make a label collide", func() { f.Collide() }},
		{"lose a rejection", f.loseRejection},
		{"stop the faults", f.stopFaults},
		{"start a sidecar", f.addSidecar},
		{"start a sidecar with a typo", f.addMisconfigured},
		{"update a working node with a typo", f.updateWithTypo},
		{"stop a sidecar", func() { f.removeSidecar(pick(f.random, f.sidecars)).stop() }},
		{"kill a sidecar", func() { f.removeSidecar(pick(f.random, f.sidecars)).kill() }},
		{"freeze the owner and restart the kubelet", f.freezeOwner},
		{"fail a file operation of a repair", func() {
			pick(f.random, f.sidecars).failAfter.Store(1 + f.random.Int32N(3))
			_ = os.Remove(f.Socket)
		}},
	}
}

// harmlessFaults each start from a settled node, and undo what they changed.
func (f *faultInjector) harmlessFaults() []fault {
	faults := []fault{
		{"restart the driver", func() { f.restartWithLimit(f.limit) }},
		{"restart the driver with a NodeGetInfo that fails", func() { f.restartBriefly(breakNodeInfo) }},
		{"restart the driver with a new key that collides", func() {
			f.restartBriefly(func(b *sampleplugin.Behavior) { b.Topology[reservedKey] = "b" })
		}},
		{"run upstream's health check", func() {
			conn := f.dial()
			_, err := registerapi.NewRegistrationClient(conn).GetInfo(f.Context(), &registerapi.InfoRequest{})
			testutil.Check(f, errors.Join(err, conn.Close()))
		}},
		{"call Reregister on a read-only registry", func() {
			owner := f.owner()
			owner.readOnly.Store(true)
			if owner.Reregister(f.Context()) == nil {
				f.Error("Reregister succeeded")
			}
			owner.clear()
		}},
	}
	if f.seamless {
		faults = append(faults, fault{"update and stop the old pod", func() { f.update().stop() }}, fault{"update and kill the old pod", func() { f.update().kill() }})
	}
	return faults
}

func breakNodeInfo(b *sampleplugin.Behavior) { b.NodeInfoError = errors.New("down") }

// plantDeadSocket may lose the race for the name to a sidecar.
func (f *faultInjector) plantDeadSocket() {
	_ = os.Remove(f.Socket)
	if listener, err := socket.Listen(f.Socket); err == nil {
		_ = listener.Close()
	}
}

func (f *faultInjector) restartKubelet() { testutil.Check(f, f.Kubelet.Restart()) }

func (f *faultInjector) restartWithLimit(limit int64) {
	f.limit, f.driverDown = limit, false
	f.Restart(func(b *sampleplugin.Behavior) { b.MaxVolumes = limit })
}

func (f *faultInjector) restartBriefly(change func(*sampleplugin.Behavior)) {
	f.Restart(change)
	time.Sleep(quietPeriod)
	f.Serve(f.newDriver(0))
}

func (f *faultInjector) newDriver(infoDelay time.Duration) sampleplugin.Plugin {
	return sampleplugin.NewCSIDriver(sampleplugin.Behavior{
		Name: f.name, NodeID: "n1", MaxVolumes: f.limit, Topology: map[string]string{"zone": "b"}, InfoDelay: infoDelay,
	})
}

// duringNodeInfo restarts the kubelet, and returns while its slow NodeGetInfo runs. With other faults present, none may come.
func (f *faultInjector) duringNodeInfo() {
	const delay = 5 * testnode.KubeletSecond
	f.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoDelay = delay })
	before := f.Plugin.Calls("NodeGetInfo")
	f.restartKubelet()
	for limit := time.Now().Add(quietPeriod); f.Plugin.Calls("NodeGetInfo") == before && time.Now().Before(limit); {
		time.Sleep(time.Millisecond)
	}
}

// replaceDriverInMidCall leaves the old driver running, so that it is the one that answers the kubelet.
func (f *faultInjector) replaceDriverInMidCall() {
	f.duringNodeInfo()
	f.limit, f.driverDown, f.Server = f.limit+1, false, nil
	f.Serve(f.newDriver(10 * testnode.KubeletSecond))
}

func (f *faultInjector) loseRejection() {
	f.Plugin.Set(breakNodeInfo)
	f.duringNodeInfo()
	for _, sidecar := range f.sidecars {
		sidecar.dropping.Store(true)
		defer sidecar.dropping.Store(false)
	}
	time.Sleep(15 * testnode.KubeletSecond)
}

func (f *faultInjector) addSidecar() {
	if len(f.sidecars) < 3 {
		f.sidecars = append(f.sidecars, f.watch(f.start()))
	}
}

func (f *faultInjector) addMisconfigured() {
	f.misconfigured = append(f.misconfigured, f.watch(f.start(withTypo)))
}

// updateWithTypo expects the node to recover while the successor still runs.
func (f *faultInjector) updateWithTypo() {
	f.settle()
	if f.random.IntN(2) == 0 {
		f.restartWithLimit(f.limit + 1) // so that the owner may be registering again
	}
	f.addMisconfigured()
	// It is then rejected, unless the owner replaces its socket before the kubelet calls.
	testutil.Eventually(f, "the successor has taken the path", func() bool {
		return slices.ContainsFunc(f.misconfigured[0].Events(), func(e api.Event) bool { return e.Reason == "Published" })
	})
	f.awaitConvergence()
}

// removeSidecar takes a sidecar off the list, and starts another if it was the last.
func (f *faultInjector) removeSidecar(s *sidecar) *sidecar {
	if f.sidecars = slices.DeleteFunc(f.sidecars, func(other *sidecar) bool { return other == s }); len(f.sidecars) == 0 {
		f.addSidecar()
	}
	return s
}

// owner returns the sidecar that is registered, or else the first.
func (f *faultInjector) owner() *sidecar {
	return f.sidecars[max(0, slices.IndexFunc(f.sidecars, func(s *sidecar) bool { return s.Status().State == api.Registered }))]
}

// freezeOwner first makes sure that a sidecar in standby knows the owner: one that never answered is left alone on Windows.
func (f *faultInjector) freezeOwner() {
	f.stopFaults()
	if len(f.sidecars) == 1 {
		f.addSidecar()
	}
	f.awaitConvergence()
	owner := f.removeSidecar(f.owner())
	f.setLimit(frozenOwnerLimit)
	defer f.setLimit(wronglyReadyLimit)
	owner.frozen.Store(true)
	f.frozen = append(f.frozen, owner)
	f.restartKubelet()
	f.awaitConvergence()
}

// update starts a successor, and returns the former owner.
func (f *faultInjector) update() *sidecar {
	old := f.owner()
	f.sidecars = append(f.sidecars, f.watch(f.startSettled()))
	return f.removeSidecar(old)
}

func (f *faultInjector) stopFaults() {
	f.Kubelet.DeleteLabel("zone")
	f.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError, b.NodeInfoDelay = nil, 0 })
	if f.driverDown {
		f.restartWithLimit(f.limit)
	}
	for _, sidecar := range f.misconfigured {
		sidecar.stop()
	}
	f.misconfigured = nil
}

func (f *faultInjector) settle() {
	f.Helper()
	f.stopFaults()
	f.awaitConvergence()
}

// awaitConvergence waits until all is well, and has stayed so for longer than any event can be on its way.
func (f *faultInjector) awaitConvergence() {
	f.Helper()
	since, counts := time.Now(), f.counts()
	testutil.Await(f, time.Minute, func() error {
		err := f.check()
		if err != nil || f.counts() != counts {
			since, counts = time.Now(), f.counts()
		}
		if err == nil && time.Since(since) < quietPeriod {
			err = errors.New("the node does not settle")
		}
		return err
	})
	for _, sidecar := range f.sidecars {
		sidecar.clear() // a file operation that was to fail may never have come
	}
}

func (f *faultInjector) check() error {
	plugins := f.Kubelet.Plugins()
	current := len(plugins) == 1 && plugins[0].MaxVolumes == f.limit && plugins[0].Endpoint == f.Endpoint
	states := map[api.State]int{}
	for _, sidecar := range f.sidecars {
		status := sidecar.Status()
		switch states[status.State]++; {
		case status.Ready && !current:
			return fmt.Errorf("a sidecar is ready, but the driver's limit is %d and the kubelet has %+v", f.limit, plugins)
		case !status.Ready || len(status.Problems) > 0 || status.Driver.MaxVolumes != f.limit:
			return fmt.Errorf("a sidecar has not recovered: %+v", status)
		}
	}
	if states[api.Registered] != 1 || states[api.Standby] != len(f.sidecars)-1 || socket.Native().Inspect(f.Socket).Kind != socket.Live {
		return fmt.Errorf("the socket does not have one live owner: %v", states)
	}
	return nil
}
