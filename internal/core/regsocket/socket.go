// Package regsocket is the registration socket: its files, its gRPC service and the handover protocol
// between sidecars. It only acts and reports. Package registration decides what to do.
package regsocket

import (
	"context"
	"io/fs"
	"net"
	"os"
	"runtime"

	"github.com/registrar/registrar/internal/core/socket"
)

// Socket is the path of one registration socket. Only Follow may be called concurrently.
type Socket interface {
	// Inspect reports what is at the path now.
	Inspect(ctx context.Context) PathState
	// Create makes the path ours, so that the kubelet sees a new socket and registers the plugin.
	// Its error is an api.Problem.
	Create() error
	// Follow reports on the process that owns the path, until that process ends or stops answering.
	Follow(ctx context.Context, report func(Peer)) error
	// Withdraw removes the socket at the path, which must be ours or dead.
	Withdraw() error
	// GiveBack undoes a Create, so that the previous owner can have the path again.
	GiveBack() error
	// Close stops serving, and removes the files that are ours and that no other process needs.
	Close() error

	// Only the linked strategy can do the following. The direct strategy does nothing.

	// Reserve shows the owner that we are in standby, so that it leaves the path in place when it exits.
	Reserve()
	// TakeOver makes the path ours, and the kubelet does not notice. Its error is an api.Problem.
	TakeOver() error
	// Recreate makes the kubelet see a new socket, and leaves the path with its owner.
	Recreate()
}

// PathKind is what is at the path.
type PathKind int

// The kinds.
const (
	Missing     PathKind = iota
	OwnSocket            // this process listens there
	DeadSocket           // nothing listens there
	OtherSocket          // another process listens there, or may
	OtherFile            // not a socket and not our link
)

// PathState is the result of Inspect.
type PathState struct {
	Kind PathKind
	// Linked is true if the path is our link, so that a socket behind it belongs to one of our sidecars.
	Linked bool
	// Accepting is true if the socket accepted a connection. Denied is true if we may not open it.
	Accepting, Denied bool
	// Reserved is true for a missing or dead socket if another of our sidecars runs, and may want the path.
	Reserved bool

	// A socket is known by its file or, where files cannot be compared, by the instance that answers.
	file     fs.FileInfo
	instance string
}

// SameSocket says whether both results are about one socket, live or dead.
func (p PathState) SameSocket(other PathState) bool {
	return p.instance == other.instance && (p.file == nil && other.file == nil || socket.Same(p.file, other.file))
}

func stateOf(found socket.Finding) PathState {
	switch found.Kind {
	case socket.Missing:
		return PathState{Kind: Missing}
	case socket.NotSocket:
		return PathState{Kind: OtherFile}
	case socket.Dead:
		return PathState{Kind: DeadSocket}
	default:
		return PathState{Kind: OtherSocket, Accepting: found.Kind == socket.Live, Denied: socket.IsDenied(found.Err)}
	}
}

// System is the operating system as this package uses it. Tests replace its
// functions to make them fail, and to run the Windows strategy on Linux.
type System struct {
	socket.System
	// Links selects the linked strategy, which needs hard links, symlinks and inode numbers.
	Links bool

	Listen                func(path string) (net.Listener, error)
	Link, Symlink, Rename func(from, to string) error
	Remove                func(path string) error
}

// Native returns the system that this program runs on.
func Native() System {
	return System{
		System: socket.Native(), Links: runtime.GOOS == "linux",
		Listen: socket.Listen, Link: os.Link, Symlink: os.Symlink, Rename: os.Rename, Remove: os.Remove,
	}
}

// Open starts to watch path. It creates no file.
func (sys System) Open(path string, service *Service) Socket {
	if sys.Links && len(slotFor(path))+len("-")+idLen <= socket.MaxPath {
		return openLinked(sys, path, service)
	}
	return openDirect(sys, path, service)
}
