// Package node runs a package's tests beside a real, throwaway Kubernetes cluster. It has one node until a test calls Add.
// TestMain calls Main; everything else here is for the tests, and acts on that cluster only.
package node

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/registrar/registrar/test/process"
)

// What with-node sets up.
const (
	Name        = "node1"
	IP          = "192.0.2.1"
	KubeletRoot = "/var/lib/kubelet"
	Registry    = KubeletRoot + "/plugins_registry"
	// Scratch is an empty private directory on the kubelet's disk, for hostPath volumes.
	Scratch = "/var/lib/scratch"
)

// Timeout is how long a test waits for something that has no deadline of its own.
const Timeout = 100 * time.Second

// imagesEnv names the folder of built images. It also tells the inner run from the outer.
const imagesEnv = "NODE_IMAGES"

// Main builds the images, starts a node, runs the test binary again inside it, and exits.
// RegistrarImage, SampleImage and BusyboxImage are always there; extra adds to them.
func Main(m *testing.M, extra ...Image) {
	images := append(standardImages(), extra...)
	var err error
	if dir := os.Getenv(imagesEnv); dir == "" {
		err = runInNode(images)
	} else if err = loadImages(dir, images); err == nil {
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "node:", err)
		os.Exit(1)
	}
}

// runInNode builds first, because the node has no network to fetch modules through.
func runInNode(images []Image) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	repository, err := process.Repository()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "images")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, image := range images {
		if err := image.build(repository, dir); err != nil {
			return fmt.Errorf("build %s: %w", image.Name, err)
		}
	}

	// The tests mostly sleep, but with many more pods starting at once a small machine starves them.
	args := slices.Concat([]string{os.Args[0], "-test.parallel=12"}, os.Args[1:])
	// Without this log the go tool caches no result. It could not tell that an image has changed.
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile") })

	cmd := exec.CommandContext(ctx, filepath.Join(repository, "test/node/with-node"), args...)
	cmd.Env = append(os.Environ(), imagesEnv+"="+dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // lets it clean up
	return cmd.Run()
}
