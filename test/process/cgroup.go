package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CgroupV2 reports whether the machine has only the unified cgroup hierarchy.
func CgroupV2() bool {
	_, err := os.Stat("/sys/fs/cgroup/cgroup.controllers")
	return err == nil
}

// Cgroup returns the directory that has a process's files for a controller such as "memory".
func Cgroup(pid int, controller string) (string, error) {
	memberships, err := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid))
	if err != nil {
		return "", err
	}
	hierarchy := controller
	if CgroupV2() {
		hierarchy = ""
	}
	for line := range strings.Lines(string(memberships)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), hierarchy) {
			return filepath.Join("/sys/fs/cgroup", hierarchy, fields[2]), nil
		}
	}
	return "", fmt.Errorf("process %d is in no %s cgroup", pid, controller)
}
