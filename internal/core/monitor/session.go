package monitor

import (
	"context"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
)

// session is a gRPC client for one process of the plugin.
type session struct {
	grpc.ClientConnInterface
	instance  uint64
	connected func() bool
}

var errReplaced = status.Error(codes.Canceled, "another process has taken the plugin's address")

// pinnedConn returns answers from one process only. gRPC dials late, and dials again without
// being asked, so any of its connections may reach a process that has taken the address since.
type pinnedConn struct {
	*grpc.ClientConn
	// isSameProcess is called for each new connection, before any call uses it.
	isSameProcess func() bool
	replaced      atomic.Bool
}

func (c *pinnedConn) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	err := c.ClientConn.Invoke(ctx, method, request, reply, options...)
	if c.replaced.Load() {
		return errReplaced
	}
	return err
}

// TagConn and the methods below make it a stats.Handler, which is how gRPC reports its connections.
func (c *pinnedConn) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	if !c.isSameProcess() {
		c.replaced.Store(true)
	}
	return ctx
}

func (*pinnedConn) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (*pinnedConn) HandleConn(context.Context, stats.ConnStats)                     {}
func (*pinnedConn) HandleRPC(context.Context, stats.RPCStats)                       {}
