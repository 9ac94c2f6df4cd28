package sidecar

import (
	"context"

	"github.com/registrar/registrar/internal/kube"
)

// setUpCluster prepares the features that use the API server. It opens nothing.
func (s *Sidecar) setUpCluster() {
	if s.config.WatchCSINode {
		s.cluster = kube.InCluster(s.config.NodeName)
	}
}

// runCluster runs those features until ctx ends.
func (s *Sidecar) runCluster(ctx context.Context) {
	if s.config.WatchCSINode {
		s.cluster.WatchCSINode(ctx, s.Registrar)
	}
}
