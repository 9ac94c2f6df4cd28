package diagnose

import (
	"path"
	"strings"
)

const (
	defaultRoot  = "/var/lib/kubelet"
	unknownRoot  = "<kubelet root>"
	registryName = "/plugins_registry"
)

// withoutVolumePrefix turns a path within a file system into the path that the host probably has for it,
// where the host mounts an OSTree deployment or a btrfs subvolume in place of the file system's top.
func withoutVolumePrefix(inFileSystem string) string {
	parts := strings.Split(strings.TrimPrefix(inFileSystem, "/"), "/")
	switch first := parts[0]; {
	case len(parts) > 5 && first == "ostree" && parts[1] == "deploy" && parts[3] == "deploy": // /ostree/deploy/OS/deploy/CHECKSUM/...
		parts = parts[5:]
	case len(parts) > 3 && first == "ostree" && parts[1] == "deploy": // /ostree/deploy/OS/var/...
		parts = parts[3:]
	case len(parts) > 4 && first == "@" && parts[1] == ".snapshots": // /@/.snapshots/N/snapshot/...
		parts = parts[4:]
	case first == "@", first == "@root", first == "@rootfs", len(parts) > 1 && first == "root" && parts[1] == "var":
		parts = parts[1:]
	case strings.HasPrefix(first, "@"): // named after its mount point, such as @var or @var_lib
		parts[0] = strings.NewReplacer("_", "/", "-", "/").Replace(first[1:])
	}
	return path.Clean("/" + path.Join(parts...))
}

// guessRoot returns the kubelet's root on the host, as well as we can know it.
func (s *Setup) guessRoot() string {
	if end := strings.LastIndex(s.HostRegistryDir, registryName); end >= 0 {
		return s.HostRegistryDir[:end]
	}
	// A disk at /var, /var/lib or the root itself leaves only the end of the path.
	switch root := s.table().root.Path; {
	case strings.HasSuffix(defaultRoot, root):
		return defaultRoot
	case strings.HasPrefix(root, "/lib/"):
		return "/var" + root
	default:
		return root
	}
}

// guessDriverSocket returns the driver's socket on the host, or "" if its disk's mount point is unknown.
func (s *Setup) guessDriverSocket() string {
	m, root := s.table(), s.guessRoot()
	if rest, belowRoot := m.belowRoot(m.driver); belowRoot {
		if root+rest == s.Endpoint { // the kubelet found no socket at this path, so the guessed root is wrong
			return unknownRoot + rest
		}
		return root + rest
	}
	if diskDir, known := strings.CutSuffix(root, m.root.Path); known && m.driver.Device == m.root.Device {
		return diskDir + m.driver.Path
	}
	return ""
}

// rootOfEndpoint relies on the convention that a driver keeps its socket in <root>/plugins.
func rootOfEndpoint(endpoint string) string {
	if end := strings.LastIndex(strings.ReplaceAll(endpoint, `\`, "/"), "/plugins/"); end >= 0 {
		return endpoint[:end]
	}
	return ""
}
