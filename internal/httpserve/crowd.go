package httpserve

import (
	"net"
	"net/http"
	"sync"
)

// maxConnections keeps the server within a few megabytes.
const maxConnections = 256

// crowd bounds the open connections. At the bound it makes room instead of refusing,
// because the newcomer may be the kubelet's probe, and a failed probe restarts the driver.
type crowd struct {
	limit int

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
	if evicted := c.update(conn, state); evicted != nil {
		_ = evicted.Close()
	}
}

func (c *crowd) update(conn net.Conn, state http.ConnState) (evicted net.Conn) {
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
	return evicted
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
