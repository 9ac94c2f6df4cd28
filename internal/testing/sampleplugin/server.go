package sampleplugin

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/registrar/registrar/internal/core/socket"
)

// drainTime is short because a device plugin's stream ends only when the server stops.
const drainTime = 250 * time.Millisecond

// Server serves one plugin on one Unix socket. It treats the path as ordinary drivers do:
// it removes it at its start and again at its end, whoever listens there.
type Server struct {
	grpc    *grpc.Server
	path    string
	serving sync.WaitGroup
	ended   sync.Once
}

// Serve accepts connections at path by the time it returns, until Stop or Kill.
func Serve(path string, plugin Plugin) (*Server, error) { return ServeAfter(path, plugin, func() {}) }

// ServeAfter is Serve for a driver that has work to do between removing the path and listening there.
func ServeAfter(path string, plugin Plugin, work func()) (*Server, error) {
	if err := os.Remove(path); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	work()
	listener, err := socket.Listen(path)
	if err != nil {
		return nil, fmt.Errorf("listen on %s: %w", path, err)
	}
	s := &Server{grpc: newGRPCServer(plugin), path: path}
	// Serve fails only once its listener is closed, which is our own doing.
	s.serving.Go(func() { _ = s.grpc.Serve(listener) })
	return s, nil
}

// Stop ends the server as SIGTERM would. Only the first Stop or Kill has any effect.
func (s *Server) Stop() {
	s.end(func() {
		os.Remove(s.path)
		defer time.AfterFunc(drainTime, s.grpc.Stop).Stop()
		s.grpc.GracefulStop()
	})
}

// Kill ends the server as a crash would, and so leaves a dead socket file.
func (s *Server) Kill() { s.end(s.grpc.Stop) }

func (s *Server) end(stop func()) {
	s.ended.Do(func() {
		stop()
		s.serving.Wait()
	})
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
