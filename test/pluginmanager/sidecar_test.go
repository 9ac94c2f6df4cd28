//go:build linux || windows

package pluginmanager

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/process"
)

// sidecar is a registrar process. The test fails unless it lives until it is stopped.
type sidecar struct {
	*process.Process
	t   *testing.T
	url string
}

// startSidecar runs the binary for the kubelet's driver. The flags given override the usual ones.
func (k *kubelet) startSidecar(flags ...string) *sidecar {
	t := k.t
	address, err := process.FreeAddress()
	testutil.Check(t, err)
	cmd := exec.Command(*binary,
		"--csi-address="+k.driverSocket(),
		"--kubelet-registration-path="+k.driverSocket(),
		"--plugin-registration-path="+k.registry(),
		"--http-endpoint="+address,
		"--admin-socket=",
		"--v=5")
	cmd.Args = append(cmd.Args, flags...)
	running, err := process.Start(k.root, cmd)
	testutil.Check(t, err)
	t.Cleanup(func() {
		if err := running.Stop(); err != nil {
			t.Errorf("the sidecar ended with %v", err)
		}
		if t.Failed() {
			t.Logf("log of the sidecar at %s:\n%s", address, running.Log())
		}
	})
	return &sidecar{Process: running, t: t, url: "http://" + address}
}

// await waits for a route to answer with the status, and with a body that holds fragment.
func (s *sidecar) await(route string, status int, fragment string) {
	s.t.Helper()
	testutil.Await(s.t, waitTimeout, func() error {
		code, body, err := fetch(s.url + route)
		if err == nil && (code != status || !strings.Contains(body, fragment)) {
			return fmt.Errorf("%s answers %d %q; want %d with %q", route, code, body, status, fragment)
		}
		return err
	})
}

func fetch(url string) (status int, body string, err error) {
	response, err := (&http.Client{Timeout: 5 * time.Second}).Get(url)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, string(content), err
}

func (s *sidecar) awaitReady() {
	s.t.Helper()
	s.await("/readyz", http.StatusOK, "")
}

// awaitProblem also checks that the problem is no reason to restart the sidecar.
func (s *sidecar) awaitProblem(code string) {
	s.t.Helper()
	s.await("/readyz", http.StatusServiceUnavailable, code)
	s.await("/healthz", http.StatusOK, "ok")
}

func (s *sidecar) awaitState(state string) {
	s.t.Helper()
	s.await("/api/v1/registrations", http.StatusOK, `"`+state+`"`)
}
