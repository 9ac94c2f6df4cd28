package control

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestEachContainerHasItsOwnLocation(t *testing.T) {
	for _, test := range []struct{ got, want SocketLocation }{
		{locationFor("linux", "mnt:[4026532001]", "", "/tmp"), SocketLocation{[]string{"/dev/shm", "/tmp"}, "registrar-4026532001-"}},
		{locationFor("linux", "mnt:[7]", "", "/dev/shm/"), SocketLocation{[]string{"/dev/shm"}, "registrar-7-"}},
		{locationFor("windows", "", "", `C:\Temp`), SocketLocation{[]string{`C:\Temp`}, "registrar-"}},
		{locationFor("windows", "", `C:\hpc\`, `C:\Windows\Temp`), SocketLocation{[]string{`C:\hpc\`}, "registrar-"}},
	} {
		if !reflect.DeepEqual(test.got, test.want) {
			t.Errorf("got %+v, want %+v", test.got, test.want)
		}
	}
}

func listenIn(t *testing.T, location SocketLocation) (listener net.Listener, path string) {
	t.Helper()
	listener, err := location.Listen()
	testutil.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, listener.Addr().String()
}

func expectFound(t *testing.T, location SocketLocation, want string) {
	t.Helper()
	if got, err := location.Find(); got != want || errors.Is(err, ErrNoSidecar) != (want == "") {
		t.Errorf("Find gives %q, %v; want %q", got, err, want)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestACommandFindsItsOwnSidecarAlone(t *testing.T) {
	t.Parallel()
	dir := testutil.Dir(t)
	dirs := []string{filepath.Join(dir, "missing"), dir}
	ours, theirs := SocketLocation{dirs, "registrar-1-"}, SocketLocation{dirs, "registrar-11-"}
	_, theirPath := listenIn(t, theirs)
	expectFound(t, ours, "")

	listener, path := listenIn(t, ours)
	testutil.DeadSocket(t, filepath.Join(dir, "registrar-1-00000000.sock"))
	expectFound(t, ours, path)
	expectFound(t, theirs, theirPath)
	if info, err := os.Lstat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("the socket is not owner-only: %v, %v", info, err)
	}

	_, second := listenIn(t, ours)
	if _, err := ours.Find(); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), second) {
		t.Errorf("with two sidecars Find gives %v, want a choice of both", err)
	}
	testutil.Check(t, listener.Close())
	expectFound(t, ours, second)
	if exists(path) {
		t.Error("closing left the file")
	}
}

func TestListenRemovesOnlyDeadControlSockets(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(testutil.Dir(t), "[a")
	testutil.Check(t, os.Mkdir(dir, 0o700))
	kept := map[string]bool{
		"registrar-42-0123abcd.sock": false, "registrar-0123abcd.sock": false, "registrar--0123abcd.sock": false,
		"registrar-other.sock": true, "csi.sock": true,
	}
	for name := range kept {
		testutil.DeadSocket(t, filepath.Join(dir, name))
	}
	listenIn(t, SocketLocation{[]string{dir}, "registrar-1-"})
	for name, want := range kept {
		if got := exists(filepath.Join(dir, name)); got != want {
			t.Errorf("%s is kept: %t, want %t", name, got, want)
		}
	}
}

func TestListenAtReplacesADeadSocketAndNothingElse(t *testing.T) {
	t.Parallel()
	dir := testutil.Dir(t)
	path, file := filepath.Join(dir, "control.sock"), filepath.Join(dir, "notes")
	testutil.DeadSocket(t, path)
	testutil.Check(t, os.WriteFile(file, nil, 0o600))
	listener, err := ListenAt(path)
	testutil.Check(t, err)
	defer listener.Close()
	for path, want := range map[string]socket.Kind{path: socket.Live, file: socket.NotSocket} {
		if _, err := ListenAt(path); err == nil || socket.Native().Inspect(path).Kind != want {
			t.Errorf("%s was taken: %v", path, err)
		}
	}
}
