package sidecar

import (
	"context"

	"github.com/registrar/registrar/internal/hooks"
	"github.com/registrar/registrar/internal/kube"
	"github.com/registrar/registrar/internal/kube/csinode"
)

// setUpCluster prepares the features that use the API server. It connects to nothing.
func (s *Sidecar) setUpCluster() {
	if !s.config.WatchCSINode {
		return
	}
	s.cluster = kube.InCluster(s.config.NodeName)
	s.hooks.Sidecar.Node = s.cluster.Node()
	s.hooks.ReadNode = func(ctx context.Context, driver string) (hooks.Node, error) {
		return csinode.ReadNode(ctx, s.cluster, driver)
	}
}

// runCluster runs those features until ctx ends.
func (s *Sidecar) runCluster(ctx context.Context) {
	if s.config.WatchCSINode {
		csinode.Run(ctx, s.cluster, s.Registrar, s.hooks.Sidecar)
	}
}
