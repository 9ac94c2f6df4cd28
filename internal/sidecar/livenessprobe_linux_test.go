package sidecar

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/registrar/registrar/internal/testing/mounttest"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestLivenessProbeExitsWhenItsDirectoryIsLost(t *testing.T) {
	t.Parallel()
	mounttest.Run(t, func(t *testing.T) {
		dir := testutil.Dir(t)
		host, mounted := filepath.Join(dir, "host"), filepath.Join(dir, "csi")
		mounttest.Bind(t, host, mounted)
		addresses, result := startLivenessProbe(t, onLoopback, "--csi-address="+filepath.Join(mounted, "csi.sock"))
		get(t, <-addresses, "/healthz")
		testutil.Check(t, os.Remove(host))
		testutil.Eventually(t, "Run returns", func() bool { return len(result) > 0 })
		if found, _ := errors.AsType[api.Problem](<-result); found.Code != api.DriverDirGone {
			t.Errorf("Run returned %+v", found)
		}
	})
}
