package registration_test

import (
	"context"
	"os"
	"sync/atomic"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// upstream treats the path as node-driver-registrar does.
type upstream struct {
	registerapi.UnimplementedRegistrationServer
	node     *node
	server   *socket.Server
	accepted atomic.Bool
}

func (n *node) startUpstream() *upstream {
	n.Helper()
	u := &upstream{node: n, server: socket.NewServer()}
	registerapi.RegisterRegistrationServer(u.server, u)
	n.Cleanup(u.server.Stop)
	if _, err := os.Stat(n.Socket); err == nil {
		testutil.Check(n, os.Remove(n.Socket))
	}
	listener, err := socket.Listen(n.Socket)
	testutil.Check(n, err)
	u.server.Start(listener)
	testutil.Eventually(n, "upstream is registered", u.accepted.Load)
	return u
}

// stop unlinks the path, whoever has it.
func (u *upstream) stop() {
	testutil.Check(u.node, os.Remove(u.node.Socket))
	u.server.Stop()
}

func (u *upstream) GetInfo(context.Context, *registerapi.InfoRequest) (*registerapi.PluginInfo, error) {
	return &registerapi.PluginInfo{Type: string(api.CSIPlugin), Name: testnode.DriverName, Endpoint: u.node.Endpoint, SupportedVersions: []string{"1.0.0"}}, nil
}

func (u *upstream) NotifyRegistrationStatus(_ context.Context, result *registerapi.RegistrationStatus) (*registerapi.RegistrationStatusResponse, error) {
	u.accepted.Store(result.GetPluginRegistered())
	return &registerapi.RegistrationStatusResponse{}, nil
}
