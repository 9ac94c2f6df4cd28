package registration_test

import (
	"context"
	"sync"
	"time"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// docs/architecture.md promises these limits on how long a sidecar may be ready while no volume can be mounted.
const (
	wronglyReadyLimit = 3 * time.Second
	// frozenOwnerLimit applies to a standby whose owner is frozen, because it must not mistake a pause for that.
	frozenOwnerLimit = 12 * time.Second
)

// watchdog fails the test when a sidecar stays ready for too long while the kubelet cannot call its driver.
// It counts its own looks and not the time, so that a pause of the whole test process is not held against a sidecar.
type watchdog struct {
	node *node

	mu       sync.Mutex
	limit    time.Duration
	wrongFor map[*sidecar]time.Duration
	// honestFor is how long no sidecar has been wrongly ready.
	honestFor time.Duration
}

const lookPeriod = testnode.KubeletSecond

func startWatchdog(n *node) *watchdog {
	w := &watchdog{node: n, limit: wronglyReadyLimit, wrongFor: map[*sidecar]time.Duration{}}
	testutil.Go(n, func(ctx context.Context) {
		for ctx.Err() == nil {
			time.Sleep(lookPeriod)
			w.look()
		}
	})
	return w
}

func (w *watchdog) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *watchdog) watch(s *sidecar) *sidecar {
	w.locked(func() { w.wrongFor[s] = 0 })
	return s
}

func (w *watchdog) setLimit(limit time.Duration) { w.locked(func() { w.limit = limit }) }

func (w *watchdog) look() {
	plugin, registered := w.node.Kubelet.Plugin(w.node.name)
	works := registered && socket.Native().Inspect(plugin.Endpoint).Kind == socket.Live
	w.mu.Lock()
	defer w.mu.Unlock()
	w.honestFor += lookPeriod
	for s := range w.wrongFor {
		status := s.Status()
		// A frozen sidecar answers no probe.
		if !status.Ready || s.frozen.Load() || works && plugin.Endpoint == status.Endpoint {
			w.wrongFor[s] = 0
			continue
		}
		w.honestFor = 0
		if w.wrongFor[s] += lookPeriod; w.wrongFor[s] > w.limit {
			w.node.Errorf("a sidecar has been ready for over %s while the kubelet has %+v: %+v", w.limit, plugin, status)
			delete(w.wrongFor, s)
		}
	}
}

// holdFaults returns once the sidecars have caught up with the faults that are going on, or have failed the test.
func (w *watchdog) holdFaults() {
	w.locked(func() { w.honestFor = 0 })
	testutil.Eventually(w.node, "no sidecar is wrongly ready", func() (honest bool) {
		w.locked(func() { honest = w.honestFor >= quietPeriod })
		return honest
	})
}
