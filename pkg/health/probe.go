package health

import (
	"context"
	"time"

	"github.com/registrar/registrar/pkg/api"
)

type sharedProbe struct {
	done chan struct{}
	err  error
}

// Probe asks the plugin whether it is ready, and returns nil if so. It fails whenever a new connection
// to the plugin would, even if the one that we hold still works. Concurrent callers share one call.
func (m *Monitor) Probe(ctx context.Context) error {
	m.probeMu.Lock()
	if shared := m.probing; shared != nil {
		m.probeMu.Unlock()
		select {
		case <-shared.done:
			return shared.err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	shared := &sharedProbe{done: make(chan struct{})}
	m.probing = shared
	m.probeMu.Unlock()

	shared.err = m.probe()

	m.probeMu.Lock()
	m.probing, m.probedAt = nil, time.Now()
	m.probeMu.Unlock()
	close(shared.done)
	return shared.err
}

func (m *Monitor) probe() error {
	// Not the first caller's context: its leaving must not fail the others.
	ctx, cancel := context.WithTimeout(context.Background(), m.config.ProbeTimeout)
	defer cancel()
	for retried := false; ; retried = true {
		session, err := m.link.connect()
		if err != nil {
			m.setAway(err)
			return err
		}
		err = m.kind.Probe(ctx, m.recorded(session))
		if err == nil {
			m.setProbed(nil)
			return nil
		}
		// A connection that ended under the call says nothing about whoever listens now.
		if retried || session.connected() || ctx.Err() != nil {
			m.setProbed(new(m.explain(err, session, "answer a probe", m.config.ProbeTimeout)))
			return err
		}
	}
}

func (m *Monitor) setProbed(found *api.Problem) {
	m.state.Update(func(state api.DriverState) (api.DriverState, bool) {
		differs := state.Ready != (found == nil) || !sameProblem(state.Problem, found)
		if differs && state.Ready {
			m.link.changed().Raise() // Run probes more often from now on
		}
		state.Ready, state.Problem = found == nil, found
		return state, differs && state.Reachable
	})
}

// untilProbe says how long Run may leave probing to others.
func (m *Monitor) untilProbe() time.Duration {
	period := probeWhenUnready
	if m.state.Get().Ready {
		period = probeWhenReady
	}
	m.probeMu.Lock()
	defer m.probeMu.Unlock()
	return time.Until(m.probedAt.Add(period))
}
