// Package paths turns paths as manifests write them into paths that work. It takes the
// operating system as a value, so the rules for Windows are tested everywhere.
package paths

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/registrar/registrar/pkg/winpath"
)

// MaxSocketPath is the longest path, in bytes, that Go binds or dials on Linux and on Windows.
const MaxSocketPath = 107

// Rules are one system's rules for paths.
type Rules struct {
	Windows bool
	// Drive is where Windows looks for a path that names no drive: that of the working directory.
	Drive string
}

// For returns the rules of this process, if it ran on goos.
func For(goos string) Rules {
	if goos != "windows" {
		return Rules{}
	}
	rules := Rules{Windows: true}
	if dir, err := os.Getwd(); err == nil && len(filepath.VolumeName(dir)) == len("C:") {
		rules.Drive = filepath.VolumeName(dir)
	}
	return rules
}

// Endpoint returns the path of a plugin's socket in the form that the kubelet can dial.
func (r Rules) Endpoint(given string) (string, error) {
	if given == "" {
		return "", errors.New("it is required: give the path of the driver's socket on the host, such as /var/lib/kubelet/plugins/NAME/csi.sock")
	}
	r.Drive = "" // the kubelet does not share our working directory
	endpoint, err := r.Socket(given)
	switch {
	case err != nil:
		return "", err
	case !r.Windows && !path.IsAbs(endpoint):
		return "", fmt.Errorf("%q is relative: give the socket's whole path on the host, from /", given)
	case strings.ContainsAny(endpoint, "?#%"):
		return "", fmt.Errorf("%q has a ?, # or %%, which the kubelet reads as part of a URL: rename the socket or its directory", given)
	}
	return endpoint, nil
}

// Address returns where a plugin listens: a socket's path, or else a gRPC target.
func (r Rules) Address(given string) (address string, isPath bool, err error) {
	switch {
	case given == "":
		return "", false, errors.New("it is empty: give the path of the driver's socket in this container")
	case isTarget(given):
		// Drivers take tcp://host:port as their endpoint, but gRPC knows no such scheme.
		target, _ := cutScheme(given, "tcp")
		if target == "" {
			return "", false, fmt.Errorf("%q has no address: add host:port", given)
		}
		return target, false, CheckExpanded(given)
	}
	address, err = r.Socket(given)
	return address, true, err
}

// isTarget recognizes host:port and scheme:rest, other than the schemes and drive letters of paths.
func isTarget(address string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(address), ":")
	isDrive := len(scheme) == 1 && unicode.IsLetter(rune(scheme[0]))
	return found && !isDrive && scheme != "unix" && scheme != "npipe" && !strings.ContainsAny(scheme, `/\"'`)
}

// cutScheme removes "scheme:" or "scheme://", in either case.
func cutScheme(given, scheme string) (rest string, found bool) {
	before, rest, found := strings.Cut(given, ":")
	if !found || !strings.EqualFold(before, scheme) {
		return given, false
	}
	return strings.TrimPrefix(rest, "//"), true
}

// Local returns the path of one of this process's own files.
func (r Rules) Local(given string) (string, error) {
	if r.Windows {
		return winpath.NormalizeOn(cmp.Or(r.Drive, "c:"), given)
	}
	if err := CheckExpanded(given); err != nil {
		return "", err
	}
	if strings.ContainsFunc(given, unicode.IsControl) {
		return "", fmt.Errorf("%q has a control character: check the YAML for a stray line break or escape", given)
	}
	if _, isPipe := cutScheme(given, "npipe"); isPipe {
		return "", fmt.Errorf("%q is a Windows named pipe: give the path of a Unix socket", given)
	}
	if given, _ = cutScheme(given, "unix"); given == "" {
		return "", errors.New("it is empty: give a path")
	}
	// Not cleaned: ".." after a symlink means something else than it appears to.
	return given, nil
}

// Socket is Local for a path that must fit in a socket address.
func (r Rules) Socket(given string) (string, error) {
	local, err := r.Local(given)
	switch {
	case err != nil:
		return "", err
	case strings.HasSuffix(local, "/"):
		return "", fmt.Errorf("%q is a directory: add the socket's name, such as csi.sock", given)
	case len(local) > MaxSocketPath:
		return "", fmt.Errorf("%q has %d bytes, and a socket's path may have %d: move the socket to a shorter directory", local, len(local), MaxSocketPath)
	}
	return local, nil
}

// CheckSocketName says why the kubelet would not register a socket of this name.
func (r Rules) CheckSocketName(name string) error {
	switch {
	case strings.ContainsAny(name, `/\`):
		return fmt.Errorf("%q is a path: give a file name alone, such as disk.sock", name)
	case strings.HasPrefix(name, "."):
		return fmt.Errorf("%q starts with a dot, so the kubelet would ignore it: drop the dot", name)
	}
	// The kubelet dials this path as it dials an endpoint, so the same rules apply.
	_, err := r.Endpoint("/" + name)
	return err
}

// Canonical gives one result for all spellings of a path. Windows ignores case, and the kubelet assumes drive C.
func (r Rules) Canonical(name string) string {
	if r.Windows {
		name = strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "c:")
	}
	return path.Clean(name)
}

// Canonical is Rules.Canonical for the system that this program runs on.
func Canonical(name string) string { return Rules{Windows: runtime.GOOS == "windows"}.Canonical(name) }

// IsVisibleIn says whether a kubelet that watches dir would find a socket. Both paths are results of Local.
func (r Rules) IsVisibleIn(dir, socketPath string) bool {
	socketPath = r.Canonical(socketPath)
	return strings.HasPrefix(socketPath, strings.TrimSuffix(r.Canonical(dir), "/")+"/") && !strings.HasPrefix(path.Base(socketPath), ".")
}

// CheckExpanded rejects a $(VAR) that Kubernetes did not expand.
func CheckExpanded(value string) error {
	if _, rest, found := strings.Cut(value, "$("); found && strings.Contains(rest, ")") {
		return fmt.Errorf("%q has a variable that Kubernetes did not expand: define it in this container's env, above any variable that uses it", value)
	}
	return nil
}
