// Package plugin makes the calls that differ between the kubelet's three types of plugin.
package plugin

import (
	"context"
	"errors"

	"google.golang.org/grpc"

	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/pkg/api"
)

// Kind is everything that depends on the plugin's type.
type Kind interface {
	Traits() Traits
	// CheckName says why Kubernetes would refuse the name.
	CheckName(name string) error
	// Identify asks the plugin what it can say about itself.
	Identify(ctx context.Context, conn grpc.ClientConnInterface) (Identity, error)
	// Probe returns nil if the plugin is ready, and ErrNotReady if it says that it is not.
	Probe(ctx context.Context, conn grpc.ClientConnInterface) error
}

// Traits describe how the kubelet treats a type.
type Traits = plugintype.Traits

// facts gives a Kind the methods that need no connection.
type facts struct{ traits Traits }

func (f facts) Traits() Traits              { return f.traits }
func (f facts) CheckName(name string) error { return f.traits.CheckName(name) }

// KindOf returns the behavior of a type. The empty type is CSI.
func KindOf(t api.Type) (Kind, error) {
	traits, err := plugintype.TraitsOf(t)
	switch {
	case err != nil:
		return nil, err
	case t == api.DRAPlugin:
		return draKind{facts: facts{traits}}, nil
	case t == api.DevicePlugin:
		return deviceKind{facts: facts{traits}}, nil
	}
	return csiKind{facts{traits}}, nil
}

// ErrNotReady has livenessprobe's wording, because it becomes the body of /healthz/driver.
var ErrNotReady = errors.New("driver responded but is not ready")

// Identity is what a plugin says about itself. Each type fills in what it can.
type Identity struct {
	Name          string
	VendorVersion string
	// Versions are the kubelet APIs that the plugin serves, newest first.
	Versions []string
}
