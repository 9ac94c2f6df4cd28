package regsocket

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/core/socket"
)

// identifyTimeout keeps an exit within a second even if the socket's owner hangs.
const identifyTimeout = 700 * time.Millisecond

// directSocket is the Windows strategy: it binds the public name itself. It needs no links, no rename
// and no inode numbers, and tells its own socket from another by asking who answers there.
// The kubelet sees every change of owner.
type directSocket struct {
	server
	// owner is the instance that answered last, for when no answer comes in time.
	owner string
}

func openDirect(sys System, path string, service *Service) Socket {
	s := new(directSocket)
	s.start(sys, path, service, func(string) bool { return false })
	return s
}

func (s *directSocket) Inspect(ctx context.Context) PathState {
	found := stateOf(s.sys.Inspect(s.path))
	if found.Kind != OtherSocket {
		s.owner = ""
		return found
	}
	instance, err := s.askInstance(ctx)
	if code := status.Code(err); code != codes.DeadlineExceeded && code != codes.Canceled {
		s.owner = instance
	}
	if s.owner == s.service.instance {
		return PathState{Kind: OwnSocket}
	}
	found.instance = s.owner
	return found
}

func (s *directSocket) askInstance(ctx context.Context) (instance string, err error) {
	conn, err := socket.Client(s.path)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_, instance, err = getInfo(ctx, conn, identifyTimeout)
	return instance, err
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
	s.owner = ""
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
