package socket

import (
	"crypto/rand"
	"encoding/hex"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Listen binds a socket that only its owner may use. Closing the listener leaves
// the file, because by then the name may belong to someone else.
func Listen(path string) (net.Listener, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	if err != nil {
		return nil, err
	}
	// Windows has no mode to set: there the socket takes its directory's ACL.
	if runtime.GOOS != "windows" {
		if err := os.Chmod(path, 0o700); err != nil {
			_ = listener.Close()
			return nil, err
		}
	}
	listener.SetUnlinkOnClose(false)
	return unixListener{listener}, nil
}

type unixListener struct{ *net.UnixListener }

// Close makes the socket refuse connections at once. A plain close does not while a child process, between fork
// and exec, holds a copy of the descriptor. Cleanup would then take our own socket for another process's.
func (l unixListener) Close() error {
	if raw, err := l.SyscallConn(); err == nil {
		_ = raw.Control(shutdown) // Control fails only if the listener is closed already
	}
	return l.UnixListener.Close()
}

// NewID returns eight hex digits that make a socket's name unique.
func NewID() string {
	var id [4]byte
	_, _ = rand.Read(id[:]) // documented never to fail
	return hex.EncodeToString(id[:])
}

// ListWithID lists the paths in dir that are named prefix, then a result of NewID, then suffix.
func ListWithID(dir, prefix, suffix string) []string {
	entries, _ := os.ReadDir(dir) // a directory that cannot be read holds nothing for us
	var paths []string
	for _, entry := range entries {
		rest, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		id, hasSuffix := strings.CutSuffix(rest, suffix)
		if hasPrefix && hasSuffix && len(id) == 8 && strings.Trim(id, "0123456789abcdef") == "" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// RemoveStale removes the dead sockets among paths, which killed processes left, and returns those that may be live.
// The result includes the sockets of other users, which cannot be tested.
func (s System) RemoveStale(paths []string) (live []string) {
	for _, path := range paths {
		switch s.Inspect(path).Kind {
		case Live, Unreachable:
			live = append(live, path)
		case Dead:
			_ = os.Remove(path) // the next call tries again
		default:
		}
	}
	return live
}
