//go:build linux || windows

// Package pluginmanager tests the built sidecar against the real plugin manager
// of Kubernetes 1.37, which retries a rejected registration. It needs no root.
package pluginmanager

import (
	"flag"
	"log"
	"os"
	"testing"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/test/process"
)

var binary = flag.String("binary", "", "the sidecar's `file`; by default it is built")

func TestMain(m *testing.M) {
	// The tests mostly sleep, so all can run at once on any machine.
	if err := flag.Set("test.parallel", "32"); err != nil {
		log.Fatal(err)
	}
	process.DisableTestCache()
	klog.SetLogger(klog.Logger{}) // The plugin manager logs each rejection that a test provokes.
	dir, err := os.MkdirTemp("", "registrar")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if *binary == "" {
		if *binary, err = process.Build(dir); err != nil {
			log.Panic(err)
		}
	}
	m.Run()
}
