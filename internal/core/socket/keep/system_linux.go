package keep

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const descriptors = "/proc/self/fd"

func isSupported() bool {
	_, err := os.Stat(descriptors)
	return err == nil
}

// openSocket needs no access to the socket, and does not connect.
func openSocket(path string) (*held, error) {
	file, err := os.OpenFile(path, unix.O_PATH, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil || info.Mode().Type() != fs.ModeSocket {
		_ = file.Close()
		return nil, syscall.ENOTSOCK
	}
	address := fmt.Sprintf("%s/%d", descriptors, file.Fd())
	return &held{file: file, info: info, inode: info.Sys().(*syscall.Stat_t).Ino, address: address}, nil
}

// linkSocket fails if path exists, and for a socket that has no name left.
func linkSocket(h *held, path string) error {
	return unix.Linkat(unix.AT_FDCWD, h.address, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

// exchange swaps two files in one step.
func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

func isWritable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }

// setLock takes or ends a shared lock on one byte. Where that fails, the other Keepers act as if we were not there.
func setLock(dir *os.File, at int64, on bool) {
	lock := unix.Flock_t{Type: unix.F_UNLCK, Start: at, Len: 1}
	if on {
		lock.Type = unix.F_RDLCK
	}
	_ = unix.FcntlFlock(dir.Fd(), unix.F_OFD_SETLK, &lock)
}

// findLock returns a byte in the range that is locked through another descriptor.
func findLock(dir *os.File, first, length int64) (at int64, found bool) {
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: first, Len: length}
	err := unix.FcntlFlock(dir.Fd(), unix.F_OFD_GETLK, &lock)
	return lock.Start, err == nil && lock.Type != unix.F_UNLCK
}

// birthTime returns when a file was created, or the zero time if its file system does not say.
func birthTime(path string) time.Time {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 || stat.Btime.Sec == 0 {
		return time.Time{}
	}
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
}
