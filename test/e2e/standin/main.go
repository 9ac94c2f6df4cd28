// Standin behaves as node-driver-registrar 2.17 does, or under the name livenessprobe as livenessprobe 2.19 does,
// for the tests that compare or mix them with our sidecar when the real programs are not at hand.
package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"k8s.io/klog/v2"
)

var (
	address      = flag.String("csi-address", "/run/csi/socket", "the driver's socket")
	httpEndpoint = flag.String("http-endpoint", "", "the address of /healthz")
	healthPort   = flag.String("health-port", "", "the port of /healthz")
)

func main() {
	run := runRegistrar
	if filepath.Base(os.Args[0]) == "livenessprobe" {
		run = runLivenessProbe
	}
	klog.InitFlags(nil)
	flag.Parse()
	if *healthPort != "" {
		*httpEndpoint = ":" + *healthPort
	}
	if err := run(); err != nil {
		exit(err, "Failed")
	}
}

// exit leaves the registration socket behind, and writes no termination message.
func exit(err error, message string) {
	klog.ErrorS(err, message)
	klog.FlushAndExit(klog.ExitFlushTimeout, 1)
}

// dial returns a connection that tries again every second, and whose calls wait for it.
func dial(socket string) (*grpc.ClientConn, error) {
	retries := backoff.DefaultConfig
	retries.MaxDelay = time.Second
	return grpc.NewClient("unix:"+strings.TrimPrefix(socket, "unix://"),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retries, MinConnectTimeout: 20 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.WaitForReady(true)))
}
