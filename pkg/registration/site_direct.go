package registration

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/socket"
)

// identifyTimeout keeps an exit within a second even if the socket's holder hangs.
const identifyTimeout = 700 * time.Millisecond

// directSite is the Windows strategy: it binds the public name itself. It needs no links, no rename
// and no inode numbers, and tells its own socket from another by asking who answers there.
// The kubelet sees every change of holder.
type directSite struct {
	siteBase
	system socket.System
	// holding is what the latest answer said, for when none comes in time.
	holding bool
}

func openDirectSite(path string, desk *desk, system socket.System) site {
	s := &directSite{system: system}
	s.open(path, desk, "")
	return s
}

func (s *directSite) inspect(ctx context.Context) occupant {
	found := occupantOf(s.system.Inspect(s.path))
	if found.kind != otherSocket {
		s.holding = false
		return found
	}
	instance, err := s.whoAnswers(ctx)
	if code := status.Code(err); code != codes.DeadlineExceeded && code != codes.Canceled {
		s.holding = instance == s.desk.instance
	}
	if s.holding {
		return occupant{kind: ourSocket}
	}
	found.instance = instance
	return found
}

func (s *directSite) whoAnswers(ctx context.Context) (instance string, err error) {
	conn, err := socket.Client(s.path)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_, instance, err = askPeer(ctx, conn, identifyTimeout)
	return instance, err
}

func (s *directSite) publish() error {
	s.stopListening()
	err := removeIfPresent(s.path)
	if err == nil {
		err = s.listen(s.path)
	}
	s.holding = err == nil
	return s.explain(err)
}

func (*directSite) takeOver() error { return errors.ErrUnsupported }

func (*directSite) announce() {}

func (s *directSite) close() error {
	defer s.shutDown()
	if kind := s.inspect(context.Background()).kind; kind != ourSocket && kind != deadSocket {
		return nil
	}
	return removeIfPresent(s.path)
}
