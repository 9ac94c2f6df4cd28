package health

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/registrar/registrar/internal/testing/mounttest"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestLostDirectory(t *testing.T) {
	t.Parallel()
	mounttest.Run(t, func(t *testing.T) {
		for name, takeAway := range map[string]func(host string) error{
			"deleted": os.RemoveAll,
			"renamed": func(host string) error { return os.Rename(host, host+".old") }, // the socket still works for us
		} {
			t.Run(name, func(t *testing.T) {
				dir := testutil.Dir(t)
				host, mounted := filepath.Join(dir, "host"), filepath.Join(dir, "csi")
				mounttest.Bind(t, host, mounted)
				path := filepath.Join(mounted, "csi.sock")
				monitor, err := New(Config{Address: path})
				testutil.Check(t, err)
				p := &pod{t, monitor, path}
				p.serve(newDriver())
				testutil.Go(t, monitor.Run)
				p.awaitReady()
				testutil.Check(t, takeAway(host))
				p.awaitProblem(api.DriverDirGone)
				p.expectProbe(false)
			})
		}
	})
}
