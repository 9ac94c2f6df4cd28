// Package diagnose names the cause behind the kubelet's silence or rejection.
//
// Much of it is guessed from the pod's mount table, which a separate disk, a symlink or a
// sandboxed runtime can distort. So a guess never costs a registration that works. The sidecar acts on only
// one, SuspectEndpoint: a successor with that finding leaves the registration with its predecessor.
package diagnose

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/registrar/registrar/internal/shared/mountinfo"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// WatchTest is the result of doctor's test of whether a kubelet watches the registry directory.
type WatchTest int

// The results of the test.
const (
	NotTested WatchTest = iota
	Watched
	NotWatched
)

// Setup is a sidecar's paths. It is not safe for concurrent use.
type Setup struct {
	// Name is the plugin's.
	Name string
	// Socket is the registration socket, and DriverSocket the driver's, as this container sees them.
	Socket, DriverSocket string
	// Endpoint is the driver's socket as we advertise it.
	Endpoint string
	// HostRegistryDir is the registry as the kubelet spells it, if the kubelet has told us.
	HostRegistryDir string
	// WatchTest makes ExplainSilence more exact.
	WatchTest WatchTest
	// Windows is set on Windows, where the kubelet misses the removal of a socket under its default root.
	Windows bool

	mounts *mounts // read on first use
}

func (s *Setup) table() mounts {
	if s.mounts == nil {
		s.mounts = new(readOwnMounts(filepath.Dir(s.Socket), s.DriverSocket))
	}
	return *s.mounts
}

// ExplainSilence gives the likeliest reason why the kubelet has not called.
func (s *Setup) ExplainSilence() api.Problem {
	if suspect := cmp.Or(s.SuspectRegistry(), s.SuspectLength()); suspect != nil {
		return *suspect
	}
	switch s.WatchTest {
	case Watched:
		return problem.New(api.KubeletSilent, "the kubelet watches the directory, but has sent no result for %s", s.Socket).
			WithFix("Wait: after earlier failures on this path the kubelet backs off for up to two minutes. Restarting the kubelet ends that at once.")
	case NotWatched:
		causes := "it is stopped, or watches another directory"
		if s.Windows { // elsewhere each test has a new name, which has no backoff
			causes += ", or backs off for up to two minutes after an earlier test"
		}
		return problem.New(api.KubeletSilent, "no kubelet answers a test socket in %s: %s", filepath.Dir(s.Socket), causes).
			WithFix("Check that the kubelet is running, and that the registry volume is the hostPath plugins_registry under its --root-dir.")
	default:
		return problem.New(api.KubeletSilent,
			"the kubelet has sent no result for %s: it is stopped, watches another directory, or is backing off for up to two minutes after earlier failures", s.Socket)
	}
}

// SuspectRegistry checks that the registry directory is mounted from the kubelet's own.
func (s *Setup) SuspectRegistry() *api.Problem {
	m, dir := s.table(), filepath.Dir(s.Socket)
	rest, belowRoot := m.belowRoot(m.registry)
	if _, inRegistry := mountinfo.CutDir(rest, registryName); !m.inPod || belowRoot && inRegistry || s.WatchTest == Watched {
		return nil
	}
	root := s.guessRoot()
	if root+registryName == m.registry.Path {
		root = unknownRoot // the wrong mount has this very path on another disk, so the guessed root is wrong
	}
	fix := "Set the hostPath of the volume at %s to %s" + registryName + ". The kubelet's --root-dir confirms the root."
	if isPrivate(m.registry) {
		return new(problem.New(api.WrongRegistryDir, "%s is not a hostPath volume, so the kubelet cannot see the socket in it", dir).WithFix(fix, dir, root))
	}
	return new(problem.New(api.WrongRegistryDir, "%s is mounted from %s on device %s, but this kubelet watches %s on device %s",
		dir, m.registry.Path, m.registry.Device, m.root.Path+registryName, m.root.Device).WithFix(fix, dir, root))
}

// SuspectLength checks the registration socket's path as the kubelet has to dial it.
func (s *Setup) SuspectLength() *api.Problem {
	dir := s.HostRegistryDir
	if dir == "" {
		dir = cmp.Or(rootOfEndpoint(s.Endpoint), s.guessRoot()) + registryName + s.registrySubdir()
	}
	if onHost := dir + "/" + filepath.Base(s.Socket); len(onHost) > paths.MaxSocketPath {
		return new(s.ExplainLength(onHost))
	}
	return nil
}

// registrySubdir is how far below plugins_registry the volume's hostPath lies, from its slash on.
func (s *Setup) registrySubdir() string {
	m := s.table()
	rest, belowRoot := m.belowRoot(m.registry)
	if subdir, inRegistry := mountinfo.CutDir(rest, registryName); belowRoot && inRegistry {
		return subdir
	}
	return ""
}

// ExplainLength describes a registration socket whose path is too long to be dialed.
func (s *Setup) ExplainLength(socketPath string) api.Problem {
	found := problem.New(api.SocketPathTooLong, "the registration socket's path %s has %d bytes, and a socket's path may have %d", socketPath, len(socketPath), paths.MaxSocketPath)
	room := paths.MaxSocketPath - len(socketPath) + len(filepath.Base(socketPath))
	if room < 1 {
		return found.WithFix("Use a shorter directory: this one leaves no room for a socket's name.")
	}
	return found.WithFix("Set Config.SocketName to a name of at most %d bytes that no other driver uses.", room)
}

// SuspectEndpoint checks that the advertised path can be the socket that we talk to. What lies
// above the kubelet's root is compared only if the kubelet has told us its root, since it may be a symlink.
func (s *Setup) SuspectEndpoint() *api.Problem {
	m := s.table()
	if !m.inPod || m.driver.MountPoint == "" {
		return nil
	}
	endpoint := path.Clean(s.Endpoint)
	rest, belowRoot := m.belowRoot(m.driver)
	if !belowRoot {
		rest = m.driver.Path
	}
	root, plausible := strings.CutSuffix(endpoint, rest)
	switch {
	case !belowRoot && !isPrivate(m.driver):
		// Any directory on the way may be a symlink, such as /var/run, so only the most common mistake is certain.
		plausible = plausible || endpoint != path.Clean(s.DriverSocket)
	case plausible && s.HostRegistryDir != "":
		plausible = root == s.guessRoot() || m.root.Path != "" && root == m.root.Path
	}
	if plausible {
		return nil
	}
	return new(s.wrongEndpoint("the advertised endpoint " + s.Endpoint + " does not seem to be the driver's socket on the host"))
}

// ExplainOtherDirectory is for a driver that listens in another directory than the one in which the kubelet found the previous pod's.
func (s *Setup) ExplainOtherDirectory() api.Problem {
	return s.wrongEndpoint("the advertised endpoint " + s.Endpoint + " is the previous pod's driver, and this pod's driver listens in another directory")
}

// DriverSocketIsPrivate says whether the driver's socket is in a directory that belongs to this pod alone.
func (s *Setup) DriverSocketIsPrivate() bool {
	m := s.table()
	return m.inPod && isPrivate(m.driver)
}

// wrongEndpoint adds the likely right value, if the mounts reveal it.
func (s *Setup) wrongEndpoint(message string) api.Problem {
	found, m := problem.New(api.WrongEndpointPath, "%s", message), s.table()
	if !m.inPod || m.driver.MountPoint == "" {
		return found
	}
	if isPrivate(m.driver) {
		return found.WithFix("%s is not on a hostPath volume. Mount one there, such as %s/plugins/NAME, and set Config.Endpoint to the socket in it.", s.DriverSocket, s.guessRoot())
	}
	likely := s.guessDriverSocket()
	if likely == "" || likely == s.Endpoint {
		return found
	}
	return problem.New(api.WrongEndpointPath, "%s; on the host the socket is probably %s", message, likely).WithFix("Set Config.Endpoint=%s", likely)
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
