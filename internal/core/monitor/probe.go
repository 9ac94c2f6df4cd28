package monitor

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/registrar/registrar/pkg/api"
)

// sharedProbe is a probe in progress.
type sharedProbe struct {
	began time.Time
	done  chan struct{}
	err   error
}

// probeResult is what one process of the plugin answered.
type probeResult struct {
	// instance is 0 if there is no result.
	instance uint64
	problem  *api.Problem
	at       time.Time
	took     time.Duration
	// failures counts this and the failures of the same process directly before it.
	failures int
	// jitter is in [0, 1).
	jitter float64
}

// applyTo adds the result to a state, if both are about the same process.
func (r probeResult) applyTo(state api.DriverState) api.DriverState {
	if state.Reachable && state.Instance == r.instance {
		state.Ready, state.Problem = r.problem == nil, r.problem
	}
	return state
}

// Probe asks the plugin whether it is ready, and returns nil if so. It fails whenever a new connection
// to the plugin would, even if the one that we hold still works. Concurrent callers share one call,
// which goes on when a caller's ctx ends. State shows the result only for the process that gave it.
func (m *Monitor) Probe(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	shared := m.startProbe()
	select {
	case <-shared.done:
		return shared.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Refresh brings State up to date. Unlike Probe it accepts a result of the last few seconds,
// and does not wait long for a slow plugin, so it suits a readiness probe or a scrape.
func (m *Monitor) Refresh(ctx context.Context) {
	last, ok := m.currentResult()
	if !ok || last.isFresh() {
		return // without a result, Run is already working on one
	}
	shared := m.startProbe()
	select {
	case <-shared.done:
	case <-ctx.Done():
	case <-time.After(time.Until(shared.began.Add(last.readerWait()))):
	}
}

// currentResult returns the latest result, and whether the state shows it.
func (m *Monitor) currentResult() (probeResult, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	state := m.state.Get()
	return m.lastProbe, state.Reachable && state.Instance == m.lastProbe.instance
}

// untilProbe says how long Run may leave probing to others.
func (m *Monitor) untilProbe() time.Duration {
	last, ok := m.currentResult()
	if lost := m.connector.lostMount(); !ok || lost != nil && !sameProblem(lost, last.problem) {
		return 0
	}
	if m.config.OnDemand {
		return onDemand(last) - time.Since(last.at)
	}
	return periodic(last) - time.Since(last.at)
}

// startProbe returns the probe in progress, or a new one.
func (m *Monitor) startProbe() *sharedProbe {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.probing == nil {
		m.probing = &sharedProbe{began: time.Now(), done: make(chan struct{})}
		go func() { m.finishProbe(m.probe()) }()
	}
	return m.probing
}

func (m *Monitor) waitForProbe() {
	m.mu.Lock()
	shared := m.probing
	m.mu.Unlock()
	if shared != nil {
		<-shared.done
	}
}

func (m *Monitor) probe() (probeResult, error) {
	ctx, cancel := context.WithTimeout(context.Background(), m.config.ProbeTimeout)
	defer cancel()
	for retried := false; ; retried = true {
		session, err := m.connect()
		if err != nil {
			return probeResult{}, err
		}
		result := probeResult{instance: session.instance}
		if err = m.kind.Probe(ctx, m.recorded(session)); err == nil {
			return result, nil
		}
		// A connection that ended during the call says nothing about the process that listens now.
		if retried || session.connected() || ctx.Err() != nil {
			result.problem = new(m.explain(err, session, m.kind.Traits().ProbeCall, m.config.ProbeTimeout))
			return result, err
		}
	}
}

func (m *Monitor) finishProbe(result probeResult, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	result.at, result.took = time.Now(), time.Since(m.probing.began)
	// A plugin that answers passes the probe even so, because a failure would get it restarted for our fault.
	result.problem = cmp.Or(m.connector.lostMount(), result.problem)
	if result.problem != nil {
		result.failures, result.jitter = 1, rand.Float64()
		if result.instance == m.lastProbe.instance {
			result.failures += m.lastProbe.failures
		}
	}
	m.lastProbe = result
	m.state.Update(func(old api.DriverState) (api.DriverState, bool) {
		state := result.applyTo(old)
		if old.Ready && !state.Ready {
			m.connector.changed().Raise() // Run probes more often from now on
		}
		return state, state.Ready != old.Ready || !sameProblem(state.Problem, old.Problem)
	})
	m.probing.err = err
	close(m.probing.done)
	m.probing = nil
}
