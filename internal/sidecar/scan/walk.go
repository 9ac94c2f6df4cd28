package scan

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/pkg/api"
)

// maxFiles stops a walk that was pointed at something other than a registry.
const maxFiles = 5000

var (
	errNotDir       = errors.New("it is not a directory")
	errTooManyFiles = errors.New("it holds thousands of files, so it is probably not a plugin registry")
)

// tree is what a walk found.
type tree struct {
	sockets    []string           // the paths worth dialing
	unreadable []api.PluginSocket // links and directories that we cannot see through
	links      []link
	// outward links lead out of what this container can see, probably to a directory.
	outward []string
}

// link is a symlink to a directory, with the sockets that are reached through it.
type link struct {
	path    string
	sockets []string
}

type walker struct {
	tree
	sys     socket.System
	files   int
	visited []fs.FileInfo
}

func walk(sys socket.System, dir string) (tree, error) {
	w := walker{sys: sys}
	if err := w.descend(dir); err != nil {
		return tree{}, fmt.Errorf("cannot scan %s: %w", dir, err)
	}
	// Links come last, so that a directory is known by its real path if it has one here.
	for i := range w.links {
		if err := w.follow(&w.links[i]); err != nil {
			return tree{}, fmt.Errorf("cannot scan %s: %w", w.links[i].path, err)
		}
	}
	return w.tree, nil
}

// descend reads a real directory at any depth. Like a kubelet that starts,
// it enters directories with dot names, though it ignores other such files.
func (w *walker) descend(dir string) error {
	entries, err := w.read(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			if err := w.skipUnreadable(path, w.descend(path)); err != nil {
				return err
			}
		} else if isLinkedDir := w.consider(path); isLinkedDir {
			w.links = append(w.links, link{path: path})
		}
	}
	return nil
}

// follow reads the top of a linked directory, which is all that the kubelet
// watches when the link appears. Going no deeper also rules out cycles.
func (w *walker) follow(l *link) error {
	entries, err := w.read(l.path)
	before := len(w.sockets)
	for _, entry := range entries {
		w.consider(filepath.Join(l.path, entry.Name()))
	}
	l.sockets = slices.Clone(w.sockets[before:])
	return w.skipUnreadable(l.path, err)
}

// consider notes path if it could be a socket, and says whether it leads to a directory.
func (w *walker) consider(path string) (isDir bool) {
	if strings.HasPrefix(filepath.Base(path), ".") {
		return false
	}
	info, err := w.sys.Describe(path)
	switch {
	case err != nil, w.sys.CouldBeSocket(info):
		w.sockets = append(w.sockets, path) // the dial decides
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path) // an empty one only makes the message poorer
		_, err := w.sys.Stat(path)
		w.unreadable = append(w.unreadable, unreachable(path, fmt.Errorf("a link to %s, which only the host may be able to follow: %w", target, err)))
		if !filepath.IsLocal(target) && !strings.HasSuffix(path, ".sock") && !strings.HasSuffix(target, ".sock") {
			w.outward = append(w.outward, path)
		}
	default:
		return info.IsDir()
	}
	return false
}

// read lists a directory by name, or gives nothing if it has been read before.
func (w *walker) read(dir string) ([]fs.DirEntry, error) {
	// Opening a named pipe would block.
	info, err := w.sys.Describe(dir)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, errNotDir
	case slices.ContainsFunc(w.visited, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }):
		return nil, nil
	}
	w.visited = append(w.visited, info)

	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	entries, err := file.ReadDir(maxFiles - w.files + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if w.files += len(entries); w.files > maxFiles {
		return nil, errTooManyFiles
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// skipUnreadable lets the walk go on past a subdirectory that cannot be read.
func (w *walker) skipUnreadable(dir string, err error) error {
	if errors.Is(err, errTooManyFiles) {
		return err
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.unreadable = append(w.unreadable, unreachable(dir, err))
	}
	return nil
}
