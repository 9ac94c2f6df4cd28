package process

import (
	"os"
	"os/exec"
	"syscall"
)

// prepare gives the process a group of its own, because a console event goes to a whole group.
func prepare(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// terminate sends Ctrl-Break, the only event that can be sent to one group. A Go program gets it as an interrupt.
func terminate(p *os.Process) error {
	generate := syscall.NewLazyDLL("kernel32.dll").NewProc("GenerateConsoleCtrlEvent")
	if sent, _, err := generate.Call(syscall.CTRL_BREAK_EVENT, uintptr(p.Pid)); sent == 0 {
		return err
	}
	return nil
}
