package sidecar

import (
	"context"
	"sync"

	"github.com/registrar/registrar/internal/core/overlay"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/internal/sidecar/kube/csinode"
	"github.com/registrar/registrar/internal/sidecar/kube/events"
	"github.com/registrar/registrar/internal/sidecar/kube/taint"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

// setUpCluster prepares the features that use the API server. It connects to nothing.
func (s *Sidecar) setUpCluster(settings *registration.Config) {
	if !s.config.WatchCSINode && !s.config.EmitEvents && len(s.config.StartupTaints) == 0 {
		return
	}
	s.cluster = kube.InCluster(s.config.NodeName)
	// The Role for Events cannot read Nodes, and a fault in recording Events must not delay a registration.
	if s.config.WatchCSINode || len(s.config.StartupTaints) > 0 {
		settings.ReadNode = func(ctx context.Context, driver string) (api.Node, error) {
			return csinode.ReadNode(ctx, s.cluster, driver)
		}
	}
}

// runCluster runs those features until ctx ends.
func (s *Sidecar) runCluster(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	registrar := struct {
		*registration.Registrar
		*overlay.Overlay
	}{s.Registrar, &s.overlay}
	if s.config.WatchCSINode {
		running.Go(func() { csinode.Run(ctx, s.cluster, registrar) })
	}
	if s.config.EmitEvents {
		running.Go(func() { events.Run(ctx, s.cluster, registrar) })
	}
	if keys := s.config.StartupTaints; len(keys) > 0 {
		running.Go(func() {
			taint.Run(ctx, taint.Config{Keys: keys, Client: s.cluster, Registrar: registrar, Probe: s.driver.Probe, Report: s.overlay.SetStartupTaints})
		})
	}
}
