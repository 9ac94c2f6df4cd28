// Package health watches a kubelet plugin through its socket: who it is, whether it is ready, and when it
// has restarted. It changes no file. A [Monitor] is a registration.Driver.
package health

import (
	"context"
	"time"

	"github.com/registrar/registrar/internal/core/monitor"
	"github.com/registrar/registrar/pkg/api"
)

// Config says which plugin to watch.
type Config struct {
	// Type defaults to CSIPlugin.
	Type api.Type
	// Address is the plugin's socket in this container, or any gRPC target. Required.
	Address string
	// Timeout is the first deadline for the plugin to identify itself, by default 1 s. It doubles while the plugin is slower.
	Timeout time.Duration
	// ProbeTimeout limits a probe, by default to 3 s.
	ProbeTimeout time.Duration
}

// Monitor watches one plugin. Its methods are safe for concurrent use.
type Monitor monitor.Monitor

// New checks config and touches nothing. An error means that config can never work.
func New(config Config) (*Monitor, error) {
	m, err := monitor.New(monitor.Config{Type: config.Type, Address: config.Address, Timeout: config.Timeout, ProbeTimeout: config.ProbeTimeout})
	return (*Monitor)(m), err
}

// Run watches the plugin until ctx ends, and returns once its goroutines have ended. Call it once.
// It probes a ready plugin every 20 s, and a failing one every 2 s.
func (m *Monitor) Run(ctx context.Context) { (*monitor.Monitor)(m).Run(ctx) }

// State returns a snapshot, and a channel that is closed when there is a newer one.
func (m *Monitor) State() (api.DriverState, <-chan struct{}) { return (*monitor.Monitor)(m).State() }

// Probe asks the plugin now whether it is ready, and returns nil if so. Concurrent callers share one call.
func (m *Monitor) Probe(ctx context.Context) error { return (*monitor.Monitor)(m).Probe(ctx) }

// NodeInfo calls NodeGetInfo on the process of a CSI driver that State describes.
func (m *Monitor) NodeInfo(ctx context.Context) (api.NodeInfo, error) {
	return (*monitor.Monitor)(m).NodeInfo(ctx)
}
