package keep

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/core/socket"
)

// directory is what the Keepers of one path share, across pods and releases:
//
//	csi.sock                 the path
//	.drv-59d364c5-81f3       a hard link to each live socket: a hash of the path's name, and the inode number
//
// Locks on bytes of the directory say which Keepers run, and which socket each has claimed for its pod.
// Unlike a file, a lock ends with its process, and needs no write access.
type directory struct {
	path, prefix string
	// pod tells this pod's locks from those of other pods.
	pod int64
	// open holds the locks. It is nil while the directory cannot be opened.
	open   *os.File
	opened fs.FileInfo
}

// relinkDelay lets someone delete the directory, which would fail if the link came back at once.
const relinkDelay = 500 * time.Millisecond

var linkSuffix = regexp.MustCompile(`^[0-9a-f]+(-[0-9a-f]{8})?$`)

func newDirectory(path string, podStarted time.Time) directory {
	sum := sha256.Sum256([]byte(filepath.Base(path)))
	d := directory{path: path, prefix: fmt.Sprintf(".drv-%x-", sum[:4]), pod: rand.Int64N(lockRange)}
	if !podStarted.IsZero() {
		d.pod = podStarted.UnixMicro() % lockRange // the same in each of the pod's containers
	}
	return d
}

func (d *directory) isLink(name string) bool {
	suffix, ok := strings.CutPrefix(name, d.prefix)
	return ok && linkSuffix.MatchString(suffix)
}

func (d *directory) linkName(h *held) string { return fmt.Sprintf("%s%x", d.prefix, h.inode) }

func (d *directory) join(name string) string { return filepath.Join(filepath.Dir(d.path), name) }

// link gives the socket its hard link, unless it has that.
func (d *directory) link(h *held) {
	path := d.join(d.linkName(h))
	if _, err := os.Lstat(path); err == nil {
		h.linked, h.linkErr, h.relinkAt = true, nil, time.Time{}
		return
	}
	if h.linked {
		h.linked, h.relinkAt = false, time.Now().Add(relinkDelay)
	}
	if time.Now().Before(h.relinkAt) {
		return
	}
	err := linkSocket(h, path)
	if errors.Is(err, fs.ErrExist) {
		err = nil // another Keeper was faster
	}
	h.linked, h.linkErr, h.relinkAt = err == nil, err, time.Time{}
}

// links lists the links that are sockets. Anything else of such a name is not ours.
func (d *directory) links() (paths []string) {
	entries, _ := os.ReadDir(d.join(".")) // a directory that cannot be read holds nothing for us
	for _, entry := range entries {
		if d.isLink(entry.Name()) && entry.Type() == fs.ModeSocket {
			paths = append(paths, d.join(entry.Name()))
		}
	}
	return paths
}

// liveLinks removes the links whose processes have ended, and returns the rest.
func (d *directory) liveLinks() (live []string) {
	for _, path := range d.links() {
		if h, err := openSocket(path); err == nil { // a link's own path may be too long to dial
			if socket.Native().Inspect(h.address).Kind == socket.Dead {
				_ = os.Remove(path) // the next call tries again
			} else {
				live = append(live, path)
			}
			h.close()
		}
	}
	return live
}

func (d *directory) removeLinks() {
	for _, path := range d.links() {
		_ = os.Remove(path) // or the next Keeper does
	}
}

var errPathChanged = errors.New("another process has just changed the path")

// putBack makes the path lead to h. dead is the socket to replace, or nil for a missing path.
// A driver may bind at any moment, so neither way can remove its socket.
func (d *directory) putBack(h *held, dead fs.FileInfo) error {
	if dead == nil {
		return linkSocket(h, d.path)
	}
	if link, err := os.Lstat(d.path); err == nil && link.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s is a symbolic link", d.path)
	}
	spare := d.join(d.linkName(h) + "-" + socket.NewID())
	if err := linkSocket(h, spare); err != nil {
		return err
	}
	defer os.Remove(spare)
	if err := exchange(spare, d.path); err != nil {
		return err
	}
	if removed, err := os.Lstat(spare); err == nil && !socket.Same(removed, dead) {
		return errors.Join(errPathChanged, exchange(spare, d.path))
	}
	return nil
}

// takeBack removes the path if that still leads to h, whose process has ended. A socket that is bound meanwhile stays.
func (d *directory) takeBack(h *held) {
	spare := d.join(d.linkName(h) + "-" + socket.NewID())
	if file, err := os.Lstat(d.path); err != nil || !h.is(file) || os.Rename(d.path, spare) != nil {
		return
	}
	defer os.Remove(spare)
	if file, err := os.Lstat(spare); err == nil && !h.is(file) {
		_ = os.Link(spare, d.path) // this fails only if yet another driver has bound
	}
}
