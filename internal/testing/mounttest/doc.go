// Package mounttest gives a test real bind mounts on Linux. It needs no root, and leaves the machine's mounts alone.
package mounttest
