package diagnose

import (
	"bufio"
	"io"
	"path"
	"strconv"
	"strings"
)

// maxMountinfo bounds what is read. A container that mounts the kubelet's root sees every volume of every pod.
const maxMountinfo = 16 << 20

// source is where a path of this container really is.
type source struct {
	device string
	// path lies within the device's file system, so on a separate disk it lacks that disk's mount point.
	path string
	// mountPoint is that of the mount that holds the path, and is empty if none was found.
	mountPoint string
}

// locate finds the source of each absolute path in a mountinfo file, in constant memory.
// It finds none unless it could read the whole file, since any later line may cover an earlier one.
func locate(mountinfo io.Reader, paths ...string) []source {
	sources := make([]source, len(paths))
	bounded := &io.LimitedReader{R: mountinfo, N: maxMountinfo}
	lines := bufio.NewScanner(bounded)
	for lines.Scan() {
		const deviceField, rootField, pointField = 2, 3, 4
		fields := strings.SplitN(lines.Text(), " ", pointField+2)
		if len(fields) <= pointField {
			continue
		}
		root, point := unescape(strings.TrimSuffix(fields[rootField], "//deleted")), unescape(fields[pointField])
		for i, wanted := range paths {
			if rest, inside := cutDir(wanted, point); inside && path.IsAbs(point) && len(point) >= len(sources[i].mountPoint) {
				sources[i] = source{device: fields[deviceField], path: path.Join("/", root, rest), mountPoint: point}
			}
		}
	}
	if lines.Err() != nil || bounded.N == 0 {
		clear(sources)
	}
	return sources
}

// cutDir returns the part of name below dir, from its slash on, if name is dir or lies in it.
func cutDir(name, dir string) (rest string, inside bool) {
	rest, inside = strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return rest, inside && (rest == "" || rest[0] == '/')
}

// unescape undoes the kernel's octal escapes, such as \040 for a space.
func unescape(field string) string {
	const escapeLen = len(`\040`)
	var out strings.Builder
	for i := 0; i < len(field); i++ {
		if field[i] == '\\' && i+escapeLen <= len(field) {
			if b, err := strconv.ParseUint(field[i+1:i+escapeLen], 8, 8); err == nil {
				out.WriteByte(byte(b))
				i += escapeLen - 1
				continue
			}
		}
		out.WriteByte(field[i])
	}
	return out.String()
}
