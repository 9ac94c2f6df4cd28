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
	"path/filepath"
	"syscall"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"k8s.io/klog/v2"
	registerpb "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

const (
	connectTimeout = 30 * time.Second
	callTimeout    = time.Second
)

var endpoint = flag.String("kubelet-registration-path", "", "the driver's socket on the host")

// runRegistrar asks the driver for its name once. It replaces a live registration socket when it starts,
// never repairs that socket, and unlinks it on SIGTERM whoever owns it. It exits at the first rejection.
// Its log has the lines that the kubectl plugin looks for.
func runRegistrar() error {
	name, err := driverName()
	if err != nil {
		return err
	}
	socket := filepath.Join("/registration", name+"-reg.sock")
	listener, err := listen(socket)
	if err != nil {
		return err
	}
	klog.InfoS("Registration Server started", "socketPath", socket)
	server := grpc.NewServer()
	registerpb.RegisterRegistrationServer(server, registration{name: name})
	go func() { exit(server.Serve(listener), "Registration Server stopped serving") }()
	if *httpEndpoint != "" {
		go func() { exit(serveHealth(callTimeout, socket, getInfo), "Failed to serve HTTP") }()
	}

	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	<-terminated
	if err := os.Remove(socket); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func driverName() (string, error) {
	conn, err := dial(*address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	connecting, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	conn.Connect()
	for state := conn.GetState(); state != connectivity.Ready; state = conn.GetState() {
		if !conn.WaitForStateChange(connecting, state) {
			exit(connecting.Err(), "Error connecting to CSI driver")
		}
	}
	calling, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	info, err := csi.NewIdentityClient(conn).GetPluginInfo(calling, &csi.GetPluginInfoRequest{})
	return info.GetName(), err
}

// listen follows links, so a dangling one is not removed and makes the bind fail.
func listen(socket string) (net.Listener, error) {
	if file, err := os.Stat(socket); err == nil {
		if file.Mode().Type() != os.ModeSocket {
			return nil, fmt.Errorf("%s is not a socket", socket)
		}
		if err := os.Remove(socket); err != nil {
			return nil, err
		}
	}
	return net.Listen("unix", socket)
}

func getInfo(ctx context.Context, conn *grpc.ClientConn) error {
	_, err := registerpb.NewRegistrationClient(conn).GetInfo(ctx, &registerpb.InfoRequest{})
	return err
}

type registration struct {
	registerpb.UnimplementedRegistrationServer
	name string
}

func (r registration) GetInfo(context.Context, *registerpb.InfoRequest) (*registerpb.PluginInfo, error) {
	return &registerpb.PluginInfo{
		Type: registerpb.CSIPlugin, Name: r.name, Endpoint: *endpoint, SupportedVersions: []string{"1.0.0"},
	}, nil
}

func (registration) NotifyRegistrationStatus(_ context.Context, result *registerpb.RegistrationStatus) (*registerpb.RegistrationStatusResponse, error) {
	klog.InfoS("Received NotifyRegistrationStatus call", "status", result)
	if !result.GetPluginRegistered() {
		exit(errors.New(result.GetError()), "Registration process failed with error, restarting registration container")
	}
	return &registerpb.RegistrationStatusResponse{}, nil
}
