// Package diagnose names the cause behind the kubelet's silence or rejection.
//
// Much of it is guessed from the pod's mount table, which a separate disk, a symlink or a
// sandboxed runtime can distort. So its findings are only ever shown, never acted on.
package diagnose

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/pkg/api"
)

const (
	defaultRoot  = "/var/lib/kubelet"
	unknownRoot  = "<kubelet root>"
	registryName = "/plugins_registry"
)

// Setup is a sidecar's paths. It is not safe for concurrent use.
type Setup struct {
	// Type and Name are the plugin's. The empty type is CSI.
	Type api.Type
	Name string
	// Socket is the registration socket, and DriverSocket the driver's, as this container sees them.
	Socket, DriverSocket string
	// Endpoint is the driver's socket as we advertise it.
	Endpoint string
	// HostRegistryDir is the registry as the kubelet spells it, if the kubelet has told us.
	HostRegistryDir string
	// Sidecar words the fixes. It is nil for a library user.
	Sidecar *problem.Sidecar

	mounts *mounts // read on first use: a healthy sidecar never needs them
}

func (s *Setup) table() mounts {
	if s.mounts == nil {
		s.mounts = new(readOwnMounts(filepath.Dir(s.Socket), s.DriverSocket))
	}
	return *s.mounts
}

// ExplainSilence gives the likeliest reason why the kubelet has not called.
func (s *Setup) ExplainSilence() api.Problem {
	return *cmp.Or(s.SuspectRegistry(), s.SuspectLength(), new(problem.New(api.KubeletSilent,
		"the kubelet has given no verdict on %s: it is stopped, watches another directory, or is backing off for up to two minutes after earlier failures", s.Socket)))
}

// SuspectRegistry checks that the registry directory is mounted from the kubelet's own.
func (s *Setup) SuspectRegistry() *api.Problem {
	m, dir := s.table(), filepath.Dir(s.Socket)
	rest, belowRoot := m.belowRoot(m.registry)
	if _, inRegistry := cutDir(rest, registryName); !m.inPod || belowRoot && inRegistry {
		return nil
	}
	root := s.guessRoot()
	if root+registryName == m.registry.path {
		root = unknownRoot // the same name on another disk, so that guess is wrong
	}
	fix := "Set the hostPath of the volume at %s to %s" + registryName + ". The kubelet's --root-dir confirms the root."
	if m.registry.isPrivate() {
		return new(problem.New(api.WrongRegistryDir, "%s is not a hostPath volume, so the kubelet cannot see the socket in it", dir).WithFix(fix, dir, root))
	}
	return new(problem.New(api.WrongRegistryDir, "%s is mounted from %s on device %s, but this kubelet watches %s on device %s",
		dir, m.registry.path, m.registry.device, m.root.path+registryName, m.root.device).WithFix(fix, dir, root))
}

// SuspectLength checks the registration socket's path as the kubelet has to dial it.
func (s *Setup) SuspectLength() *api.Problem {
	dir := s.HostRegistryDir
	if dir == "" {
		dir = cmp.Or(rootOfEndpoint(s.Endpoint), s.guessRoot()) + registryName + s.registrySubdir()
	}
	if onHost := dir + "/" + filepath.Base(s.Socket); len(onHost) > socket.MaxPath {
		return new(TooLong(onHost))
	}
	return nil
}

// registrySubdir is how far below plugins_registry the volume's hostPath lies, from its slash on.
func (s *Setup) registrySubdir() string {
	m := s.table()
	rest, belowRoot := m.belowRoot(m.registry)
	if subdir, inRegistry := cutDir(rest, registryName); belowRoot && inRegistry {
		return subdir
	}
	return ""
}

// TooLong describes a registration socket whose path cannot be dialled.
func TooLong(socketPath string) api.Problem {
	found := problem.New(api.SocketPathTooLong, "the registration socket's path %s has %d bytes, and a socket's path may have %d", socketPath, len(socketPath), socket.MaxPath)
	room := socket.MaxPath - len(socketPath) + len(filepath.Base(socketPath))
	if room < 1 {
		return found.WithFix("Use a shorter directory: this one leaves no room for any --registration-socket-name.")
	}
	return found.WithFix("Set --registration-socket-name to a name of at most %d bytes that no other driver uses.", room)
}

// SuspectEndpoint checks that the advertised path can be the socket that we talk to. What lies
// above the kubelet's root is compared only if the kubelet has told us its root, since it may be a symlink.
func (s *Setup) SuspectEndpoint() *api.Problem {
	m := s.table()
	if !m.inPod || m.driver.mountPoint == "" {
		return nil
	}
	endpoint := path.Clean(s.Endpoint)
	rest, belowRoot := m.belowRoot(m.driver)
	if !belowRoot {
		rest = m.driver.path
	}
	root, plausible := strings.CutSuffix(endpoint, rest)
	switch {
	case !belowRoot && !m.driver.isPrivate():
		// Any directory on the way may be a symlink, such as /var/run, so only the commonest slip is certain.
		plausible = plausible || endpoint != path.Clean(s.DriverSocket)
	case plausible && s.HostRegistryDir != "":
		plausible = root == s.guessRoot() || m.root.path != "" && root == m.root.path
	}
	if plausible {
		return nil
	}
	return new(s.wrongEndpoint("the advertised endpoint " + s.Endpoint + " does not seem to be the driver's socket on the host"))
}

// wrongEndpoint adds the likely right value, if the mounts reveal it.
func (s *Setup) wrongEndpoint(message string) api.Problem {
	found, m := problem.New(api.WrongEndpointPath, "%s", message), s.table()
	if !m.inPod || m.driver.mountPoint == "" {
		return found
	}
	if m.driver.isPrivate() {
		return found.WithFix("%s is not on a hostPath volume. Mount one there, such as %s/plugins/NAME, and set --kubelet-registration-path to the socket in it.", s.DriverSocket, s.guessRoot())
	}
	likely := m.driver.path
	if rest, belowRoot := m.belowRoot(m.driver); belowRoot {
		if likely = s.guessRoot() + rest; likely == s.Endpoint {
			likely = unknownRoot + rest
		}
	}
	if likely == s.Endpoint {
		return found
	}
	found.Message += "; the socket is probably " + likely + " there"
	return found.WithFix("Set --kubelet-registration-path=%s", likely)
}

// guessRoot returns the kubelet's root on the host, as well as we can know it.
func (s *Setup) guessRoot() string {
	if end := strings.LastIndex(s.HostRegistryDir, registryName); end >= 0 {
		return s.HostRegistryDir[:end]
	}
	// A disk at /var, /var/lib or the root itself leaves only a tail of the default.
	if root := s.table().root.path; !strings.HasSuffix(defaultRoot, root) {
		return root
	}
	return defaultRoot
}

// rootOfEndpoint relies on the custom of keeping a driver's socket in <root>/plugins.
func rootOfEndpoint(endpoint string) string {
	if end := strings.LastIndex(strings.ReplaceAll(endpoint, `\`, "/"), "/plugins/"); end >= 0 {
		return endpoint[:end]
	}
	return ""
}

// Warnings lists likely mistakes that show in the paths alone. It reads no file.
func (s *Setup) Warnings() []api.Problem {
	// The kubelet ignores a name that starts with a dot.
	endpoint := path.Clean(strings.ReplaceAll(s.Endpoint, `\`, "/"))
	if !strings.Contains(endpoint, registryName+"/") || strings.HasPrefix(path.Base(endpoint), ".") || path.Base(endpoint) == filepath.Base(s.Socket) {
		return nil
	}
	return []api.Problem{problem.New(api.EndpointInRegistry,
		"the driver's own socket %s is inside plugins_registry, so the kubelet takes it for a registration socket and logs an error at every retry", s.Endpoint)}
}
