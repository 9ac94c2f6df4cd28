package e2e

import (
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func TestLoopbackPortInAPodNetworkIsAWarning(t *testing.T) {
	t.Parallel()
	driver := newPlugin(t)
	pod := driver.start(withoutLiveness, sidecarFlags(fmt.Sprintf("--http-endpoint=localhost:%d", httpPort)))
	expectProblem(t, awaitProblem(t, pod, "PortOnLoopback").Problems, "PortOnLoopback", "127.0.0.1", "--http-endpoint=:")
	if _, _, err := node.Fetch(pod.URL(t, httpPort, "/healthz"), probeTimeout); err == nil {
		t.Error("the warning is false: the port can be reached from the node")
	}
}

func TestTwoHostNetworkPodsOnOnePort(t *testing.T) {
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(t, err)
	address := free.Addr().String()
	testutil.Check(t, free.Close())
	onThePort := []option{withoutLiveness, sidecarFlags("--http-endpoint=" + address), func(p *podSpec) { p.HostNetwork = true }}

	first := newPlugin(t)
	firstPod := first.start(onThePort...)
	testutil.Await(t, node.Timeout, func() error {
		return checkHTTP("http://"+address+"/readyz?verbose", http.StatusOK, "driver name: "+first.Name)
	})
	secondPod := newPlugin(t).start(onThePort...)
	expectProblem(t, awaitProblem(t, secondPod, "PortInUse").Problems, "PortInUse", address, first.Name)

	// With hostNetwork the kubelet can reach a loopback port.
	shown, err := status(firstPod)
	testutil.Check(t, err)
	if found, err := shown.Problems.find("PortOnLoopback"); err == nil {
		t.Errorf("a false warning: %+v", found)
	}
}
