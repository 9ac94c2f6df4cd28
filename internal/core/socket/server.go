package socket

import (
	"context"
	"net"
	"sync"

	"google.golang.org/grpc"
)

// Server is a gRPC server for registration sockets. It sets no limit on idleness
// or age: the kubelet may be quiet for two minutes in the middle of a handshake.
type Server struct {
	*grpc.Server
	running    context.Context
	closeConns context.CancelFunc
	serving    sync.WaitGroup
}

// NewServer returns a server with our bounds.
func NewServer(options ...grpc.ServerOption) *Server {
	running, closeConns := context.WithCancel(context.Background())
	return &Server{running: running, closeConns: closeConns, Server: grpc.NewServer(append(options,
		grpc.WaitForHandlers(true),
		grpc.MaxRecvMsgSize(maxMessage),
		grpc.MaxHeaderListSize(maxMessage),
		grpc.ReadBufferSize(bufferSize),
		grpc.WriteBufferSize(bufferSize),
	)...)}
}

// Start serves listener until it is closed or the server stops.
func (s *Server) Start(listener net.Listener) {
	s.serving.Go(func() {
		_ = s.Serve(closingListener{listener, s.running}) // Serve only ever reports that the listener was closed
	})
}

// Stop closes every listener and connection, and waits for their goroutines.
func (s *Server) Stop() {
	s.closeConns()
	s.Server.Stop()
	s.serving.Wait()
}

// closingListener closes its connections when running ends. Otherwise gRPC's
// Stop waits two minutes for a client that connected and has sent nothing.
type closingListener struct {
	net.Listener
	running context.Context
}

func (l closingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return closingConn{conn, context.AfterFunc(l.running, func() { _ = conn.Close() })}, nil
}

type closingConn struct {
	net.Conn
	forget func() bool
}

func (c closingConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
