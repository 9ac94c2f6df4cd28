// Package mount tells whether a directory that is mounted into a Linux container is still the one that the host has at that path.
package mount

import (
	"io"
	"io/fs"
	"os"

	"github.com/registrar/registrar/internal/shared/mountinfo"
)

// Dir is a directory as it was mounted when Watch was called. It is safe for concurrent use.
type Dir struct {
	open func() (io.ReadCloser, error)
	// mount holds the directory. It is the zero value if the directory cannot be lost.
	mount mountinfo.Entry
	// file is what was at the mount point.
	file fs.FileInfo
}

// Watch remembers which mount holds dir, which need not exist and may be a file. It keeps nothing open.
func Watch(dir string) *Dir { return watch(mountinfo.Open, dir) }

func watch(open func() (io.ReadCloser, error), dir string) *Dir {
	d := &Dir{open: open}
	table, err := open()
	if err != nil {
		return d
	}
	defer table.Close()
	// A mount that is already deleted would be so after a restart too, if the host's own path is such a mount.
	if found := mountinfo.MountsOf(table, mountinfo.Resolve(dir))[0]; found.Point != "/" && !found.Deleted {
		d.mount = found
		d.file, _ = os.Stat(found.Point) // without it, only an unmount goes unnoticed
	}
	return d
}

// Lost says what has happened to the directory's mount, such as "was deleted on the host", if only
// a restart of the container can help. Otherwise it returns "". It reports only changes since Watch,
// so one change causes at most one restart. It reads the mount table as far as the mount's line.
//
// A directory below the mount point is not lost when it is deleted, since it can come back at the same path.
// Lost cannot see that the host mounted or unmounted a file system over the source, and sees nothing on Windows.
func (d *Dir) Lost() string {
	if d.mount.Point == "" {
		return ""
	}
	table, err := d.open()
	if err != nil {
		return ""
	}
	defer table.Close()
	for now, err := range mountinfo.Entries(table) {
		switch {
		case err != nil:
			return ""
		case now.ID != d.mount.ID || now.Point != d.mount.Point: // another mount
		case now.Deleted:
			return "was deleted on the host"
		case now.Root != d.mount.Root:
			return "was moved to " + now.Root + " on the host"
		default:
			return ""
		}
	}
	// Before Linux 5.8 a reader can miss a line while other mounts change, so the table alone is no proof.
	if file, err := os.Stat(d.mount.Point); d.file != nil && (os.IsNotExist(err) || err == nil && !os.SameFile(file, d.file)) {
		return "is no longer mounted"
	}
	return ""
}
