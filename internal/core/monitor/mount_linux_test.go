package monitor

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/registrar/registrar/internal/testing/mounttest"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// newMountedPod returns a pod whose driver serves in a mount of the directory host. Its monitor does not run yet.
func newMountedPod(t *testing.T) (p *pod, host string) {
	dir := testutil.Dir(t)
	host, mounted := filepath.Join(dir, "host"), filepath.Join(dir, "csi")
	mounttest.Bind(t, host, mounted)
	path := filepath.Join(mounted, "csi.sock")
	monitor, err := New(Config{Address: path})
	testutil.Check(t, err)
	p = &pod{t, monitor, path}
	p.serve(newDriver())
	return p, host
}

func TestLostDirectory(t *testing.T) {
	t.Parallel()
	mounttest.Run(t, func(t *testing.T) {
		for name, takeAway := range map[string]func(host string) error{
			"deleted": os.RemoveAll,
			"renamed": func(host string) error { return os.Rename(host, host+".old") }, // the socket still works for us
		} {
			t.Run(name, func(t *testing.T) {
				p, host := newMountedPod(t)
				testutil.Go(t, p.Monitor.Run)
				p.awaitReady()
				testutil.Check(t, takeAway(host))
				p.awaitProblem(api.DriverDirGone)
				p.expectProbe(name == "renamed") // a driver that answers must not be restarted
			})
		}
	})
}

// Run's watch may begin after the first successful probe. It must compare with the mount of that probe.
func TestDirectoryLostBeforeTheWatchBegins(t *testing.T) {
	t.Parallel()
	mounttest.Run(t, func(t *testing.T) {
		p, host := newMountedPod(t)
		p.expectProbe(true)
		testutil.Check(t, os.Rename(host, host+".old"))
		testutil.Go(t, p.Monitor.Run)
		p.awaitProblem(api.DriverDirGone)
	})
}

func TestSocketThatIsMountedItselfAndBoundAgain(t *testing.T) {
	t.Parallel()
	mounttest.Run(t, func(t *testing.T) {
		dir := testutil.Dir(t)
		host := &pod{T: t, path: filepath.Join(dir, "host.sock")}
		server := host.serve(newDriver())
		path := filepath.Join(dir, "mounted.sock")
		testutil.Check(t, errors.Join(os.WriteFile(path, nil, 0o600), syscall.Mount(host.path, path, "", syscall.MS_BIND, "")))
		defer func() { testutil.Check(t, syscall.Unmount(path, syscall.MNT_DETACH)) }()
		monitor, err := New(Config{Address: path})
		testutil.Check(t, err)
		p := &pod{t, monitor, path}
		defer testutil.Go(t, monitor.Run)()
		p.awaitReady()
		server.Kill()
		host.serve(newDriver())
		p.awaitProblem(api.DriverDirGone)
	})
}
