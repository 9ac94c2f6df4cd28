package regsocket

import (
	"fmt"
	"path/filepath"
	"syscall"
)

// DirOf identifies the directory that holds a socket by its device and inode, which are the same in every
// container that mounts it. It returns "" for an address that is not a path, or if there is no such directory.
func DirOf(address string) string {
	var dir syscall.Stat_t
	if !filepath.IsAbs(address) || syscall.Stat(filepath.Dir(address), &dir) != nil {
		return ""
	}
	return fmt.Sprintf("%d:%d", dir.Dev, dir.Ino)
}
