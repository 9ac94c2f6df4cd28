// Package plugin holds what differs between the kubelet's three types of plugin,
// and the facts about a plugin that the health package hands to the registration package.
package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/problem"
)

// Type is a plugin type as the kubelet spells it.
type Type string

// The types that the kubelet knows.
const (
	CSI    Type = registerapi.CSIPlugin
	DRA    Type = registerapi.DRAPlugin
	Device Type = registerapi.DevicePlugin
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
	// TellsName: the plugin can be asked for its name.
	TellsName bool
	// HasNodeInfo: the kubelet calls NodeGetInfo, once, when it registers the plugin.
	HasNodeInfo bool
	// DialsEndpoint: a yes from the kubelet proves the advertised endpoint.
	DialsEndpoint bool
	// BoundToProcess: the kubelet never redials, so a registration ends with the plugin's process.
	BoundToProcess bool
}

// KindOf returns the behaviour of a type. The empty type is CSI.
func KindOf(t Type) (Kind, error) {
	switch cmp.Or(t, CSI) {
	case CSI:
		return csiKind{}, nil
	case DRA:
		return draKind{}, nil
	case Device:
		return deviceKind{}, nil
	}
	return nil, fmt.Errorf("%q is not a plugin type: use %s, %s or %s", t, CSI, DRA, Device)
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

// State is a snapshot of a plugin, seen from its socket.
type State struct {
	// These are from the plugin's latest Identity, and are kept while it is away.
	Name          string
	VendorVersion string
	Versions      []string
	// Address is the path or gRPC target at which we reach the plugin.
	Address string
	// Instance grows with each start of the plugin.
	Instance uint64
	// Reachable says that this instance has identified itself and is still there.
	Reachable bool
	// Ready says that it also passed its latest probe.
	Ready bool
	// Problem says why it is not ready. It is nil until the first answer.
	Problem *problem.Problem
}
