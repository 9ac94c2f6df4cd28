package regsocket

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/core/socket/watch"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// server is what both strategies have: a gRPC server, and a watch on the directory.
type server struct {
	sys      System
	path     string
	service  *Service
	grpc     *socket.Server
	listener net.Listener
	sawDir   bool

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

// start watches path, and the other names in its directory for which matters returns true.
func (s *server) start(sys System, path string, service *Service, matters func(name string) bool) {
	s.sys, s.path, s.service, s.grpc = sys, path, service, service.newServer()
	ctx, cancel := context.WithCancel(context.Background())
	s.stopWatching = cancel
	s.watching.Go(func() {
		watch.Dir(ctx, filepath.Dir(path), func(name string) bool { return name == filepath.Base(path) || matters(name) }, service.Changed.Raise)
	})
}

// listen replaces the listener, if it succeeds. Connections that the old one accepted stay open.
func (s *server) listen(path string) error {
	listener, err := s.sys.Listen(path)
	if err != nil {
		return err
	}
	s.stopListening()
	s.grpc.Start(listener)
	s.listener, s.sawDir = listener, true
	return nil
}

func (s *server) stopListening() {
	if s.listener != nil {
		_ = s.listener.Close()
		s.listener = nil
	}
}

func (s *server) Follow(ctx context.Context, report func(Peer)) error {
	return follow(ctx, s.path, report)
}

func (s *server) Withdraw() error { return s.sys.removeIfPresent(s.path) }

func (s *server) stop() {
	s.stopListening() // first, so that a peer that sees its connection close finds the socket dead
	close(s.service.closed)
	s.stopWatching()
	s.grpc.Stop()
	s.watching.Wait()
}

// explain turns a failure to create the socket into a problem.
func (s *server) explain(err error) error {
	if err == nil {
		return nil
	}
	dir := filepath.Dir(s.path)
	info, statErr := os.Stat(dir)
	dirMissing := errors.Is(statErr, fs.ErrNotExist)
	_, inBind := errors.AsType[*net.OpError](err)
	switch {
	case dirMissing && !s.sawDir, statErr == nil && !info.IsDir():
		return problem.New(api.WrongRegistryDir, "there is no directory %s in this container, so the kubelet's registry is not mounted there", dir)
	case dirMissing, inBind && errors.Is(err, fs.ErrNotExist): // a mount outlives its directory, and can hold nothing new
		return problem.New(api.RegistryDirGone, "the registry directory %s has been deleted", dir)
	}
	// The file's name is random, and a lasting fault should keep one text.
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		err = cause
	}
	return problem.Denied(problem.New(api.RegistryDirUnwritable, "cannot create the registration socket in %s: %v", dir, err), s.sys.Windows)
}

func (sys System) removeIfPresent(path string) error {
	if err := sys.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
