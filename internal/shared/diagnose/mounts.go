package diagnose

import (
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/registrar/registrar/internal/shared/mountinfo"
)

// mounts is what a pod's mount table shows about the host.
type mounts struct {
	// inPod is false if no file came from a kubelet's pod directory. Then nothing else is known.
	inPod bool
	// root is the kubelet's root within its file system. Its path is empty if the root is a file system of its own.
	root     mountinfo.Source
	registry mountinfo.Source
	driver   mountinfo.Source
	// podUID and container are not validated. container is empty if the pod has another terminationMessagePath.
	podUID, container string
}

func readOwnMounts(registryDir, driverSocket string) mounts {
	table, err := mountinfo.Open()
	if err != nil {
		return mounts{}
	}
	defer table.Close()
	if filepath.IsAbs(driverSocket) {
		driverSocket = path.Join(mountinfo.Resolve(path.Dir(driverSocket)), path.Base(driverSocket))
	}
	return readMounts(table, mountinfo.Resolve(registryDir), driverSocket)
}

func readMounts(table io.Reader, registryDir, driverSocket string) mounts {
	// The kubelet mounts the last two from <root>/pods/<uid>/.
	sources := mountinfo.Locate(table, registryDir, driverSocket, "/dev/termination-log", "/etc/hosts")
	for i, source := range sources {
		if source.MountPoint != "" {
			sources[i].Path = withoutVolumePrefix(source.Path)
		}
	}
	found := mounts{registry: sources[0]}
	if path.IsAbs(driverSocket) {
		found.driver = sources[1]
	}
	for _, podFile := range sources[2:] {
		if root, uid, container := splitPodFile(podFile.Path); uid != "" {
			found.inPod, found.podUID, found.container = true, uid, container
			found.root = mountinfo.Source{Device: podFile.Device, Path: root}
			break
		}
	}
	return found
}

// splitPodFile takes apart <root>/pods/<uid>/etc-hosts or <root>/pods/<uid>/containers/<container>/<id>.
// It goes by position, since a root or a container may be called "pods" too.
func splitPodFile(podFile string) (root, uid, container string) {
	parts := strings.Split(podFile, "/")
	switch n := len(parts); {
	case n > 3 && parts[n-3] == "pods" && parts[n-1] == "etc-hosts":
		return strings.Join(parts[:n-3], "/"), parts[n-2], ""
	case n > 5 && parts[n-5] == "pods" && parts[n-3] == "containers":
		return strings.Join(parts[:n-5], "/"), parts[n-4], parts[n-2]
	}
	return "", "", ""
}

// belowRoot returns the part of a source's path below the kubelet's root, if it lies there.
func (m mounts) belowRoot(s mountinfo.Source) (string, bool) {
	rest, inside := mountinfo.CutDir(s.Path, m.root.Path)
	return rest, m.inPod && inside && s.Device == m.root.Device
}

// isPrivate says whether a source is in the container's own file system or in an emptyDir.
func isPrivate(s mountinfo.Source) bool {
	return s.MountPoint == "/" || strings.Contains(s.Path, "/kubernetes.io~empty-dir/")
}
