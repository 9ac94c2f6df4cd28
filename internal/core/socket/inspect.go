// Package socket creates, dials and recognizes Unix sockets, on Linux and on Windows.
package socket

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/registrar/registrar/internal/shared/paths"
)

// MaxPath is the longest path of a socket, in bytes.
const MaxPath = paths.MaxSocketPath

// Kind is what is at a path.
type Kind int

// The kinds.
const (
	Missing     Kind = iota
	Live             // a socket that accepts connections
	Dead             // a socket that nobody listens on
	Unreachable      // perhaps a live socket: we may not open it, or its queue is full
	NotSocket
)

// Finding is the result of Inspect.
type Finding struct {
	Kind Kind
	Info fs.FileInfo // nil if neither Stat nor Lstat worked
	Err  error       // why the path is not Live
}

// System is how an operating system shows sockets. It is a value so that
// the decisions made for Windows can be tested on Linux.
type System struct {
	Stat, Lstat func(path string) (fs.FileInfo, error)
	// Windows says that a file may be a socket although its mode does not show it. A mode that does show it is always trusted.
	Windows bool
}

// Native describes the system that this program runs on.
func Native() System {
	return System{Stat: os.Stat, Lstat: os.Lstat, Windows: runtime.GOOS == "windows"}
}

// Describe tries Stat first, so that links are followed, and then Lstat,
// since Stat can fail on a live socket on Windows.
func (s System) Describe(path string) (fs.FileInfo, error) {
	if info, err := s.Stat(path); err == nil {
		return info, nil
	}
	return s.Lstat(path)
}

// IsSocket says whether a file is known to be a socket. info may be nil.
func IsSocket(info fs.FileInfo) bool { return info != nil && info.Mode()&fs.ModeSocket != 0 }

// CouldBeSocket says whether a file is worth dialing. If a mount on Windows hides the mode, a socket looks like an empty file.
func (s System) CouldBeSocket(info fs.FileInfo) bool {
	return IsSocket(info) || s.Windows && !info.IsDir() && info.Size() == 0
}

// Inspect finds out what is at path, by a connection that it closes at once.
// Callers delete what is Dead, so a file is Dead only if its mode says that it is a socket.
func (s System) Inspect(path string) Finding {
	notSocket := errors.New(path + " is not a socket")
	info, statErr := s.Describe(path)
	if statErr == nil && !s.CouldBeSocket(info) {
		return Finding{NotSocket, info, notSocket}
	}
	conn, err := net.DialTimeout("unix", path, time.Second)
	if err == nil {
		_ = conn.Close()
		if statErr != nil {
			info, _ = s.Describe(path) // the socket may have appeared just now
		}
		return Finding{Live, info, nil}
	}
	if s.Windows && statErr == nil {
		_, statErr = s.Describe(path) // Windows gives the same error for a socket that has just been removed as for a dead one
	}
	// Windows has several errors for a socket that nobody listens on.
	refused := errors.Is(err, syscall.ECONNREFUSED) || s.Windows && !IsDenied(err) && !os.IsTimeout(err)
	switch {
	case errors.Is(statErr, fs.ErrNotExist), errors.Is(err, syscall.ENOENT):
		return Finding{Missing, nil, err}
	case refused && IsSocket(info):
		return Finding{Dead, info, err}
	case refused && info != nil:
		return Finding{NotSocket, info, notSocket}
	}
	return Finding{Unreachable, info, err}
}

// IsDenied says whether err is a refusal by permissions or by a security module.
func IsDenied(err error) bool {
	const winsockAccessDenied = syscall.Errno(10013)
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, winsockAccessDenied)
}

// Same says whether a and b describe one socket file. The time is compared
// too, because file systems reuse an inode number as soon as it is free.
func Same(a, b fs.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) && a.ModTime().Equal(b.ModTime())
}
