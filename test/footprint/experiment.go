//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
)

const driverName = "disk.example.com"

// bench is what all experiments share: a scratch directory, and one driver for both sides.
type bench struct {
	dir          string
	driverSocket string
	driver       *sampleplugin.Server
}

func newBench(dir string) (*bench, error) {
	socket := filepath.Join(dir, "csi.sock")
	driver, err := sampleplugin.Serve(socket, sampleplugin.NewCSIDriver(sampleplugin.Behavior{
		Name: driverName, VendorVersion: "1.0", NodeID: "node1", MaxVolumes: 16,
		Topology: map[string]string{"example.com/zone": "a"},
	}))
	return &bench{dir: dir, driverSocket: socket, driver: driver}, err
}

// newRegistry makes a directory for one registrar's socket.
func (b *bench) newRegistry() (string, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return "", err
	}
	registry := filepath.Join(dir, "plugins_registry")
	return registry, os.Mkdir(registry, 0o755)
}

func (b *bench) registrarFlags(registry string) []string {
	return []string{
		"--csi-address=" + b.driverSocket,
		"--kubelet-registration-path=" + b.driverSocket,
		"--plugin-registration-path=" + registry,
	}
}

// errSkipped marks an experiment that this machine cannot run. Its rows are left out.
var errSkipped = errors.New("skipped")

// readings are one run's values, by the name of their row.
type readings map[string]float64

// experiment yields the values of one or more rows.
type experiment struct {
	title   string
	measure func(context.Context, *bench, *side) (readings, error)
	// samples is how many measurements make one run, for those that are quick and noisy.
	samples int
	// overlap lets all runs of an experiment that mostly sleeps go on at once.
	overlap bool
}

// stagger keeps overlapping runs from acting in the same instant.
const stagger = 700 * time.Millisecond

// repeat adds to each side's results. The sides take turns, so that both meet the same noise.
func (e *experiment) repeat(ctx context.Context, b *bench, sides []*side, runs int) error {
	errs := make([]error, runs*max(e.samples, 1)*len(sides))
	var running sync.WaitGroup
	for i := range errs {
		s := sides[i%len(sides)]
		running.Go(func() { errs[i] = e.record(ctx, b, s) })
		if e.overlap {
			_ = sleep(ctx, stagger) // The runs report a cancellation themselves.
		} else if running.Wait(); errs[i] != nil {
			break
		}
	}
	running.Wait()
	return errors.Join(errs...)
}

func (e *experiment) record(ctx context.Context, b *bench, s *side) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	values, err := e.measure(ctx, b, s)
	if err != nil {
		return fmt.Errorf("%s, %s: %w", e.title, s.name, err)
	}
	s.add(values)
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
