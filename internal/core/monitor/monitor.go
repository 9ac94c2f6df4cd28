// Package monitor watches a kubelet plugin through its socket: who it is, whether it is ready, and when it
// has restarted. Package health offers the part of it that a driver needs.
package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// A plugin that has just made its socket listens a moment later, so retries start quickly.
	firstRetry = 10 * time.Millisecond
	maxRetry   = time.Second
)

// Config is health.Config, which documents the first four fields, with the sidecar's ways of probing.
type Config struct {
	Type         api.Type
	Address      string
	Timeout      time.Duration
	ProbeTimeout time.Duration
	// OnDemand is for plugins that call their storage backend in every probe. Run then leaves a ready plugin
	// alone, and probes a failing one with backoff. Call Refresh before you read State.
	OnDemand bool
	// SkipProbe is for a CSI driver whose Probe is slow or fails although it works. A probe then calls GetPluginInfo.
	SkipProbe bool
	// System is for tests. The default is the system that this program runs on.
	System *socket.System
}

// Monitor watches one plugin. Its methods are safe for concurrent use.
type Monitor struct {
	config    Config
	kind      plugin.Kind
	connector connector
	state     notify.Value[api.DriverState]
	calls     callLog

	// running is set once Run has been called.
	running atomic.Bool

	// mu protects the probes, and is held while state changes, so that the two agree.
	mu        sync.Mutex
	probing   *sharedProbe
	lastProbe probeResult

	// These belong to the goroutine of Run.
	identified *session
	// timeout is the next deadline for the plugin to identify itself.
	timeout time.Duration
}

// New checks config and touches nothing. An error means that config can never work.
func New(config Config) (*Monitor, error) {
	kind, err := plugin.KindOf(config.Type)
	if err != nil {
		return nil, fmt.Errorf("invalid Type: %w", err)
	}
	if config.SkipProbe {
		kind = plugin.WithoutProbe(kind)
	}
	address, isPath, err := paths.For(runtime.GOOS).Address(config.Address)
	if err != nil {
		return nil, fmt.Errorf("invalid Address: %w", err)
	}
	if config.Timeout < 0 || config.ProbeTimeout < 0 {
		return nil, errors.New("invalid timeout: it must not be negative")
	}
	config.Address = address
	config.Timeout = cmp.Or(config.Timeout, plugintype.DefaultTimeout)
	config.ProbeTimeout = cmp.Or(config.ProbeTimeout, plugintype.DefaultProbeTimeout)
	m := &Monitor{config: config, kind: kind, timeout: config.Timeout, connector: newSocketConnector(address, isPath, *cmp.Or(config.System, new(socket.Native())))}
	m.state.Store(api.DriverState{Address: address})
	return m, nil
}

// State returns a snapshot, and a channel that is closed when there is a newer one.
func (m *Monitor) State() (api.DriverState, <-chan struct{}) { return m.state.Load() }

// Run watches the plugin until ctx ends, and returns once its goroutines have ended. Call it once.
func (m *Monitor) Run(ctx context.Context) {
	m.running.Store(true)
	defer m.waitForProbe() // it ends with the connection
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { m.connector.watch(ctx) })

	retry := firstRetry
	for {
		wait, ok := m.check(ctx)
		if !ok {
			wait, retry = retry, min(2*retry, maxRetry)
		}
		select {
		case <-ctx.Done():
			return
		case <-m.connector.changed():
			retry = firstRetry
		case <-time.After(wait):
		}
	}
}

// check identifies and probes the plugin as far as that is due, and says when to check again.
func (m *Monitor) check(ctx context.Context) (wait time.Duration, ok bool) {
	session, err := m.connector.connect()
	if err != nil {
		m.setUnreachable(err)
		return 0, false
	}
	if (session != m.identified || !m.state.Get().Reachable) && !m.identify(ctx, session) {
		return 0, false
	}
	if m.untilProbe() <= 0 {
		_ = m.Probe(ctx) // the result is in the state
	}
	wait = m.untilProbe()
	return wait, wait > 0
}

func (m *Monitor) identify(ctx context.Context, session *session) bool {
	callCtx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	began := time.Now()
	identity, err := m.kind.Identify(callCtx, m.recorded(session))
	if err != nil {
		if status.Code(err) != codes.Canceled { // we are stopping, or the socket has a new listener
			m.setUnreachable(m.explain(err, session, m.kind.Traits().IdentifyCall, m.timeout))
		}
		if status.Code(err) == codes.DeadlineExceeded && m.timeout < plugin.KubeletCallTimeout {
			m.timeout *= 2
		}
		return false
	}
	m.identified, m.timeout = session, max(m.config.Timeout, 2*time.Since(began))

	// When a ready plugin is replaced, show its successor together with a probe, so that readiness has no gap.
	if state := m.state.Get(); state.Ready && state.Instance != session.instance {
		probeCtx, cancel := context.WithTimeout(ctx, shortWait)
		defer cancel()
		_ = m.Probe(probeCtx)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.Store(m.lastProbe.applyTo(api.DriverState{
		Name: identity.Name, VendorVersion: identity.VendorVersion, Versions: identity.Versions,
		Address: m.config.Address, Instance: session.instance, Reachable: true,
	}))
	return true
}

// NodeInfo calls a CSI driver's NodeGetInfo. The answer is from the process that State names when NodeInfo
// returns: if a new process has taken the socket, NodeInfo waits until Run has identified it, and asks that one.
func (m *Monitor) NodeInfo(ctx context.Context) (api.NodeInfo, error) {
	var (
		info       api.NodeInfo
		infoErr    error
		answeredBy uint64
	)
	for {
		session, err := m.connect()
		if err != nil {
			return api.NodeInfo{}, err
		}
		state, outdated := m.state.Load()
		switch {
		case session.instance < state.Instance: // replaced just now
		case session.instance > state.Instance && m.running.Load():
			select {
			case <-outdated:
			case <-time.After(maxRetry): // Run may have ended
			case <-ctx.Done():
				return api.NodeInfo{}, ctx.Err()
			}
		case session.instance == answeredBy:
			return info, infoErr
		default:
			info, infoErr = plugin.AskNodeInfo(ctx, m.recorded(session))
			answeredBy = session.instance
			// A failed connection gave no answer to credit, and where each connection is a new instance a retry might never end.
			if infoErr != nil && (ctx.Err() != nil || !session.connected() && status.Code(infoErr) != codes.Canceled) {
				return api.NodeInfo{}, infoErr
			}
		}
	}
}

// connect is for callers other than Run. It wakes Run if they are the first to find a new process.
func (m *Monitor) connect() (*session, error) {
	session, err := m.connector.connect()
	if err != nil {
		m.setUnreachable(err)
	} else if state := m.state.Get(); state.Reachable && session.instance != state.Instance {
		m.connector.changed().Raise()
	}
	return session, err
}

// explain turns the error of a call into a problem.
func (m *Monitor) explain(err error, session *session, call string, timeout time.Duration) api.Problem {
	switch {
	case status.Code(err) == codes.DeadlineExceeded:
		return problem.New(api.DriverSlow, "%s timed out after %s on the driver at %s", call, timeout, m.config.Address)
	case !session.connected():
		return problem.New(api.DriverSocketRefused, "there is no gRPC connection to the driver at %s: %v", m.config.Address, err)
	case errors.Is(err, plugin.ErrNotReady):
		return problem.New(api.DriverNotReady, "the driver at %s says that it is not ready", m.config.Address)
	}
	return problem.New(api.DriverNotReady, "%s failed on the driver at %s: %v", call, m.config.Address, err)
}

// setUnreachable records why the plugin cannot be called. Errors that are no Problem come from our own stopping.
func (m *Monitor) setUnreachable(err error) {
	found, ok := errors.AsType[api.Problem](err)
	if !ok {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastProbe = probeResult{}
	m.state.Update(func(state api.DriverState) (api.DriverState, bool) {
		if state.Reachable {
			m.connector.changed().Raise() // Run may be asleep
		}
		differs := state.Reachable || !sameProblem(state.Problem, &found)
		state.Reachable, state.Ready, state.Problem = false, false, &found
		return state, differs
	})
}

func sameProblem(a, b *api.Problem) bool {
	return a == b || a != nil && b != nil && *a == *b
}
