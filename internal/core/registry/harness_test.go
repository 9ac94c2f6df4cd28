package registry

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"google.golang.org/grpc"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// registry is a directory that a test fills. Names in it are written with slashes.
type registry struct {
	testing.TB
	dir string
}

func newRegistry(tb testing.TB) registry { return registry{tb, testutil.Dir(tb)} }

func expect[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// path makes the directories that name needs.
func (r registry) path(name string) string {
	path := filepath.Join(r.dir, name)
	testutil.Check(r, os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

// listen makes a socket that never accepts.
func (r registry) listen(name string) net.Listener {
	listener, err := socket.Listen(r.path(name))
	testutil.Check(r, err)
	r.Cleanup(func() { _ = listener.Close() })
	return listener
}

func (r registry) dead(name string) { testutil.Check(r, r.listen(name).Close()) }

func (r registry) file(name, content string) {
	testutil.Check(r, os.WriteFile(r.path(name), []byte(content), 0o600))
}

func (r registry) link(name, target string) {
	if err := os.Symlink(target, r.path(name)); err != nil {
		r.Skipf("this system makes no symlinks: %v", err)
	}
}

// serve makes a gRPC server, with a registration service unless getInfo is nil.
func (r registry) serve(name string, getInfo func(context.Context) (*registerapi.PluginInfo, error)) {
	server := grpc.NewServer()
	if getInfo != nil {
		registerapi.RegisterRegistrationServer(server, service{tb: r, getInfo: getInfo})
	}
	listener := r.listen(name)
	go func() { _ = server.Serve(listener) }()
	r.Cleanup(server.Stop)
}

func (r registry) plugin(name string, kind api.Type, driver, endpoint string) {
	r.serve(name, func(context.Context) (*registerapi.PluginInfo, error) {
		return &registerapi.PluginInfo{Type: string(kind), Name: driver, Endpoint: endpoint, SupportedVersions: []string{"1.0.0"}}, nil
	})
}

// live makes a CSI plugin whose name and endpoint no other has.
func (r registry) live(name string) { r.plugin(name, api.CSIPlugin, name, "/"+name+"/csi.sock") }

func (r registry) scan(sys socket.System) report {
	r.Helper()
	listing, err := List(r.Context(), sys, r.dir, nil)
	testutil.Check(r, err)
	return report{listing.Report(), listing}
}

type report struct {
	api.PluginsReport
	Listing `json:"-"`
}

// expectItems compares each item as its name and its state.
func (r registry) expectItems(report report, want ...string) {
	r.Helper()
	var got []string
	for _, item := range report.Items {
		name, err := filepath.Rel(r.dir, item.Socket)
		testutil.Check(r, err)
		got = append(got, filepath.ToSlash(name)+" "+string(item.State))
		if item.State != api.SocketLive && item.Error == "" {
			r.Errorf("%s is %s with no reason", name, item.State)
		}
	}
	expect(r, "items", got, want)
}

// service fails the test on any call that a sidecar could take for the kubelet's.
type service struct {
	registerapi.UnimplementedRegistrationServer
	tb      testing.TB
	getInfo func(context.Context) (*registerapi.PluginInfo, error)
}

func (s service) GetInfo(ctx context.Context, _ *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	if _, limited := ctx.Deadline(); !limited || !socket.IsMarked(ctx) {
		s.tb.Errorf("GetInfo has a deadline: %t, and our mark: %t", limited, socket.IsMarked(ctx))
	}
	return s.getInfo(ctx)
}

func (s service) NotifyRegistrationStatus(context.Context, *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	s.tb.Error("a scan called NotifyRegistrationStatus")
	return nil, errors.ErrUnsupported
}
