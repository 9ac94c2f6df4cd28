package socket_test

import (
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
