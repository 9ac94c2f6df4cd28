// Command local runs the real sidecar between a driver and a stand-in kubelet, with no cluster.
//
//	go run ./examples/local                              with a sample driver
//	go run ./examples/local --csi-address=/tmp/csi.sock  with your own
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/internal/sidecar"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

func main() {
	address := flag.String("csi-address", "", "your own driver's socket; by default a sample driver is started")
	httpEndpoint := flag.String("http-endpoint", "127.0.0.1:0", "where to serve HTTP; by default on a free port")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *address, *httpEndpoint, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "local:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, address, httpEndpoint string, out io.Writer) error {
	dir, err := os.MkdirTemp("", "registrar")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	registry := filepath.Join(dir, "registry")
	report := &reporter{out: out}

	if address == "" {
		address = filepath.Join(dir, "csi.sock")
		driver, err := sampleplugin.Serve(address, sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: "disk.example.com", VendorVersion: "1.0", NodeID: "node-1", MaxVolumes: 16}))
		if err != nil {
			return err
		}
		defer driver.Stop()
		report.print("driver", "a sample driver listens at "+address)
	}
	program, err := newSidecar(address, registry, httpEndpoint)
	if err != nil {
		return err
	}
	kubelet, err := fakekubelet.Start(fakekubelet.Config{Dir: registry, OnEvent: func(e fakekubelet.Event) { report.print("kubelet", e.String()) }})
	if err != nil {
		return err
	}
	defer kubelet.Stop()

	program.OnListen = report.printURLs
	var following sync.WaitGroup
	defer following.Wait()
	following.Go(func() { report.follow(ctx, program.Registrar) })
	return program.Run(klog.NewContext(ctx, klog.Logger{})) // the report replaces the log
}

func newSidecar(address, registry, httpEndpoint string) (*sidecar.Sidecar, error) {
	rules := paths.For(runtime.GOOS)
	path, isPath, err := rules.Address(address)
	if err == nil && !isPath {
		err = fmt.Errorf("%q is not a Unix socket, and a kubelet dials nothing else", address)
	}
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("--csi-address: %w", err)
	}
	// With no containers in between, the sidecar and the kubelet see the driver at the same path.
	c, err := config.Parse([]string{
		"--csi-address", path, "--kubelet-registration-path", path,
		"--plugin-registration-path", registry, "--http-endpoint", httpEndpoint, "--admin-socket=",
	}, config.Environment{Paths: rules, Getenv: os.Getenv})
	if err != nil {
		return nil, err
	}
	return sidecar.New(c)
}

// reporter prints who does what.
type reporter struct {
	mu  sync.Mutex
	out io.Writer
}

func (r *reporter) print(who string, lines ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, line := range lines {
		fmt.Fprintf(r.out, "%-8s %s\n", who, text.Printable(line))
	}
}

func (r *reporter) printURLs(address net.Addr) {
	for _, route := range []string{"/", "/readyz?verbose", "/healthz/driver", "/metrics", "/api/v1/registrations"} {
		r.print("sidecar", "serves http://"+address.String()+route)
	}
}

func (r *reporter) follow(ctx context.Context, registrar *registration.Registrar) {
	var last api.Status
	for status := range registrar.Watch(ctx) {
		if status.State != last.State {
			r.print("sidecar", "is "+string(status.State))
		}
		if len(status.Problems) > 0 && (len(last.Problems) == 0 || last.Problems[0].Code != status.Problems[0].Code) {
			found := status.Problems[0]
			r.print("sidecar", string(found.Code)+": "+found.Message, "fix: "+found.Fix)
		}
		if status.Ready && !last.Ready {
			r.print("", "The driver is registered and ready. Try deleting "+status.Socket, "Ctrl-C stops everything and cleans up.")
		}
		last = status
	}
}
