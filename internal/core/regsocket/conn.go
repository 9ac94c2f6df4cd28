package regsocket

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
)

// healthCheckLimit is longer than a health check stays connected, and
// shorter than the 5 s that the kubelet tries to deliver its result.
const healthCheckLimit = 4 * time.Second

// conn turns the calls on one connection into events, in order. After a pause of
// this process, gRPC may report the end of a connection before the calls on it.
type conn struct {
	service *Service
	id      ConnID

	mu sync.Mutex
	// started is zero unless a handshake is in progress.
	started     time.Time
	fromKubelet bool
	closed      bool
}

func (c *conn) start(fromKubelet bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.started.IsZero() {
		return // a client that polls must not delay repairs for ever
	}
	c.started, c.fromKubelet = time.Now(), fromKubelet
	c.service.send(Event{Kind: EventGetInfo, Conn: c.id, Started: c.started})
	if c.closed {
		c.endWithoutResult()
	}
}

// finish also takes a result with no GetInfo before it: the kubelet connects again if it loses its connection in between.
func (c *conn) finish(result EventKind, kubeletError string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return // the kubelet has given up, and from 1.36 on it then takes its acceptance back
	}
	c.service.send(Event{Kind: result, Conn: c.id, Started: c.started, Error: kubeletError})
	c.started = time.Time{}
}

func (c *conn) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if !c.started.IsZero() {
		c.endWithoutResult()
	}
}

func (c *conn) endWithoutResult() {
	kind := EventConnClosed
	if c.fromKubelet || time.Since(c.started) >= healthCheckLimit {
		kind = EventResultLost
	}
	c.service.send(Event{Kind: kind, Conn: c.id, Started: c.started})
	c.started = time.Time{}
}

// isKubelet goes by the authority. The kubelet dials the socket's bare path, which gRPC then
// sends escaped. Upstream's health check and other tools dial a unix: URL, and send localhost.
func isKubelet(header metadata.MD) bool {
	return slices.ContainsFunc(header.Get(":authority"), func(authority string) bool {
		return strings.Contains(authority, "%2F") || strings.Contains(authority, "%5C")
	})
}

// connTracker is the server's stats.Handler, which is gRPC's way to learn which connection a call came on.
// It sees a call even if the caller has left and the handler never runs.
type connTracker struct{ service *Service }

type connKey struct{}

func connOf(ctx context.Context) *conn { return ctx.Value(connKey{}).(*conn) }

func (t connTracker) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connKey{}, &conn{service: t.service, id: t.service.NextConn()})
}

func (connTracker) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, ended := event.(*stats.ConnEnd); ended {
		connOf(ctx).close()
	}
}

type methodKey struct{}

func (connTracker) TagRPC(ctx context.Context, info *stats.RPCTagInfo) context.Context {
	return context.WithValue(ctx, methodKey{}, info.FullMethodName)
}

func (connTracker) HandleRPC(ctx context.Context, event stats.RPCStats) {
	method := ctx.Value(methodKey{})
	switch event := event.(type) {
	case *stats.InHeader:
		if method == registerapi.Registration_GetInfo_FullMethodName && !socket.IsMarked(ctx) {
			connOf(ctx).start(isKubelet(event.Header))
		}
	case *stats.End:
		// Only a rejection can be over the size limit, when it quotes a driver's huge error.
		if method == registerapi.Registration_NotifyRegistrationStatus_FullMethodName && status.Code(event.Error) == codes.ResourceExhausted {
			connOf(ctx).finish(EventRejected, "(the kubelet's message is too long to be read here: see its log)")
		}
	}
}
