package registry

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// The scan runs in a child, which the plugin stops in the midst of the call, as a CPU limit would.
func TestOwnPauseDoesNotMakeAPluginHung(t *testing.T) {
	t.Parallel()
	const dirVariable = "SCAN_THIS_DIR"
	if dir := os.Getenv(dirVariable); dir != "" {
		listing, err := List(t.Context(), socket.Native(), dir, nil)
		fmt.Println(listing.Sockets, err)
		return
	}
	dir := testutil.Dir(t)
	listener, err := net.Listen("unix", filepath.Join(dir, "a.sock"))
	testutil.Check(t, err)
	var output bytes.Buffer
	child := exec.Command(os.Args[0], "-test.run="+t.Name())
	child.Env, child.Stdout = append(os.Environ(), dirVariable+"="+dir), &output
	testutil.Check(t, child.Start())

	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		_ = child.Process.Signal(syscall.SIGSTOP)
		time.Sleep(answerTimeout)
		_ = child.Process.Signal(syscall.SIGCONT)
		time.Sleep(answerTimeout / 10)
		return stream.SendMsg(&registerapi.PluginInfo{Name: "slow-reader"})
	}))
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	testutil.Check(t, child.Wait())
	if !bytes.Contains(output.Bytes(), []byte("slow-reader")) {
		t.Errorf("the scan found %s", &output)
	}
}
