package socket_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// Without its file, the next look would take the same socket for a new one.
func TestInspectDescribesASocketThatAppearsBeforeTheDial(t *testing.T) {
	path := filepath.Join(testutil.Dir(t), "a.sock")
	listen := sync.OnceFunc(func() {
		listener, err := socket.Listen(path)
		testutil.Check(t, err)
		t.Cleanup(func() { _ = listener.Close() })
	})
	system := socket.Native()
	system.Lstat = func(name string) (fs.FileInfo, error) {
		defer listen()
		return os.Lstat(name)
	}
	if found := system.Inspect(path); found.Kind != socket.Live || found.Info == nil {
		t.Errorf("Inspect finds %+v", found)
	}
}

// plainFile hides that a file is a socket, as a container's mount on Windows might.
type plainFile struct{ fs.FileInfo }

func (f plainFile) Mode() fs.FileMode { return f.FileInfo.Mode() &^ fs.ModeSocket }

func TestOnlyAKnownSocketIsEverRemoved(t *testing.T) {
	hideMode := func(path string) (fs.FileInfo, error) {
		info, err := os.Lstat(path)
		return plainFile{info}, err
	}
	fail := func(string) (fs.FileInfo, error) { return nil, errors.New("the file cannot be accessed by the system") }
	for name, test := range map[string]struct {
		system   socket.System
		seesMode bool
	}{
		"native":        {socket.Native(), true},
		"Windows":       {testutil.WindowsLike(), true},
		"a hidden mode": {socket.System{Windows: true, Stat: hideMode, Lstat: hideMode}, false},
		"no Stat works": {socket.System{Windows: true, Stat: fail, Lstat: fail}, false},
	} {
		dir := testutil.Dir(t)
		live, dead, empty := filepath.Join(dir, "live"), filepath.Join(dir, "dead"), filepath.Join(dir, "empty")
		listener, err := socket.Listen(live)
		testutil.Check(t, err)
		testutil.DeadSocket(t, dead)
		testutil.Check(t, os.WriteFile(empty, nil, 0o600))
		if kind := test.system.Inspect(live).Kind; kind != socket.Live {
			t.Errorf("%s: a live socket is of the kind %d", name, kind)
		}
		test.system.RemoveStale([]string{live, dead, empty})
		for path, kept := range map[string]bool{live: true, dead: !test.seesMode, empty: true} {
			if _, err := os.Lstat(path); (err == nil) != kept {
				t.Errorf("%s: %s is kept: %t", name, path, !kept)
			}
		}
		testutil.Check(t, listener.Close())
	}
}
