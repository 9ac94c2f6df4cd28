package registration_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/pkg/health"
	"github.com/registrar/registrar/pkg/registration"
)

// A driver that is already serving its socket registers itself.
func Example() {
	endpoint, registryDir, cleanUp := startNode()
	defer cleanUp()

	registrar, err := registration.New(registration.Config{
		Name:        "disk.example.com",
		Endpoint:    endpoint,    // in a pod: /var/lib/kubelet/plugins/disk.example.com/csi.sock
		RegistryDir: registryDir, // in a pod: where plugins_registry is mounted
	})
	if err != nil {
		log.Panic(err)
	}

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		defer stop()
		for status := range registrar.Watch(ctx) {
			if status.Ready {
				fmt.Println(status.Name, status.State)
				return
			}
		}
	}()
	if err := registrar.Run(ctx); err != nil {
		log.Print(err)
	}
	// Output: disk.example.com Registered
}

// With a health.Monitor, the Registrar waits for the driver, asks it for
// its name, and registers again when its node information has changed.
func Example_withMonitor() {
	endpoint, registryDir, cleanUp := startNode()
	defer cleanUp()

	monitor, err := health.New(health.Config{Address: endpoint})
	if err != nil {
		log.Panic(err)
	}
	registrar, err := registration.New(registration.Config{Driver: monitor, Endpoint: endpoint, RegistryDir: registryDir})
	if err != nil {
		log.Panic(err)
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	running.Go(func() { monitor.Run(ctx) })
	running.Go(func() { _ = registrar.Run(ctx) })

	for status := range registrar.Watch(ctx) {
		if status.Driver.NodeID != "" {
			fmt.Println(status.Name, "is registered for", status.Driver.NodeID)
			break
		}
	}
	// Output: disk.example.com is registered for node-1
}

// startNode stands in for a kubelet and for your driver's gRPC server.
func startNode() (endpoint, registryDir string, cleanUp func()) {
	dir, err := os.MkdirTemp("", "node")
	if err != nil {
		log.Panic(err)
	}
	endpoint, registryDir = filepath.Join(dir, "csi.sock"), filepath.Join(dir, "registry")
	driver, err := sampleplugin.Serve(endpoint, sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: "disk.example.com", NodeID: "node-1"}))
	if err != nil {
		log.Panic(err)
	}
	kubelet, err := fakekubelet.Start(fakekubelet.Config{Dir: registryDir})
	if err != nil {
		log.Panic(err)
	}
	return endpoint, registryDir, func() {
		kubelet.Stop()
		driver.Stop()
		_ = os.RemoveAll(dir)
	}
}
