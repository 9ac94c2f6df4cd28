// Command embedded is a CSI driver that registers itself, and so needs no sidecar.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/pkg/registration"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "embedded:", err)
		os.Exit(1)
	}
}

func run() error {
	name := flag.String("name", "embedded.example.com", "the driver's name")
	nodeID := flag.String("node-id", "node", "the node's ID")
	endpoint := flag.String("endpoint", "/csi/csi.sock", "the driver's socket in this container")
	hostEndpoint := flag.String("kubelet-registration-path", "", "the driver's socket on the host")
	registryDir := flag.String("plugin-registration-path", "/registration", "where the kubelet's plugins_registry is mounted")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	// Your own gRPC server goes here. It must be listening before Run, and outlive it.
	server, err := sampleplugin.Serve(*endpoint, sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: *name, VendorVersion: "1.0", NodeID: *nodeID}))
	if err != nil {
		return err
	}
	defer server.Stop()

	registrar, err := registration.New(registration.Config{Name: *name, Endpoint: *hostEndpoint, RegistryDir: *registryDir})
	if err != nil {
		return err
	}
	return registrar.Run(ctx)
}
