//go:build linux

package page

import (
	"fmt"
	"net/http"
	"os/exec"
	"testing"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/process"
)

const nodeName = "node-1"

// node is a test node on which the built sidecar can run.
type node struct {
	*testnode.Node
	t                *testing.T
	binary, address  string
	pod, addressFlag string
	sidecar          *process.Process
}

func newNode(t *testing.T, binary string, options ...func(*fakekubelet.Config)) *node {
	address, err := process.FreeAddress()
	testutil.Check(t, err)
	return &node{Node: testnode.New(t, options...), t: t, binary: binary, address: address, pod: "disk-x7k2p"}
}

// secondPod is another sidecar for the same driver and the same kubelet.
func (n *node) secondPod() *node {
	address, err := process.FreeAddress()
	testutil.Check(n.t, err)
	shared := *n.Node
	shared.Control += "2"
	return &node{Node: &shared, t: n.t, binary: n.binary, address: address, pod: "disk-b4n9q"}
}

func (n *node) url() string { return "http://" + n.address + "/" }

func (n *node) restartDriver() {
	n.Server.Stop()
	server, err := sampleplugin.Serve(n.Endpoint, n.Driver)
	testutil.Check(n.t, err)
	n.Server = server
	n.t.Cleanup(server.Stop)
}

// startSidecar returns once the port is open and a readiness probe has come. An unprobed sidecar would exit at a fault.
func (n *node) startSidecar(flags ...string) {
	cmd := exec.Command(n.binary, append(n.Args("--node-name="+nodeName, "--http-endpoint="+n.address, "--shutdown-timeout=0"), flags...)...)
	if n.addressFlag != "" {
		cmd.Args[1] = n.addressFlag + "=" + n.Endpoint
	}
	cmd.Env = []string{"KUBERNETES_SERVICE_HOST=127.0.0.1", "POD_NAMESPACE=storage", "POD_NAME=" + n.pod}
	sidecar, err := process.Start(n.Dir, cmd)
	testutil.Check(n.t, err)
	n.sidecar = sidecar
	n.t.Cleanup(func() {
		if err := sidecar.Stop(); err != nil || n.t.Failed() {
			n.t.Errorf("the sidecar ended with %v after:\n%s", err, sidecar.Log())
		}
	})
	n.awaitOK("healthz")
	response, err := http.Get(n.url() + "readyz")
	testutil.Check(n.t, err)
	testutil.Check(n.t, response.Body.Close())
}

// startHealthy returns once the driver is registered, so that a page need not wait for its second poll.
func (n *node) startHealthy() {
	n.startSidecar()
	n.awaitOK("readyz")
}

func (n *node) awaitOK(route string) {
	testutil.Await(n.t, timeout, func() error {
		response, err := http.Get(n.url() + route)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("/%s returns %s", route, response.Status)
		}
		return nil
	})
}
