//go:build linux

// Command embedded is a CSI driver that registers itself, and so needs no sidecar.
// It imports only public packages, so you can copy this directory into a module of your own.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"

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

	registrar, err := registration.New(registration.Config{Name: *name, Endpoint: *hostEndpoint, RegistryDir: *registryDir})
	if err != nil {
		return err
	}

	// The driver must be listening before Run starts, and until Run returns.
	listener, err := listen(*endpoint)
	if err != nil {
		return err
	}
	server, driver := grpc.NewServer(), &driver{name: *name, nodeID: *nodeID}
	csi.RegisterIdentityServer(server, driver)
	csi.RegisterNodeServer(server, driver)
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		stop() // a driver that no longer serves must not stay registered
	}()

	err = registrar.Run(ctx)
	server.GracefulStop()
	return errors.Join(err, <-served)
}

// listen replaces the socket that a killed process has left.
func listen(path string) (net.Listener, error) {
	if file, err := os.Lstat(path); err == nil && file.Mode().Type() == fs.ModeSocket {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return net.Listen("unix", path)
}
