package regsocket

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/core/socket"
)

// identifyTimeout keeps an exit within a second even if the socket's owner hangs.
const identifyTimeout = 700 * time.Millisecond

// directSocket is the Windows strategy: it binds the public name itself. It needs no links and no rename,
// and tells its own socket from another by asking who answers there.
// The kubelet sees every change of owner.
type directSocket struct {
	server
	// owner is the instance that answered last, for when no answer comes in time.
	owner string
	// ownerFile is the socket on which owner answered, so that each socket is asked once.
	ownerFile fs.FileInfo
}

func openDirect(sys System, path string, service *Service) Socket {
	s := new(directSocket)
	s.start(sys, path, service, func(string) bool { return false })
	return s
}

func (s *directSocket) Inspect(ctx context.Context) PathState {
	file := s.sys.Inspect(s.path)
	found := stateOf(file)
	if found.Kind != OtherSocket {
		s.owner, s.ownerFile = "", nil
		return found
	}
	if !socket.IsSocket(file.Info) || !socket.Same(file.Info, s.ownerFile) {
		switch _, instance, err := askOnce(ctx, s.path, identifyTimeout); {
		case err == nil:
			s.owner, s.ownerFile = instance, file.Info
		case status.Code(err) != codes.DeadlineExceeded && status.Code(err) != codes.Canceled:
			s.owner = ""
		}
	}
	if s.owner == s.service.instance {
		return PathState{Kind: OwnSocket}
	}
	found.instance = s.owner
	return found
}

func (s *directSocket) Create() error {
	if err := s.unbind(); err != nil {
		return s.explain(err)
	}
	if err := s.listen(s.path); err != nil {
		return s.explain(err)
	}
	s.owner = s.service.instance
	return nil
}

// unbind keeps listening if the file cannot be removed, so that a working socket stays as it is.
func (s *directSocket) unbind() error {
	if err := s.sys.removeIfPresent(s.path); err != nil {
		return err
	}
	s.stopListening()
	s.owner, s.ownerFile = "", nil
	return nil
}

func (s *directSocket) GiveBack() error { return s.unbind() }

func (*directSocket) Reserve() {}

func (s *directSocket) TakeOver() error { return s.explain(errors.ErrUnsupported) }

func (*directSocket) Recreate() {}

func (s *directSocket) Close() error {
	defer s.stop()
	if kind := s.Inspect(context.Background()).Kind; kind != OwnSocket && kind != DeadSocket {
		return nil
	}
	return s.sys.removeIfPresent(s.path)
}
