//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/registrar/registrar/test/process"
)

var errNoCgroup = fmt.Errorf("%w: a CPU limit needs root and the cgroup v1 cpu controller", errSkipped)

// cgroup is the directory of a CPU cgroup.
type cgroup string

// newCgroup makes a cgroup below the caller's, limited as the kubelet limits a container.
func newCgroup(millicores int) (cgroup, error) {
	if process.CgroupV2() { // there, a cgroup that has processes cannot limit its children
		return "", errNoCgroup
	}
	parent, err := process.Cgroup(os.Getpid(), "cpu")
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "footprint")
	if err != nil {
		return "", fmt.Errorf("%w: %w", errNoCgroup, err)
	}
	const periodMicroseconds = 100_000
	c := cgroup(dir)
	if err := errors.Join(c.set("cpu.cfs_period_us", periodMicroseconds), c.set("cpu.cfs_quota_us", periodMicroseconds*millicores/1000)); err != nil {
		return "", errors.Join(err, c.remove())
	}
	return c, nil
}

func (c cgroup) add(pid int) error { return c.set("cgroup.procs", pid) }

func (c cgroup) set(file string, value int) error {
	return os.WriteFile(filepath.Join(string(c), file), []byte(strconv.Itoa(value)), 0)
}

func (c cgroup) remove() error { return os.Remove(string(c)) }
