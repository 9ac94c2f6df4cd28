// Package control is the owner-only socket through which the commands reach the running sidecar.
package control

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/core/socket"
)

const socketSuffix = ".sock"

// SocketLocation is where the control sockets of one container are. A command
// that runs in the container works out the same SocketLocation as its sidecar.
type SocketLocation struct {
	// Dirs are tried in order.
	Dirs []string
	// Prefix keeps containers that share a directory apart.
	Prefix string
}

// DefaultLocation returns this container's SocketLocation.
func DefaultLocation() SocketLocation {
	namespace, _ := os.Readlink("/proc/self/ns/mnt") // empty where there is no such thing
	return locationFor(runtime.GOOS, namespace, os.Getenv("CONTAINER_SANDBOX_MOUNT_POINT"), os.TempDir())
}

func locationFor(goos, mountNamespace, sandboxDir, tempDir string) SocketLocation {
	switch {
	case goos == "windows" && sandboxDir != "":
		// A HostProcess container shares every directory with the node but this one.
		return SocketLocation{Dirs: []string{sandboxDir}, Prefix: "registrar-"}
	case goos != "linux":
		return SocketLocation{Dirs: []string{tempDir}, Prefix: "registrar-"}
	}
	// /dev/shm is writable under a read-only root, but shared with the pod or even the node.
	// A mount namespace's number belongs to one container, and to what is executed in it.
	return SocketLocation{Dirs: slices.Compact([]string{"/dev/shm", path.Clean(tempDir)}), Prefix: "registrar-" + strings.Trim(mountNamespace, "mnt:[]") + "-"}
}

// Listen makes a control socket with a name of its own in the first directory that allows it.
func (l SocketLocation) Listen() (net.Listener, error) {
	var errs []error
	for _, dir := range l.Dirs {
		removeStale(dir)
		listener, err := ListenAt(filepath.Join(dir, l.Prefix+socket.NewID()+socketSuffix))
		if err == nil {
			return listener, nil
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

// removeStale removes the dead sockets of earlier containers, whose prefixes differ from ours.
func removeStale(dir string) {
	id := strings.Repeat("[0-9a-f]", len(socket.NewID())) + socketSuffix
	entries, _ := os.ReadDir(dir) // Listen reports a directory that is of no use
	for _, entry := range entries {
		for _, pattern := range []string{"registrar-" + id, "registrar--" + id, "registrar-[0-9]*-" + id} {
			if ours, _ := path.Match(pattern, entry.Name()); ours {
				socket.Native().RemoveStale([]string{filepath.Join(dir, entry.Name())})
			}
		}
	}
}

// ErrNoSidecar means that no sidecar listens in a SocketLocation.
var ErrNoSidecar = errors.New("no sidecar is running in this container: pass its container to kubectl exec -c, and its --admin-socket if it has one")

// Find returns the one live control socket. It never chooses between two.
func (l SocketLocation) Find() (string, error) {
	var live []string
	for _, dir := range l.Dirs {
		for _, path := range socket.ListWithID(dir, l.Prefix, socketSuffix) {
			if kind := socket.Native().Inspect(path).Kind; kind == socket.Live || kind == socket.Unreachable {
				live = append(live, path)
			}
		}
	}
	switch len(live) {
	case 0:
		return "", ErrNoSidecar
	case 1:
		return live[0], nil
	}
	return "", fmt.Errorf("%d sidecars are running here: choose one with --admin-socket=%s", len(live), strings.Join(live, " or "))
}
