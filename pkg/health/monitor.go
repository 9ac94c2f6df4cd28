// Package health watches a kubelet plugin through its socket: who it is, whether
// it is ready, and when it has restarted. A [Monitor] is a registration.Driver.
package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/internal/paths"
	"github.com/registrar/registrar/internal/plugin"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// A plugin that has just made its socket listens a moment later, so retries start quickly.
	firstRetry = 10 * time.Millisecond
	maxRetry   = time.Second
	// maxTimeout is as long as the kubelet waits for any call on a driver.
	maxTimeout = 2 * time.Minute
	// These apply only while nobody else calls Probe.
	probeWhenReady   = 20 * time.Second
	probeWhenUnready = 2 * time.Second
)

// Config says which plugin to watch.
type Config struct {
	// Type is one of the registration package's types. It defaults to CSIPlugin.
	Type api.Type
	// Address is the plugin's socket in this container, or any gRPC target. Required.
	Address string
	// Timeout is the first deadline for the plugin to identify itself, by default 1 s. It doubles while the plugin is slower.
	Timeout time.Duration
	// ProbeTimeout limits a probe, by default to 3 s.
	ProbeTimeout time.Duration
}

// Monitor watches one plugin. Its methods are safe for concurrent use.
type Monitor struct {
	config Config
	kind   plugin.Kind
	link   link
	state  notify.Value[api.DriverState]
	calls  callLog

	probeMu  sync.Mutex
	probing  *sharedProbe
	probedAt time.Time

	// These belong to the goroutine of Run.
	identified *session
	timeout    time.Duration
}

// New checks config and touches nothing. An error means that config can never work.
func New(config Config) (*Monitor, error) {
	kind, err := plugin.KindOf(config.Type)
	if err != nil {
		return nil, fmt.Errorf("invalid Type: %w", err)
	}
	address, isPath, err := paths.For(runtime.GOOS).Address(config.Address)
	if err != nil {
		return nil, fmt.Errorf("invalid Address: %w", err)
	}
	if config.Timeout < 0 || config.ProbeTimeout < 0 {
		return nil, errors.New("invalid timeout: it must not be negative")
	}
	config.Address = address
	config.ProbeTimeout = cmp.Or(config.ProbeTimeout, 3*time.Second)
	m := &Monitor{config: config, kind: kind, timeout: cmp.Or(config.Timeout, time.Second), link: newSocketLink(address, isPath, socket.Native())}
	m.state.Store(api.DriverState{Address: address})
	return m, nil
}

// State returns a snapshot, and a channel that is closed when there is a newer one.
func (m *Monitor) State() (api.DriverState, <-chan struct{}) { return m.state.Load() }

// Run watches the plugin until ctx ends, and returns once its goroutines have ended. Call it once.
func (m *Monitor) Run(ctx context.Context) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { m.link.watch(ctx) })

	retry := firstRetry
	for {
		wait, ok := m.check(ctx)
		if !ok {
			wait, retry = retry, min(2*retry, maxRetry)
		}
		select {
		case <-ctx.Done():
			return
		case <-m.link.changed():
			retry = firstRetry
		case <-time.After(wait):
		}
	}
}

// check identifies and probes the plugin as far as that is due, and says when to check again.
func (m *Monitor) check(ctx context.Context) (wait time.Duration, ok bool) {
	session, err := m.link.connect()
	if err != nil {
		m.setAway(err)
		return 0, false
	}
	isNew := session != m.identified || !m.state.Get().Reachable
	if isNew && !m.identify(ctx, session) {
		return 0, false
	}
	if isNew || m.untilProbe() <= 0 {
		_ = m.Probe(ctx) // the outcome is in the state
	}
	return m.untilProbe(), true
}

func (m *Monitor) identify(ctx context.Context, session *session) bool {
	callCtx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	identity, err := m.kind.Identify(callCtx, m.recorded(session))
	if err != nil {
		if status.Code(err) != codes.Canceled { // we are stopping, or the socket has a new listener
			m.setAway(m.explain(err, session, "say who it is", m.timeout))
		}
		if status.Code(err) == codes.DeadlineExceeded && m.timeout < maxTimeout {
			m.timeout *= 2
		}
		return false
	}
	m.identified = session
	m.state.Update(func(state api.DriverState) (api.DriverState, bool) {
		// A plugin that takes over from a ready one counts as ready until the probe that follows.
		if !state.Reachable {
			state.Problem = nil
		}
		state.Name, state.VendorVersion, state.Versions = identity.Name, identity.VendorVersion, identity.Versions
		state.Instance, state.Reachable = session.instance, true
		return state, true
	})
	return true
}

// NodeInfo calls a CSI driver's NodeGetInfo.
func (m *Monitor) NodeInfo(ctx context.Context) (api.NodeInfo, error) {
	session, err := m.link.connect()
	if err != nil {
		return api.NodeInfo{}, err
	}
	return plugin.AskNodeInfo(ctx, m.recorded(session))
}

// explain turns the error of a call into a problem.
func (m *Monitor) explain(err error, session *session, task string, timeout time.Duration) api.Problem {
	switch {
	case status.Code(err) == codes.DeadlineExceeded:
		return problem.New(api.DriverSlow, "the driver at %s did not %s within %s", m.config.Address, task, timeout)
	case !session.connected():
		return problem.New(api.DriverSocketRefused, "there is no gRPC connection to the driver at %s: %v", m.config.Address, err)
	case errors.Is(err, plugin.ErrNotReady):
		return problem.New(api.DriverNotReady, "the driver at %s says that it is not ready", m.config.Address)
	}
	return problem.New(api.DriverNotReady, "the driver at %s failed to %s: %v", m.config.Address, task, err)
}

// setAway records that the plugin cannot be talked to. Errors that are no Problem come from our own stopping.
func (m *Monitor) setAway(err error) {
	if found, ok := errors.AsType[api.Problem](err); ok {
		m.state.Update(func(state api.DriverState) (api.DriverState, bool) {
			differs := state.Reachable || !sameProblem(state.Problem, &found)
			state.Reachable, state.Ready, state.Problem = false, false, &found
			return state, differs
		})
	}
}

func sameProblem(a, b *api.Problem) bool {
	return a == b || a != nil && b != nil && *a == *b
}
