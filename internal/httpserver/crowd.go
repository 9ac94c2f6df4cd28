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

// crowd bounds the open connections. At the bound it makes room instead of refusing,
// because the newcomer may be the kubelet's probe, and a failed probe restarts the driver.
type crowd struct {
	limit int
	// serving also counts the evicted, until their goroutines end.
	serving sync.WaitGroup

	mu      sync.Mutex
	clock   uint64
	members map[net.Conn]member
}

type member struct {
	// busy: its request has been read, and is being answered.
	busy  bool
	since uint64
}

func newCrowd(limit int) *crowd { return &crowd{limit: limit, members: map[net.Conn]member{}} }

func (c *crowd) track(conn net.Conn, state http.ConnState) {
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
func (c *crowd) watchBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			c.update(r.Context().Value(connKey{}).(net.Conn), http.StateIdle)
		}
		next.ServeHTTP(w, r)
	})
}

func (c *crowd) update(conn net.Conn, state http.ConnState) (evicted net.Conn, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, known := c.members[conn]
	switch {
	case state == http.StateClosed, state == http.StateHijacked:
		delete(c.members, conn)
	case state == http.StateNew, known:
		if !known && len(c.members) >= c.limit {
			evicted = c.leastDeserving()
			delete(c.members, evicted)
		}
		c.clock++
		c.members[conn] = member{busy: state == http.StateActive, since: c.clock}
	}
	return evicted, len(c.members)
}

// leastDeserving is the oldest of the larger group, the busy or the waiting. So a flood
// of one kind evicts its own, and never the few of the other kind, such as a probe.
func (c *crowd) leastDeserving() net.Conn {
	busy := 0
	for _, m := range c.members {
		if m.busy {
			busy++
		}
	}
	var oldest net.Conn
	for conn, m := range c.members {
		if m.busy == (2*busy > len(c.members)) && (oldest == nil || m.since < c.members[oldest].since) {
			oldest = conn
		}
	}
	return oldest
}
