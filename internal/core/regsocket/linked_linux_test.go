package regsocket

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

var disk = Info{api.CSIPlugin, "disk.example.com", "/var/lib/kubelet/plugins/disk.example.com/csi.sock", []string{"1.0.0"}}

func open(t *testing.T, sys System, path string) *linkedSocket {
	s := openLinked(sys, path, NewService(disk, notify.NewSignal())).(*linkedSocket)
	t.Cleanup(func() { testutil.Check(t, s.Close()) })
	return s
}

// duringTakeOver returns a path whose owner was killed, and the system as a third process sees it if the
// standby does the first step of TakeOver just before that process looks at the standby's private socket.
func duringTakeOver(t *testing.T) (sys System, path string) {
	path = filepath.Join(testutil.Dir(t), "disk.example.com-reg.sock")
	owner, standby := open(t, Native(), path), open(t, Native(), path)
	testutil.Check(t, owner.Create())
	standby.Reserve()
	owner.stopListening()

	rename := sync.OnceFunc(func() { testutil.Check(t, os.Rename(standby.private, standby.slot)) })
	sys = Native()
	sys.Stat = func(name string) (fs.FileInfo, error) {
		if name == standby.private {
			rename()
		}
		return os.Stat(name)
	}
	return sys, path
}

func TestInspectSeesAStandbyThatIsTakingOver(t *testing.T) {
	sys, path := duringTakeOver(t)
	if found := open(t, sys, path).Inspect(t.Context()); found.Kind != OtherSocket && !found.Reserved {
		t.Errorf("the path looks free: %+v", found)
	}
}

func TestRemoveLeftoversSeesAStandbyThatIsTakingOver(t *testing.T) {
	sys, path := duringTakeOver(t)
	if removed := sys.RemoveLeftovers(filepath.Dir(path), disk.Endpoint, path); len(removed) > 0 {
		t.Errorf("it removed %v", removed)
	}
}

func TestCloseLeavesASlotThatCannotBeTested(t *testing.T) {
	path := filepath.Join(testutil.Dir(t), "disk.example.com-reg.sock")
	owner := openLinked(Native(), path, NewService(disk, notify.NewSignal()))
	testutil.Check(t, owner.Create())

	// The successor has no private name yet. A full queue stands for another user's socket, which root could open.
	testutil.Check(t, os.Remove(slotFor(path)))
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	testutil.Check(t, err)
	defer syscall.Close(fd)
	testutil.Check(t, errors.Join(syscall.Bind(fd, &syscall.SockaddrUnix{Name: slotFor(path)}), syscall.Listen(fd, 0)))
	testutil.Eventually(t, "the queue is full", func() bool { return Native().Inspect(path).Kind == socket.Unreachable })

	testutil.Check(t, owner.Close())
	if _, err := os.Stat(path); err != nil {
		t.Errorf("the successor has lost the path: %v", err)
	}
}

func TestLinkThatIsRemovedDuringInspectIsMissing(t *testing.T) {
	path := filepath.Join(testutil.Dir(t), "disk.example.com-reg.sock")
	testutil.Check(t, open(t, Native(), path).Create())
	sys := Native()
	sys.Lstat = func(name string) (fs.FileInfo, error) {
		if name == path {
			defer os.Remove(path)
		}
		return os.Lstat(name)
	}
	if found := open(t, sys, path).Inspect(t.Context()); found.Kind != Missing {
		t.Errorf("Inspect finds %+v", found)
	}
}

// after makes a link function call interfere before its first use.
func after(interfere func(), link func(from, to string) error) func(from, to string) error {
	interfere = sync.OnceFunc(interfere)
	return func(from, to string) error {
		interfere()
		return link(from, to)
	}
}

func TestCreateTriesAgainIfAPeerIsFaster(t *testing.T) {
	for _, name := range []string{"slot", "public name"} {
		sys, path := Native(), filepath.Join(testutil.Dir(t), "disk.example.com-reg.sock")
		peerCreates := func() { testutil.Check(t, open(t, Native(), path).Create()) }
		if name == "slot" {
			sys.Link = after(peerCreates, sys.Link)
		} else {
			sys.Symlink = after(peerCreates, sys.Symlink)
		}
		s := open(t, sys, path)
		if err := s.Create(); err != nil || s.Inspect(t.Context()).Kind != OwnSocket {
			t.Errorf("with a peer at the %s, Create returned %v, and Inspect finds %+v", name, err, s.Inspect(t.Context()))
		}
	}
}

func TestCreateLeavesAFileThatAppearsInTheMeantime(t *testing.T) {
	sys, path := Native(), filepath.Join(testutil.Dir(t), "disk.example.com-reg.sock")
	sys.Symlink = after(func() { testutil.Check(t, os.WriteFile(path, []byte("data"), 0o600)) }, sys.Symlink)
	err := open(t, sys, path).Create()
	if data, _ := os.ReadFile(path); err == nil || string(data) != "data" {
		t.Errorf("Create returned %v, and the file holds %q", err, data)
	}
}
