//go:build !linux

package socket

// shutdown has nothing to do on Windows, where a child gets no copy of the socket.
func shutdown(uintptr) {}
