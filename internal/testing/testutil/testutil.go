// Package testutil holds what the tests of several packages need.
package testutil

import (
	"context"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/registrar/registrar/internal/core/socket"
)

// Main runs a package's tests many at a time, since they mostly wait. A -parallel flag still wins.
func Main(m *testing.M) {
	if err := flag.Set("test.parallel", "12"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Dir is t.TempDir with a path that is short enough for sockets.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "r")
	Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Go runs a function until the test ends or stop is called, which waits for it.
func Go(t testing.TB, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// DeadSocket puts a socket that nobody listens on at path, in place of whatever is there.
func DeadSocket(t testing.TB, path string) {
	t.Helper()
	create := func(path string) {
		listener, err := socket.Listen(path)
		Check(t, err)
		Check(t, listener.Close())
	}
	if runtime.GOOS == "windows" { // where nothing of ours relies on renaming a socket
		_ = os.Remove(path)
		create(path)
		return
	}
	hidden := filepath.Join(filepath.Dir(path), "."+socket.NewID()) // the code under test may act on path at any moment
	create(hidden)
	_ = os.Remove(path)
	Check(t, os.Rename(hidden, path))
}

// WindowsLike misbehaves as Windows can: Stat fails on a socket, and a file without the socket bit is dialed too.
func WindowsLike() socket.System {
	return socket.System{
		Stat: func(path string) (fs.FileInfo, error) {
			info, err := os.Stat(path)
			if err == nil && info.Mode()&fs.ModeSocket != 0 {
				return nil, &fs.PathError{Op: "CreateFile", Path: path, Err: errors.New("the file cannot be accessed by the system")}
			}
			return info, err
		},
		Lstat:   os.Lstat,
		Windows: true,
	}
}
