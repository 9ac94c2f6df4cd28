// Standin treats its registration socket as node-driver-registrar does, for the tests of mixed
// pairs when the real program is not at hand. It replaces a live socket when it starts, never looks
// at the path again, and unlinks it on SIGTERM whoever owns it. It also logs the lines that
// the kubectl plugin looks for.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"k8s.io/klog/v2"
	registerpb "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

func main() {
	address := flag.String("csi-address", "", "the driver's socket")
	endpoint := flag.String("kubelet-registration-path", "", "the driver's socket on the host")
	httpEndpoint := flag.String("http-endpoint", "", "where to serve /healthz")
	flag.Parse()
	if err := run(*address, *endpoint, *httpEndpoint); err != nil {
		log.Fatal(err)
	}
}

func run(address, endpoint, httpEndpoint string) error {
	name, err := driverName(address)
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
	registerpb.RegisterRegistrationServer(server, registration{name: name, endpoint: endpoint})
	http.HandleFunc("/healthz", func(w http.ResponseWriter, r *http.Request) {
		if _, err := os.Stat(socket); err != nil {
			http.NotFound(w, r)
		}
	})
	go func() { log.Fatal(server.Serve(listener)) }()
	go func() { log.Fatal(http.ListenAndServe(httpEndpoint, nil)) }()

	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	<-terminated
	return os.Remove(socket)
}

func driverName(address string) (string, error) {
	conn, err := grpc.NewClient("unix://"+address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return "", err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	info, err := csi.NewIdentityClient(conn).GetPluginInfo(ctx, &csi.GetPluginInfoRequest{}, grpc.WaitForReady(true))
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

type registration struct {
	registerpb.UnimplementedRegistrationServer
	name, endpoint string
}

func (r registration) GetInfo(context.Context, *registerpb.InfoRequest) (*registerpb.PluginInfo, error) {
	return &registerpb.PluginInfo{
		Type: registerpb.CSIPlugin, Name: r.name, Endpoint: r.endpoint, SupportedVersions: []string{"1.0.0"},
	}, nil
}

func (registration) NotifyRegistrationStatus(_ context.Context, result *registerpb.RegistrationStatus) (*registerpb.RegistrationStatusResponse, error) {
	klog.InfoS("Received NotifyRegistrationStatus call", "status", result)
	if !result.GetPluginRegistered() {
		klog.ErrorS(errors.New(result.GetError()), "Registration process failed with error, restarting registration container")
		klog.FlushAndExit(klog.ExitFlushTimeout, 1)
	}
	return &registerpb.RegistrationStatusResponse{}, nil
}
