package socket

import "syscall"

// shutdown makes a listening socket refuse connections, whichever processes have it open.
func shutdown(fd uintptr) {
	_ = syscall.Shutdown(int(fd), syscall.SHUT_RD) // if this fails, the socket dies when its last descriptor is closed
}
