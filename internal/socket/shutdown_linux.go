package socket

import "syscall"

// shutdown makes a listening socket refuse connections, whichever processes have it open.
func shutdown(fd uintptr) {
	_ = syscall.Shutdown(int(fd), syscall.SHUT_RD) // the socket still dies with its last descriptor
}
