package socket_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// A child process holds such a copy from fork to exec, and drivers start mount all the time.
func TestClosedSocketIsDeadWhileACopyOfItsDescriptorIsOpen(t *testing.T) {
	path := filepath.Join(testutil.Dir(t), "a.sock")
	listener, err := socket.Listen(path)
	testutil.Check(t, err)
	duplicate, err := listener.(interface{ File() (*os.File, error) }).File()
	testutil.Check(t, err)
	defer duplicate.Close()

	testutil.Check(t, listener.Close())
	if found := socket.Native().Inspect(path); found.Kind != socket.Dead {
		t.Errorf("after Close, Inspect finds %+v", found)
	}
}
