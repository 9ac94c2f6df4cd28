package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/core/socket/watch"
)

// ListenAt replaces a dead socket at path, and nothing else. Closing the listener removes the file.
// Accept fails once the file has been deleted or replaced, so that the caller can listen again.
func ListenAt(path string) (net.Listener, error) {
	system := socket.Native()
	system.RemoveStale([]string{path})
	bound, err := socket.Listen(path)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	l := &listener{Listener: bound, open: ctx, cancel: cancel, watched: make(chan struct{})}
	created, _ := system.Describe(path) // the watch notices a file that is gone already
	go func() {
		defer close(l.watched)
		isSocket := func(name string) bool { return name == filepath.Base(path) }
		watch.Dir(ctx, filepath.Dir(path), isSocket, func() {
			now, err := system.Describe(path)
			if errors.Is(err, fs.ErrNotExist) || err == nil && socket.IsSocket(created) && !socket.Same(created, now) {
				cancel(fmt.Errorf("%s %w", path, ErrSocketLost))
				_ = bound.Close()
			}
		})
	}()
	return l, nil
}

// ErrSocketLost means that clients can no longer reach a listener by its path.
var ErrSocketLost = errors.New("was deleted or replaced")

type listener struct {
	net.Listener
	open    context.Context
	cancel  context.CancelCauseFunc
	watched chan struct{}
}

func (l *listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil && l.open.Err() != nil {
		err = context.Cause(l.open)
	}
	return conn, err
}

// Close leaves the file if another process listens there by now.
func (l *listener) Close() error {
	l.cancel(net.ErrClosed)
	<-l.watched
	defer socket.Native().RemoveStale([]string{l.Addr().String()})
	return l.Listener.Close()
}
