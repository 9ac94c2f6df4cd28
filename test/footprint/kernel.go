//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime reads a process's CPU clock, which counts nanoseconds over all its
// threads. /proc/PID/stat counts ticks of 10 ms, as much as an idle minute costs.
func cpuTime(pid int) (time.Duration, error) {
	const schedulerClock = 2 // The ID is built as clock_getcpuclockid builds it.
	var used unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used); err != nil {
		return 0, fmt.Errorf("read the CPU clock of process %d: %w", pid, err)
	}
	return time.Duration(used.Nano()), nil
}

// memory returns one line of a process's smaps_rollup, such as Rss, in bytes.
func memory(pid int, field string) (float64, error) {
	rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(rollup), "\n"+field+":")
	var kibibytes float64
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		return 0, fmt.Errorf("read %s of process %d: %w", field, pid, err)
	}
	return kibibytes * 1024, nil
}

// evict drops a file from the page cache.
func evict(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close())
}

// pause sleeps in the kernel, because Go rounds an idle program's timers up to a millisecond.
func pause(d time.Duration) {
	length := unix.NsecToTimespec(d.Nanoseconds())
	_ = unix.Nanosleep(&length, nil) // A signal only shortens it.
}
