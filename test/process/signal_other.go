//go:build !windows

package process

import (
	"os"
	"os/exec"
	"syscall"
)

func prepare(*exec.Cmd) {}

func terminate(p *os.Process) error { return p.Signal(syscall.SIGTERM) }
