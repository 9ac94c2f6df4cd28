// This program uses each Go name that the latest release's docs show. It is compiled, and never run.
package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
	"github.com/registrar/registrar/pkg/winpath"
)

func main() {
	ctx := context.Background()
	monitor, _ := health.New(health.Config{Type: registration.DRAPlugin, Address: "/csi/csi.sock"})
	go monitor.Run(ctx)
	registrar, _ := registration.New(registration.Config{
		Type:              registration.DRAPlugin,
		Name:              "disk.example.com",
		Endpoint:          "/var/lib/kubelet/plugins/disk.example.com/csi.sock",
		RegistryDir:       "/registration",
		SupportedVersions: []string{"v1.DRAPlugin"},
		Driver:            monitor,
		ReadNode:          func(context.Context, string) (api.Node, error) { return api.Node{}, nil },
	})
	http.Handle("/", admin.Handler(admin.Config{Registrar: registrar}))
	prometheus.MustRegister(admin.Collector(admin.Config{Registrar: registrar}))
	for status := range registrar.Watch(ctx) {
		fmt.Println(status.Name, status.State, status.Ready, status.Driver.NodeID)
	}
	fmt.Println(registration.CSIPlugin, registration.DevicePlugin, winpath.Normalize)
	fmt.Println(registrar.Status().Ready, registrar.Reregister(ctx), registrar.Run(ctx))
}
