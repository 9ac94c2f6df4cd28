package httpserver

import (
	"context"
	"net"
	"net/http"
	"runtime"
	"sync"
)

// maxConnections keeps the server within a few megabytes.
const maxConnections = 256

// connLimiter bounds the open connections. At the bound it makes room instead of refusing,
// because the new connection may be the kubelet's probe, and a failed probe restarts the driver.
type connLimiter struct {
	limit int
	// serving also counts the evicted, until their goroutines end.
	serving sync.WaitGroup

	mu    sync.Mutex
	clock uint64
	conns map[net.Conn]connInfo
}

type connInfo struct {
	// busy: its request has been read, and is being answered.
	busy  bool
	since uint64
}

func newConnLimiter(limit int) *connLimiter {
	return &connLimiter{limit: limit, conns: map[net.Conn]connInfo{}}
}

func (c *connLimiter) track(conn net.Conn, state http.ConnState) {
	evicted, size := c.update(conn, state)
	if evicted != nil {
		_ = evicted.Close()
	}
	switch state {
	case http.StateNew:
		c.serving.Add(1)
		if size > c.limit/2 {
			// With one processor, a full queue would all be accepted before any request is read,
			// and a probe at its head would be evicted as silent.
			runtime.Gosched()
		}
	case http.StateClosed, http.StateHijacked:
		c.serving.Done()
	default:
	}
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// watchBodies counts a request with a body as waiting, since its client can stall it. No probe has one.
func (c *connLimiter) watchBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			c.update(r.Context().Value(connKey{}).(net.Conn), http.StateIdle)
		}
		next.ServeHTTP(w, r)
	})
}

func (c *connLimiter) update(conn net.Conn, state http.ConnState) (evicted net.Conn, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, known := c.conns[conn]
	switch {
	case state == http.StateClosed, state == http.StateHijacked:
		delete(c.conns, conn)
	case state == http.StateNew, known:
		if !known && len(c.conns) >= c.limit {
			evicted = c.evictionCandidate()
			delete(c.conns, evicted)
		}
		c.clock++
		c.conns[conn] = connInfo{busy: state == http.StateActive, since: c.clock}
	}
	return evicted, len(c.conns)
}

// evictionCandidate is the oldest of the larger group, the busy or the waiting. So a flood
// of one kind evicts its own, and never the few of the other kind, such as a probe.
func (c *connLimiter) evictionCandidate() net.Conn {
	busy := 0
	for _, m := range c.conns {
		if m.busy {
			busy++
		}
	}
	var oldest net.Conn
	for conn, m := range c.conns {
		if m.busy == (2*busy > len(c.conns)) && (oldest == nil || m.since < c.conns[oldest].since) {
			oldest = conn
		}
	}
	return oldest
}
