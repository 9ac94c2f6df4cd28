package diagnose

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// mounts is what a pod's mount table gives away about the host.
type mounts struct {
	// inPod is false if no file came from a kubelet's pod directory. Then nothing else is known.
	inPod bool
	// root is the kubelet's root within its file system. It is empty if the root is a file system of its own.
	root     source
	registry source
	driver   source
}

func readOwnMounts(registryDir, driverSocket string) mounts {
	mountinfo, err := os.Open("/proc/self/mountinfo")
	if err != nil {
		return mounts{}
	}
	defer mountinfo.Close()
	if filepath.IsAbs(driverSocket) {
		driverSocket = path.Join(resolve(path.Dir(driverSocket)), path.Base(driverSocket))
	}
	return readMounts(mountinfo, resolve(registryDir), driverSocket)
}

// resolve follows symlinks if it can, since the mount table has none.
func resolve(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

func readMounts(mountinfo io.Reader, registryDir, driverSocket string) mounts {
	// The kubelet mounts the last two from <root>/pods/<uid>/.
	sources := locate(mountinfo, registryDir, driverSocket, "/etc/hosts", "/dev/termination-log")
	found := mounts{registry: sources[0]}
	if path.IsAbs(driverSocket) {
		found.driver = sources[1]
	}
	for _, podFile := range sources[2:] {
		if root, isPodFile := rootAbovePod(podFile.path); isPodFile {
			found.inPod, found.root = true, source{device: podFile.device, path: root}
			break
		}
	}
	return found
}

// rootAbovePod goes by position, since a root or a container may be called "pods" too.
func rootAbovePod(podFile string) (string, bool) {
	parts := strings.Split(podFile, "/")
	switch n := len(parts); {
	case n > 3 && parts[n-3] == "pods" && parts[n-1] == "etc-hosts":
		return strings.Join(parts[:n-3], "/"), true
	case n > 5 && parts[n-5] == "pods" && parts[n-3] == "containers":
		return strings.Join(parts[:n-5], "/"), true
	}
	return "", false
}

// belowRoot returns the part of a source's path below the kubelet's root, if it lies there.
func (m mounts) belowRoot(s source) (string, bool) {
	rest, inside := cutDir(s.path, m.root.path)
	return rest, m.inPod && inside && s.device == m.root.device
}

// isPrivate says whether a source is in the container's own file system or in an emptyDir.
func (s source) isPrivate() bool {
	return s.mountPoint == "/" || strings.Contains(s.path, "/kubernetes.io~empty-dir/")
}
