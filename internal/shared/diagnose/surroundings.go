package diagnose

import (
	"io"
	"os"
	"runtime"
	"strings"
)

// surroundings is what a process can see of where it runs.
type surroundings struct {
	goos, program, hostname string
	getenv                  func(string) string
	// hosts and resolvConf are the starts of those files in /etc.
	hosts, resolvConf string
	mounts            mounts
}

func ownSurroundings() surroundings {
	// Each of these is empty on failure, which only makes the command longer.
	program, _ := os.Executable()
	hostname, _ := os.Hostname()
	return surroundings{
		goos: runtime.GOOS, program: program, hostname: hostname, getenv: os.Getenv,
		hosts: readStart("/etc/hosts"), resolvConf: readStart("/etc/resolv.conf"), mounts: readOwnMounts("/", ""),
	}
}

// inPod needs the kubelet's variable where there is no mount table, as on Windows.
func (s surroundings) inPod() bool {
	return s.mounts.inPod || s.getenv("KUBERNETES_SERVICE_HOST") != ""
}

func readStart(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4<<10))
	return string(start)
}

// podNameFromHostname returns the host name if it is the pod's name. It is not with hostNetwork, if it
// was cut at 63 characters, or with spec.hostname, whose value lacks the suffix that a controller adds.
func (s surroundings) podNameFromHostname() string {
	const maxHostname, randomLen, randomLetters = 63, 5, "bcdfghjklmnpqrstvwxz2456789"
	ownNetwork := strings.HasPrefix(s.hosts, "# Kubernetes-managed hosts file.\n")
	if s.goos == "windows" {
		ownNetwork = s.getenv("CONTAINER_SANDBOX_MOUNT_POINT") == "" // set in HostProcess containers
	}
	dash := strings.LastIndex(s.hostname, "-")
	suffix := s.hostname[dash+1:]
	isOrdinal := strings.Trim(suffix, "0123456789") == ""
	isRandom := len(suffix) == randomLen && strings.Trim(suffix, randomLetters) == ""
	if ownNetwork && len(s.hostname) < maxHostname && dash > 0 && (isOrdinal || isRandom) {
		return s.hostname
	}
	return ""
}

// namespaceFromDNS reads the search list of cluster DNS: NAMESPACE.svc.DOMAIN svc.DOMAIN DOMAIN.
func (s surroundings) namespaceFromDNS() string {
	for line := range strings.Lines(s.resolvConf) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[0] == "search" && strings.HasPrefix(fields[2], "svc.") {
			if namespace, rest, _ := strings.Cut(fields[1], "."); rest == fields[2] {
				return namespace
			}
		}
	}
	return ""
}
