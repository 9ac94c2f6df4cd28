//go:build !linux

package regsocket

// DirOf returns "", because only Linux is known to identify a directory alike in every container.
func DirOf(string) string { return "" }
