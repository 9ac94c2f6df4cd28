package monitor

import (
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/core/histogram"
)

// Calls counts the calls on the plugin that have one method and one outcome.
type Calls struct {
	// Method is the full gRPC name, such as /csi.v1.Identity/Probe.
	Method string
	Code   codes.Code
	// Anonymous calls were made before the plugin first identified itself.
	Anonymous bool
	Duration  histogram.Seconds
}

// Calls returns the figures behind csi_sidecar_operations_seconds.
func (m *Monitor) Calls() []Calls {
	m.calls.mu.Lock()
	defer m.calls.mu.Unlock()
	return slices.Clone(m.calls.series)
}

type callLog struct {
	mu     sync.Mutex
	series []Calls
}

func (l *callLog) observe(method string, code codes.Code, anonymous bool, took time.Duration) {
	if code > codes.Unauthenticated {
		code = codes.Unknown // a plugin that makes codes up must not add series
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.series, func(c Calls) bool { return c.Method == method && c.Code == code && c.Anonymous == anonymous })
	if i < 0 {
		i, l.series = len(l.series), append(l.series, Calls{Method: method, Code: code, Anonymous: anonymous})
	}
	l.series[i].Duration.Observe(took)
}

// recordedConn counts the calls that pass through it.
type recordedConn struct {
	grpc.ClientConnInterface
	monitor *Monitor
}

func (m *Monitor) recorded(session *session) recordedConn { return recordedConn{session, m} }

func (c recordedConn) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	began := time.Now()
	err := c.ClientConnInterface.Invoke(ctx, method, request, reply, options...)
	c.monitor.calls.observe(method, status.Code(err), c.monitor.state.Get().Instance == 0, time.Since(began))
	return err
}
