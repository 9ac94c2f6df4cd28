// Package registry lists the plugin sockets in a registry directory, and finds the conflicts between them.
// It looks for sockets as the kubelet does, and asks each for GetInfo and for nothing else.
package registry

import (
	"context"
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

// Listing is what a registry directory holds.
type Listing struct {
	// Sockets are sorted by path. They include the links and directories that cannot be read.
	Sockets []api.PluginSocket
	// linkedDirs are symlinks to directories. hostLinks lead out of what this container can see, probably to a directory.
	linkedDirs, hostLinks []string
}

// List asks every socket below dir, apart from the paths for which skip returns true. skip may be nil.
// It fails only if dir itself cannot be read, if it holds far more files than a registry would, or if ctx ends.
func List(ctx context.Context, sys socket.System, dir string, skip func(path string) bool) (Listing, error) {
	w := walker{sys: sys, Listing: Listing{Sockets: []api.PluginSocket{}}}
	err := w.walk(dir, true)
	// Links come last, so that a directory is known by its real path if it has one here.
	slices.Sort(w.linkedDirs)
	for _, link := range w.linkedDirs {
		w.walkBelow(link, false)
	}
	if w.files > maxFiles {
		err = errTooManyFiles
	}
	if err != nil {
		return Listing{}, fmt.Errorf("cannot scan %s: %w", dir, err)
	}
	if skip != nil {
		w.candidates = slices.DeleteFunc(w.candidates, skip)
	}
	w.Sockets = append(w.Sockets, askAll(ctx, sys, w.candidates)...)
	slices.SortFunc(w.Sockets, func(a, b api.PluginSocket) int { return strings.Compare(a.Socket, b.Socket) })
	return w.Listing, ctx.Err()
}

type walker struct {
	Listing
	sys socket.System
	// candidates are the paths that are worth dialing.
	candidates []string
	files      int
	visited    []fs.FileInfo
}

// walk enters directories with dot names, as a starting kubelet does, and ignores other such files.
// deep is false behind a link, where the kubelet watches only the top. That also rules out cycles.
func (w *walker) walk(dir string, deep bool) error {
	entries, err := w.read(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir() && deep:
			w.walkBelow(path, true)
		case IsVisible(entry.Name()):
			if isDir := w.consider(path); isDir && deep {
				w.linkedDirs = append(w.linkedDirs, path)
			}
		}
	}
	return err
}

// walkBelow lets the walk go on past a subdirectory that cannot be read.
func (w *walker) walkBelow(dir string, deep bool) {
	if err := w.walk(dir, deep); err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.Sockets = append(w.Sockets, unreachable(dir, err))
	}
}

// IsVisible says whether the kubelet looks at a file with this name.
func IsVisible(name string) bool { return !strings.HasPrefix(name, ".") }

// consider notes path if it could be a socket, and says whether it leads to a directory.
func (w *walker) consider(path string) (isDir bool) {
	info, err := w.sys.Describe(path)
	switch {
	case err != nil, w.sys.CouldBeSocket(info):
		w.candidates = append(w.candidates, path) // the dial decides
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path) // an empty target only makes the message poorer
		_, err := w.sys.Stat(path)
		w.Sockets = append(w.Sockets, unreachable(path, fmt.Errorf("a link to %s, which only the host may be able to follow: %w", target, err)))
		if !filepath.IsLocal(target) && !strings.HasSuffix(path, ".sock") && !strings.HasSuffix(target, ".sock") {
			w.hostLinks = append(w.hostLinks, path)
		}
	default:
		return info.IsDir()
	}
	return false
}

// read lists a directory, unless it has been read before or the walk has seen too many files.
func (w *walker) read(dir string) ([]fs.DirEntry, error) {
	switch info, err := w.sys.Describe(dir); {
	case err != nil:
		return nil, err
	case !info.IsDir(): // opening a named pipe would block
		return nil, errNotDir
	case w.files > maxFiles, slices.ContainsFunc(w.visited, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }):
		return nil, nil
	default:
		w.visited = append(w.visited, info)
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	entries, err := file.ReadDir(maxFiles + 1)
	if w.files += len(entries); errors.Is(err, io.EOF) {
		return nil, nil
	}
	return entries, err
}
