package registration_test

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

func TestImportBringsInNeitherChiNorPrometheus(t *testing.T) {
	t.Parallel()
	imports, err := exec.Command("go", "list", "-deps", ".", "../health").Output()
	testutil.Check(t, err)
	for path := range strings.Lines(string(imports)) {
		if strings.Contains(path, "go-chi") || strings.Contains(path, "prometheus") || strings.Contains(path, "http/pprof") {
			t.Errorf("it imports %s", path)
		}
	}
}

func TestImportDefinesNoFlag(t *testing.T) {
	flag.VisitAll(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") && !strings.HasPrefix(f.Name, "seed") {
			t.Errorf("the flag -%s is defined", f.Name)
		}
	})
}

// This test is not parallel, so that every goroutine is its own.
func TestRunLeavesNoGoroutine(t *testing.T) {
	for _, strategy := range []strategy{native, windows} {
		n := newNode(t, strategy, fakekubelet.UpTo135)
		before := runtime.NumGoroutine()
		first := n.startSettled()
		second := n.start()
		first.awaitReady(api.Standby)
		first.stop()
		second.stop()
		t.Cleanup(func() {
			if t.Failed() {
				_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
			}
		})
		testutil.Eventually(t, "the driver's end of our connections has gone too", func() bool { return runtime.NumGoroutine() <= before })
	}
}

func TestConfigThatCanNeverWork(t *testing.T) {
	const endpoint = "/var/lib/kubelet/plugins/d/csi.sock"
	for _, test := range []struct {
		config registration.Config
		field  string
	}{
		{registration.Config{Endpoint: endpoint}, "Name"},
		{registration.Config{Name: "../d", Endpoint: endpoint}, "Name"},
		{registration.Config{Name: "card", Type: api.DevicePlugin, Endpoint: endpoint}, "Name"},
		{registration.Config{Name: "d", Type: "GPUPlugin", Endpoint: endpoint}, "Type"},
		{registration.Config{Name: "d", Type: api.DRAPlugin, Endpoint: endpoint}, "SupportedVersions"},
		{registration.Config{Name: "d"}, "Endpoint"},
		{registration.Config{Name: "d", Endpoint: "csi.sock"}, "Endpoint"},
		{registration.Config{Name: "d", Endpoint: endpoint, SocketName: ".hidden"}, "SocketName"},
		{registration.Config{Name: "d", Endpoint: endpoint, SocketName: "a/b"}, "SocketName"},
	} {
		if _, err := registration.New(test.config); err == nil || !strings.Contains(err.Error(), test.field) {
			t.Errorf("New(%+v) = %v, want an error about %s", test.config, err, test.field)
		}
	}
}

// plainDriver is the least that a caller's own Driver can be.
type plainDriver struct{}

func (plainDriver) State() (api.DriverState, <-chan struct{}) {
	return api.DriverState{Name: testnode.DriverName, Reachable: true, Ready: true}, nil
}

func (plainDriver) NodeInfo(context.Context) (api.NodeInfo, error) {
	return api.NodeInfo{NodeID: "n1"}, nil
}

func TestDriverThatCountsNoStarts(t *testing.T) {
	t.Parallel()
	n := newNode(t, native, fakekubelet.UpTo135)
	registrar, err := registration.New(registration.Config{Endpoint: n.Endpoint, RegistryDir: n.Registry, Driver: plainDriver{}})
	testutil.Check(t, err)
	testutil.Go(t, func(ctx context.Context) { _ = registrar.Run(klog.NewContext(ctx, klog.Logger{})) })
	n.awaitRegistrations(1)
	n.expectUndisturbed()
}
