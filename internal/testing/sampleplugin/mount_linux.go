package sampleplugin

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func mountEmpty(target string) error { return mount("tmpfs", target, "tmpfs", 0, "size=16m") }

func mountBind(source, target string) error { return mount(source, target, "", unix.MS_BIND, "") }

// mount does nothing the second time, since the kubelet repeats its calls.
func mount(source, target, fileSystem string, flags uintptr, options string) error {
	if isMounted(target) {
		return nil
	}
	if err := os.MkdirAll(target, 0o750); err != nil {
		return err
	}
	return os.NewSyscallError("mount", unix.Mount(source, target, fileSystem, flags, options))
}

func unmount(target string) error {
	if !isMounted(target) {
		return nil
	}
	return os.NewSyscallError("unmount", unix.Unmount(target, 0))
}

// isMounted can go by the device, since every volume is a file system of its own.
func isMounted(target string) bool {
	var dir, parent unix.Stat_t
	return unix.Stat(target, &dir) == nil && unix.Stat(filepath.Dir(target), &parent) == nil && dir.Dev != parent.Dev
}
