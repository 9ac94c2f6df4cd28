package registration_test

import (
	"io/fs"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/registrar/registrar/internal/core/regsocket"
)

// faults is what can happen to a sidecar's process, as its files and its clients see it.
type faults struct {
	// killed: it changes no more files, and its connections end.
	killed atomic.Bool
	// frozen: it neither looks at files nor answers, as after SIGSTOP.
	frozen atomic.Bool
	// readOnly: every change of a file fails.
	readOnly atomic.Bool
	// failAfter, if above zero, counts down the changes of files until one fails.
	failAfter atomic.Int32
	// dropping: whatever arrives on a connection ends that connection.
	dropping atomic.Bool
}

func (f *faults) clear() {
	f.frozen.Store(false)
	f.readOnly.Store(false)
	f.dropping.Store(false)
	f.failAfter.Store(0)
}

func (f *faults) waitWhileFrozen() {
	for f.frozen.Load() {
		time.Sleep(time.Millisecond)
	}
}

func (f *faults) change(do func() error) error {
	f.waitWhileFrozen()
	if f.killed.Load() || f.readOnly.Load() || f.failAfter.Load() > 0 && f.failAfter.Add(-1) == 0 {
		return syscall.EROFS
	}
	return do()
}

func (f *faults) wrap(sys regsocket.System) regsocket.System {
	stat := func(original func(string) (fs.FileInfo, error)) func(string) (fs.FileInfo, error) {
		return func(path string) (fs.FileInfo, error) {
			if f.waitWhileFrozen(); f.killed.Load() {
				return os.Stat(".") // a directory, which is never ours to remove
			}
			return original(path)
		}
	}
	link := func(original func(string, string) error) func(string, string) error {
		return func(from, to string) error { return f.change(func() error { return original(from, to) }) }
	}
	wrapped := sys
	wrapped.Stat, wrapped.Lstat = stat(sys.Stat), stat(sys.Lstat)
	wrapped.Link, wrapped.Symlink, wrapped.Rename = link(sys.Link), link(sys.Symlink), link(sys.Rename)
	wrapped.Remove = func(path string) error { return f.change(func() error { return sys.Remove(path) }) }
	wrapped.Listen = func(path string) (listener net.Listener, err error) {
		err = f.change(func() (err error) {
			listener, err = sys.Listen(path)
			return err
		})
		return faultyListener{listener, f}, err
	}
	return wrapped
}

type faultyListener struct {
	net.Listener
	*faults
}

func (l faultyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return faultyConn{conn, l.faults}, err
}

type faultyConn struct {
	net.Conn
	*faults
}

func (c faultyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.waitWhileFrozen(); c.killed.Load() || c.dropping.Load() {
		return 0, syscall.ECONNRESET
	}
	return n, err
}

func (c faultyConn) Write(p []byte) (int, error) {
	if c.waitWhileFrozen(); c.killed.Load() {
		return 0, syscall.EPIPE
	}
	return c.Conn.Write(p)
}
