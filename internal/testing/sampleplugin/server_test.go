//go:build unix

package sampleplugin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/registrar/registrar/internal/testing/testutil"
)

const nobody = ""

func TestStopRemovesASuccessorsSocket(t *testing.T) {
	path := socketPath(t)
	old := serve(t, path, "old")
	serve(t, path, "new")
	if got := whoAnswers(t, path); got != "new" {
		t.Errorf("%q answers after the second start", got)
	}
	old.Stop()
	if got := whoAnswers(t, path); got != nobody {
		t.Errorf("%q answers after the first stop", got)
	}
}

func TestOnlyKillLeavesTheFile(t *testing.T) {
	path := socketPath(t)
	serve(t, path, "killed").Kill()
	if _, err := os.Lstat(path); err != nil || whoAnswers(t, path) != nobody {
		t.Errorf("want a dead socket after Kill; Lstat: %v", err)
	}
	serve(t, path, "stopped").Stop()
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 {
		t.Errorf("Stop left %v", left)
	}
}

func TestControllerCallsAreCounted(t *testing.T) {
	path, driver := socketPath(t), NewCSIDriver(Behavior{})
	server, err := Serve(path, driver)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	whoAnswers(t, path)
	_, _ = csi.NewControllerClient(dial(t, path)).ListVolumes(t.Context(), &csi.ListVolumesRequest{})
	if controller, info := driver.ControllerCalls(), driver.Calls("GetPluginInfo"); controller != 1 || info != 1 {
		t.Errorf("counted %d Controller and %d GetPluginInfo calls, want one of each", controller, info)
	}
}

func socketPath(t *testing.T) string { return filepath.Join(testutil.Dir(t), "csi.sock") }

func serve(t *testing.T, path, name string) *Server {
	server, err := Serve(path, NewCSIDriver(Behavior{Name: name}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

func dial(t *testing.T, path string) *grpc.ClientConn {
	conn, err := grpc.NewClient("unix:"+path, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func whoAnswers(t *testing.T, path string) string {
	info, _ := csi.NewIdentityClient(dial(t, path)).GetPluginInfo(t.Context(), &csi.GetPluginInfoRequest{})
	return info.GetName()
}
