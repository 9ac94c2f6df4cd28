package sampleplugin

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
)

const (
	reclaimInterval = 100 * time.Millisecond
	// drainTime is short because a device plugin's stream ends only when the server stops.
	drainTime = 250 * time.Millisecond
)

// Option changes how a server treats its socket file. With none it does what ordinary drivers do:
// it removes the path at its start and again at its end, whoever listens there.
type Option int

// Reclaim takes the path over without a gap, takes it back whenever it is missing or dead,
// and leaves a successor's socket alone at the end.
const Reclaim Option = iota

// Server serves one plugin on one Unix socket.
type Server struct {
	grpc   *grpc.Server
	naive  bool
	socket *boundSocket // belongs to the reclaimer while that runs

	stopReclaiming context.CancelFunc
	reclaiming     sync.WaitGroup
	serving        sync.WaitGroup
	ended          sync.Once
}

// Serve accepts connections at path by the time it returns, until Stop or Kill.
func Serve(path string, plugin Plugin, options ...Option) (*Server, error) {
	s := &Server{naive: !slices.Contains(options, Reclaim)}
	bind := takeOver
	if s.naive {
		bind = replace
	}
	bound, err := bind(path)
	if err != nil {
		return nil, fmt.Errorf("listen on %s: %w", path, err)
	}
	s.grpc = newGRPCServer(plugin)
	s.serveOn(bound)

	var ctx context.Context
	ctx, s.stopReclaiming = context.WithCancel(context.Background())
	if slices.Contains(options, Reclaim) {
		s.reclaiming.Go(func() { s.reclaim(ctx) })
	}
	return s, nil
}

// Stop ends the server as SIGTERM would. Only the first Stop or Kill has any effect.
func (s *Server) Stop() {
	s.end(func() {
		if s.naive || s.socket.ownsPath() {
			os.Remove(s.socket.path)
		}
		defer time.AfterFunc(drainTime, s.grpc.Stop).Stop()
		s.grpc.GracefulStop()
	})
}

// Kill ends the server as a crash would, and so leaves a dead socket file.
func (s *Server) Kill() { s.end(s.grpc.Stop) }

func (s *Server) end(stop func()) {
	s.ended.Do(func() {
		s.stopReclaiming()
		s.reclaiming.Wait()
		stop()
		s.serving.Wait()
	})
}

func (s *Server) serveOn(bound *boundSocket) {
	s.socket = bound
	// Serve fails only once its listener is closed, which is our own doing.
	s.serving.Go(func() { _ = s.grpc.Serve(bound) })
}

func (s *Server) reclaim(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(reclaimInterval):
		}
		if !s.socket.pathAbandoned() {
			continue
		}
		if fresh, err := takeOver(s.socket.path); err == nil {
			s.socket.Close()
			s.serveOn(fresh)
		}
	}
}

func newGRPCServer(plugin Plugin) *grpc.Server {
	server := grpc.NewServer(
		grpc.UnaryInterceptor(func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			plugin.record(info.FullMethod)
			return handle(ctx, req)
		}),
		grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			plugin.record(info.FullMethod)
			return handle(service, stream)
		}),
	)
	plugin.register(server)
	return server
}
