package socket

import (
	"context"
	"net"
	"sync"

	"google.golang.org/grpc"
)

// Server is a gRPC server for registration sockets. It sets no limit on idleness
// or age: the kubelet may be quiet for two minutes in the midst of an attempt.
type Server struct {
	*grpc.Server
	running context.Context
	hangUp  context.CancelFunc
	serving sync.WaitGroup
}

// NewServer returns a server with our bounds.
func NewServer(options ...grpc.ServerOption) *Server {
	running, hangUp := context.WithCancel(context.Background())
	return &Server{running: running, hangUp: hangUp, Server: grpc.NewServer(append(options,
		grpc.WaitForHandlers(true),
		grpc.MaxRecvMsgSize(maxMessage),
		grpc.MaxHeaderListSize(maxMessage),
		grpc.ReadBufferSize(bufferSize),
		grpc.WriteBufferSize(bufferSize),
	)...)}
}

// Listen binds path and serves it until the listener is closed or the server stops.
func (s *Server) Listen(path string) (net.Listener, error) {
	listener, err := Listen(path)
	if err != nil {
		return nil, err
	}
	s.Start(listener)
	return listener, nil
}

// Start serves listener until it is closed or the server stops.
func (s *Server) Start(listener net.Listener) {
	s.serving.Go(func() {
		_ = s.Serve(hangUpListener{listener, s.running}) // it only ever reports that the listener was closed
	})
}

// Stop closes every listener and connection, and waits for their goroutines.
func (s *Server) Stop() {
	s.hangUp()
	s.Server.Stop()
	s.serving.Wait()
}

// hangUpListener closes its connections when running ends. Without it, gRPC's
// Stop waits two minutes for a client that connected and has sent nothing.
type hangUpListener struct {
	net.Listener
	running context.Context
}

func (l hangUpListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return hangUpConn{conn, context.AfterFunc(l.running, func() { _ = conn.Close() })}, nil
}

type hangUpConn struct {
	net.Conn
	forget func() bool
}

func (c hangUpConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
