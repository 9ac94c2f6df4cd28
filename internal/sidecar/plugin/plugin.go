// Package plugin holds what differs between the kubelet's three types of plugin.
package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc"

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
type Traits struct {
	// Versions are advertised when neither the user nor the plugin gives any.
	Versions []string
	// IdentifyCall and ProbeCall name the calls of Identify and Probe in messages.
	IdentifyCall, ProbeCall string
	// TellsName: the plugin can be asked for its name.
	TellsName bool
	// HasNodeInfo: the kubelet calls NodeGetInfo, once, when it registers the plugin.
	HasNodeInfo bool
	// DialsEndpoint: an acceptance by the kubelet proves the advertised endpoint.
	DialsEndpoint bool
	// BoundToProcess: the kubelet never redials, so a registration ends with the plugin's process.
	BoundToProcess bool
}

// KindOf returns the behavior of a type. The empty type is CSI.
func KindOf(t api.Type) (Kind, error) {
	switch cmp.Or(t, api.CSIPlugin) {
	case api.CSIPlugin:
		return csiKind{}, nil
	case api.DRAPlugin:
		return draKind{}, nil
	case api.DevicePlugin:
		return deviceKind{}, nil
	}
	return nil, fmt.Errorf("%q is not a plugin type: use %s, %s or %s", t, api.CSIPlugin, api.DRAPlugin, api.DevicePlugin)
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
