package sampleplugin

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/registrar/registrar/internal/sidecar/socket"
)

// boundSocket is a listener together with the identity of its file, which a successor may replace.
type boundSocket struct {
	net.Listener
	path string
	file os.FileInfo
}

// takeOver binds a temporary name and renames it over path, so that a caller always finds either
// the predecessor or us. On Windows it only replaces the file.
func takeOver(path string) (*boundSocket, error) {
	if runtime.GOOS == "windows" {
		return replace(path)
	}
	s, err := replace(filepath.Join(filepath.Dir(path), "."+rand.Text()[:5]))
	if err != nil {
		return nil, err
	}
	if err := os.Rename(s.path, path); err != nil {
		return nil, errors.Join(err, os.Remove(s.path), s.Close())
	}
	s.path = path
	return s, nil
}

// replace removes whatever is at path and binds it.
func replace(path string) (*boundSocket, error) {
	if err := os.Remove(path); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	listener, err := socket.Listen(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Lstat(path)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return &boundSocket{Listener: listener, path: path, file: file}, nil
}

// ownsPath is reliable only while the listener is open: afterward the inode number may be reused.
func (s *boundSocket) ownsPath() bool {
	file, err := os.Lstat(s.path)
	return err == nil && os.SameFile(file, s.file)
}

// pathAbandoned says whether the path is missing or dead, as after a successor has gone.
func (s *boundSocket) pathAbandoned() bool {
	if s.ownsPath() {
		return false
	}
	conn, err := net.Dial("unix", s.path)
	if err == nil {
		conn.Close()
	}
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED)
}
