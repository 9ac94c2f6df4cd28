// Package mountinfo reads the mount table of a Linux container, to tell where its paths are on the host.
package mountinfo

import (
	"bufio"
	"io"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxMountinfo bounds what is read. A container that mounts the kubelet's root sees every volume of every pod.
const maxMountinfo = 16 << 20

// Open opens the mount table of this process. It fails on every system but Linux.
func Open() (io.ReadCloser, error) { return os.Open("/proc/self/mountinfo") }

// Entry is one line of a mount table.
type Entry struct {
	ID, Device string
	// Root is the mounted directory, as a path within the device's file system.
	Root    string
	Deleted bool
	Point   string
}

// Entries yields the lines of a mount table, and then an error if it could not read them all.
func Entries(table io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		bounded := &io.LimitedReader{R: table, N: maxMountinfo}
		lines := bufio.NewScanner(bounded)
		for lines.Scan() {
			const idField, deviceField, rootField, pointField = 0, 2, 3, 4
			fields := strings.SplitN(lines.Text(), " ", pointField+2)
			if len(fields) <= pointField {
				continue
			}
			root, deleted := strings.CutSuffix(fields[rootField], "//deleted")
			if !yield(Entry{fields[idField], fields[deviceField], unescape(root), deleted, unescape(fields[pointField])}, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(Entry{}, err)
		} else if bounded.N == 0 {
			yield(Entry{}, bufio.ErrTooLong)
		}
	}
}

// Source is where a path of this container really is.
type Source struct {
	Device string
	// Path lies within the device's file system, so on a separate disk it lacks that disk's mount point.
	Path string
	// MountPoint is that of the mount that holds the path, and is empty if none was found.
	MountPoint string
}

// Locate finds the source of each absolute path in a mount table, in constant memory.
func Locate(table io.Reader, paths ...string) []Source {
	sources := make([]Source, len(paths))
	for i, found := range MountsOf(table, paths...) {
		if found.Point != "" {
			rest, _ := CutDir(paths[i], found.Point)
			sources[i] = Source{Device: found.Device, Path: path.Join("/", found.Root, rest), MountPoint: found.Point}
		}
	}
	return sources
}

// MountsOf finds the mount that holds each path. It finds none unless it could read
// the whole table, since any later line may cover an earlier one.
func MountsOf(table io.Reader, paths ...string) []Entry {
	found := make([]Entry, len(paths))
	for line, err := range Entries(table) {
		if err != nil {
			clear(found)
			break
		}
		for i, wanted := range paths {
			if _, inside := CutDir(wanted, line.Point); inside && path.IsAbs(line.Point) && len(line.Point) >= len(found[i].Point) {
				found[i] = line
			}
		}
	}
	return found
}

// Resolve makes a path absolute and follows its symbolic links, since the mount table has none.
// A part at the end that does not exist stays as it is.
func Resolve(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(Resolve(parent), filepath.Base(name))
	}
	return name
}

// CutDir returns the part of name below dir, from its slash on, if name is dir or lies in it.
func CutDir(name, dir string) (rest string, inside bool) {
	rest, inside = strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return rest, inside && (rest == "" || rest[0] == '/')
}

// unescape undoes the only escapes that the kernel writes in a path.
var unescape = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace
