//go:build !linux

package socket

// shutdown does nothing. On Windows, the only other system of a node, a child gets no copy of the socket.
func shutdown(uintptr) {}
