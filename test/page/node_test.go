//go:build linux

package page

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/process"
)

// node is a sample driver, the built sidecar and a stand-in kubelet.
type node struct {
	t            *testing.T
	binary, dir  string
	address      string
	driver       *sampleplugin.CSIDriver
	driverServer *sampleplugin.Server
	sidecar      *process.Process
	kubelet      *fakekubelet.Kubelet
}

// newNode starts the kubelet alone.
func newNode(t *testing.T, binary string, behavior sampleplugin.Behavior) *node {
	n := &node{t: t, binary: binary, dir: testutil.Dir(t), driver: sampleplugin.NewCSIDriver(behavior)}
	var err error
	n.address, err = process.FreeAddress()
	testutil.Check(t, err)
	n.kubelet, err = fakekubelet.Start(fakekubelet.Config{Dir: n.registry(), Release: fakekubelet.From136, Second: 100 * time.Millisecond})
	testutil.Check(t, err)
	t.Cleanup(n.kubelet.Stop)
	return n
}

func (n *node) registry() string { return filepath.Join(n.dir, "plugins_registry") }
func (n *node) endpoint() string { return filepath.Join(n.dir, "csi.sock") }
func (n *node) url() string      { return "http://" + n.address + "/" }

func (n *node) startDriver() {
	var err error
	n.driverServer, err = sampleplugin.Serve(n.endpoint(), n.driver)
	testutil.Check(n.t, err)
	n.t.Cleanup(n.driverServer.Stop)
}

// startSidecar returns once the port is open.
func (n *node) startSidecar() {
	sidecar, err := process.Start(n.dir, exec.Command("env", "NODE_NAME="+nodeName, n.binary, "--csi-address="+n.endpoint(), "--kubelet-registration-path="+n.endpoint(),
		"--plugin-registration-path="+n.registry(), "--http-endpoint="+n.address, "--admin-socket="))
	testutil.Check(n.t, err)
	n.sidecar = sidecar
	n.t.Cleanup(func() {
		if err := sidecar.Stop(); err != nil || n.t.Failed() {
			n.t.Errorf("the sidecar ended with %v after:\n%s", err, sidecar.Log())
		}
	})
	n.awaitOK("healthz")
}

// startHealthy returns once the driver is registered, so that a page need not wait for its second poll.
func (n *node) startHealthy() {
	n.startDriver()
	n.startSidecar()
	n.awaitOK("readyz")
}

func (n *node) awaitOK(route string) {
	await(n.t, func() error {
		answer, err := http.Get(n.url() + route)
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		if answer.StatusCode != http.StatusOK {
			return fmt.Errorf("/%s answers %s", route, answer.Status)
		}
		return nil
	})
}

func await(t *testing.T, check func() error) {
	t.Helper()
	err := check()
	for deadline := time.Now().Add(patience); err != nil && time.Now().Before(deadline); err = check() {
		time.Sleep(50 * time.Millisecond)
	}
	testutil.Check(t, err)
}
