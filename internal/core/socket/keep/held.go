package keep

import (
	"io/fs"
	"os"
	"time"

	"github.com/registrar/registrar/internal/core/socket"
)

// held is one socket, which stays within reach when its file is removed or replaced.
type held struct {
	file  *os.File
	info  fs.FileInfo
	inode uint64
	// address leads to the socket through the descriptor.
	address     string
	predatesPod bool
	// besideOwn is true if it listened, unclaimed, when this pod's driver was last seen.
	besideOwn bool
	// restored is true if we have put it back at the path.
	restored bool
	// linked is true if the socket had its hard link at the last look, and linkErr says why it cannot get one.
	linked  bool
	linkErr error
	// relinkAt is zero unless another process has removed the link.
	relinkAt time.Time
}

func (h *held) is(file fs.FileInfo) bool { return file != nil && os.SameFile(h.info, file) }

// listens is true for a frozen process too. It is false if we may not connect, because we would never see that one end.
func (h *held) listens() bool {
	found := socket.Native().Inspect(h.address)
	return found.Kind == socket.Live || found.Kind == socket.Unreachable && !socket.IsDenied(found.Err)
}

func (h *held) close() { _ = h.file.Close() }
