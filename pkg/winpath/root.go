package winpath

import (
	"errors"
	"fmt"
	"strings"
)

const separator = `\`

// Each error in this package continues a sentence that starts with the path.
var (
	errEmpty         = errors.New("is empty: is a template value or a variable unset?")
	errRelative      = errors.New(`is relative: start it with a drive, such as C:\, or with a separator`)
	errURLHost       = errors.New("is relative: after unix:// comes a drive or a third slash")
	errDriveRelative = errors.New("is relative to a drive's current directory: put a backslash after the colon, and check that no shell or template drops backslashes")
	errPipe          = errors.New("is a named pipe, and the kubelet dials only Unix sockets: give the path of a socket file")
	errShare         = errors.New(`is on a network share, where a Unix socket cannot be reached: if it is meant to be local, start it with a drive, such as C:\, or with a single separator`)
	errDevice        = errors.New(`names a device or a volume, not a file on a drive: start it with a drive, such as C:\`)
)

// trimScheme removes a unix: scheme and rejects any other.
func trimScheme(path string) (string, error) {
	scheme, rest, found := strings.Cut(path, ":")
	switch {
	case !found || !isScheme(scheme):
		return path, nil
	case strings.EqualFold(scheme, "npipe"):
		return "", errPipe
	case !strings.EqualFold(scheme, "unix"):
		return "", fmt.Errorf("starts with %s, and the only scheme of a socket file is unix: give the file's path", quote(scheme+":"))
	}
	// Templates that turn slashes into backslashes also change those of the scheme.
	if len(rest) < 2 || (rest[:2] != "//" && rest[:2] != `\\`) {
		return rest, nil
	}
	rest = rest[2:]
	if rest != "" && !hasDrive(rest) && rest[0] != '/' && rest[0] != '\\' {
		return "", errURLHost
	}
	return rest, nil
}

// splitDrive splits a path whose separators are all backslashes into its
// drive, which is empty if it has none, and the names below the root.
func splitDrive(path string) (drive string, names []string, err error) {
	names = strings.FieldsFunc(path, func(r rune) bool { return r == '\\' })
	leading := len(path) - len(strings.TrimLeft(path, separator))

	if len(names) > 0 && isDevicePrefix(leading, names[0]) {
		names = names[1:]
		if err := checkDevice(names); err != nil {
			return "", nil, err
		}
	}
	switch {
	case path == "":
		return "", nil, errEmpty
	case len(names) == 0:
		return "", nil, nil
	case isDrive(names[0]): // URLs put a slash before the drive.
		return names[0], names[1:], nil
	case hasDrive(names[0]):
		return "", nil, errDriveRelative
	case leading == 0:
		return "", nil, errRelative
	case hasSeparatorShorterThan(leading, path):
		return "", nil, errShare
	}
	return "", names, nil
}

// isDevicePrefix recognizes \\?\, \\.\ and \??\ by the number of leading
// separators and the first name.
func isDevicePrefix(leading int, first string) bool {
	return leading >= 2 && (first == "?" || first == ".") || leading >= 1 && first == "??"
}

// checkDevice rejects whatever follows a device prefix, except a drive.
func checkDevice(names []string) error {
	switch {
	case len(names) == 0:
		return errDevice
	case hasDrive(names[0]):
		return nil
	case strings.EqualFold(names[0], "pipe"):
		return errPipe
	case strings.EqualFold(names[0], "UNC"):
		return errShare
	}
	return errDevice
}

// hasSeparatorShorterThan reports whether two names are joined by fewer than
// width backslashes. That tells \\server\share from \\var\\lib.
func hasSeparatorShorterThan(width int, path string) bool {
	rest := strings.Trim(path, separator)
	for {
		at := strings.Index(rest, separator)
		if at < 0 {
			return false
		}
		next := strings.TrimLeft(rest[at:], separator)
		if len(rest)-at-len(next) < width {
			return true
		}
		rest = next
	}
}

func isDrive(s string) bool { return len(s) == 2 && hasDrive(s) }

func hasDrive(s string) bool { return len(s) >= 2 && strings.Contains(letters, s[:1]) && s[1] == ':' }

// isScheme follows the URL syntax, except that one letter alone is a drive.
func isScheme(s string) bool {
	return len(s) > 1 && strings.Contains(letters, s[:1]) && consistsOf(s, letters+digits+"+-.")
}
