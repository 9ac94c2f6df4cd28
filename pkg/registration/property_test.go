package registration

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestConvergesAfterRandomFaults")
	seedCount = flag.Uint64("seeds", 24, "how many seeds it plays")
)

func TestConvergesAfterRandomFaults(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			n := newNode(t, pick(random, []strategy{native, native, windows}), pick(random, []fakekubelet.Release{fakekubelet.UpTo135, fakekubelet.From136}))
			s := &storm{node: n, random: random, limit: 16, sidecars: []*sidecar{n.start()}}
			for range 2 {
				for range 3 + random.IntN(10) {
					s.strike()
					time.Sleep(pick(random, []time.Duration{0, time.Millisecond, kubeletSecond, 4 * kubeletSecond}))
				}
				s.mend()
				s.awaitTruth()
			}
			for _, sidecar := range s.sidecars {
				sidecar.stop()
			}
			n.expectEmptyRegistry()
		})
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// storm is a node with one to three sidecars, and the faults that can hit it.
type storm struct {
	*node
	random     *rand.Rand
	sidecars   []*sidecar
	limit      int64
	driverDown bool
}

func (s *storm) strike() {
	type fault struct {
		name  string
		cause func()
	}
	chosen := pick(s.random, []fault{
		{"delete the socket", func() { _ = os.Remove(s.socket) }},
		{"put a dead socket there", s.plantDeadSocket},
		{"restart the kubelet", func() { testutil.Check(s, s.kubelet.Restart()) }},
		{"kill the driver", func() { s.server.Kill(); s.driverDown = true }},
		{"restart the driver", func() { s.restartWithLimit(s.limit) }},
		{"restart it with a new limit", func() { s.restartWithLimit(s.limit + 1) }},
		{"break NodeGetInfo", func() { s.plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = errors.New("down") }) }},
		{"make a label collide", func() { s.kubelet.SetLabel("zone", "a") }},
		{"mend", s.mend},
		{"start a sidecar", s.addSidecar},
		{"start a sidecar", s.addSidecar},
		{"stop a sidecar", func() { s.endSidecar(func(s *sidecar) { s.stop() }) }},
		{"kill a sidecar", func() { s.endSidecar((*sidecar).kill) }},
	})
	s.Log(chosen.name)
	chosen.cause()
}

// plantDeadSocket may lose the race for the name to a sidecar.
func (s *storm) plantDeadSocket() {
	_ = os.Remove(s.socket)
	if listener, err := socket.Listen(s.socket); err == nil {
		_ = listener.Close()
	}
}

func (s *storm) restartWithLimit(limit int64) {
	s.limit, s.driverDown = limit, false
	s.restartDriver(func(b *sampleplugin.Behavior) { b.MaxVolumes = limit })
}

func (s *storm) addSidecar() {
	if len(s.sidecars) < 3 {
		s.sidecars = append(s.sidecars, s.start())
	}
}

func (s *storm) endSidecar(end func(*sidecar)) {
	i := s.random.IntN(len(s.sidecars))
	end(s.sidecars[i])
	if s.sidecars = slices.Delete(s.sidecars, i, i+1); len(s.sidecars) == 0 {
		s.addSidecar()
	}
}

func (s *storm) mend() {
	s.kubelet.DeleteLabel("zone")
	s.plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = nil })
	if s.driverDown {
		s.restartWithLimit(s.limit)
	}
}

// awaitTruth waits until all is well and has stayed so for longer than any event can be on its way.
func (s *storm) awaitTruth() {
	s.Log("the faults stop")
	since, counts := time.Now(), s.counts()
	testutil.Eventually(s, "one live socket is registered, and every sidecar says so", func() bool {
		if !s.allIsWell() || s.counts() != counts {
			since, counts = time.Now(), s.counts()
		}
		time.Sleep(kubeletSecond)
		return time.Since(since) > vacancyGrace+10*kubeletSecond
	})
}

func (s *storm) allIsWell() bool {
	states := map[State]int{}
	for _, sidecar := range s.sidecars {
		status := sidecar.Status()
		if !status.Ready || len(status.Problems) > 0 || status.Driver.MaxVolumes != s.limit {
			return false
		}
		states[status.State]++
	}
	plugins := s.kubelet.Plugins()
	return states[Registered] == 1 && states[Standby] == len(s.sidecars)-1 &&
		len(plugins) == 1 && plugins[0].MaxVolumes == s.limit && socket.Native().Inspect(s.socket).Kind == socket.Live
}
