// Package hooks carries what the sidecar adds to the public packages. It travels in the context
// of their Run methods, like the logger, so that none of it has to be a public API.
package hooks

import (
	"context"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/notify"
	"github.com/registrar/registrar/pkg/api"
)

// Hooks is the zero value for a library user.
type Hooks struct {
	// Sidecar makes fixes name the sidecar's flags and commands.
	Sidecar *problem.Sidecar
	// ReadNode, if set, is called before a working registration of a CSI driver is given up.
	// An error means that the API server is down, so that registering again would fail.
	ReadNode func(ctx context.Context, driver string) (Node, error)
	// Taints, if set, becomes Status.StartupTaints.
	Taints *notify.Value[[]api.TaintStatus]
}

// Node is what the API server has about this node. What the service account may not read is nil.
type Node struct {
	Labels map[string]string
	// VolumeLimit is the count in the driver's CSINode entry, or 0 if the entry has none.
	// It is also nil if there is no entry.
	VolumeLimit *int64
}

type contextKey struct{}

// NewContext returns a context that carries hooks.
func NewContext(ctx context.Context, hooks Hooks) context.Context {
	return context.WithValue(ctx, contextKey{}, hooks)
}

// FromContext returns the hooks in ctx, or the zero value.
func FromContext(ctx context.Context) Hooks {
	hooks, _ := ctx.Value(contextKey{}).(Hooks)
	return hooks
}
