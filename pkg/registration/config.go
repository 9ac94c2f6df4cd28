package registration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/pkg/api"
)

// Config describes one plugin.
type Config struct {
	// Type defaults to CSIPlugin.
	Type Type
	// Name is the driver's name, or a device plugin's resource name.
	// It may be empty for a CSI driver that Driver asks.
	Name string
	// Endpoint is the plugin's own socket as the host sees it. Required.
	Endpoint string
	// SupportedVersions default to 1.0.0 for CSI and v1beta1 for a device plugin. For DRA they are
	// service names, newest first; they are required unless Driver finds them out.
	SupportedVersions []string

	// RegistryDir is the kubelet's plugins_registry as this process sees it. The default is /registration.
	RegistryDir string
	// SocketName defaults to <name>-reg.sock.
	SocketName string

	// Driver watches the plugin. If it is nil, the plugin is taken to be
	// ready for as long as Run runs, so start serving before you call Run.
	Driver Driver
	// SkipNodeInfo keeps Driver from being asked for a CSI driver's node information. Changes then
	// go unnoticed, and a handover costs the second that a new registration takes.
	SkipNodeInfo bool
	// IgnoreVolumeLimit keeps a changed volume limit from causing a new registration. Set it if the
	// kubelet keeps the limit current itself, as it does for a CSIDriver with nodeAllocatableUpdatePeriodSeconds.
	IgnoreVolumeLimit bool
	// ReadNode, if set, lets the Registrar compare a CSI driver's topology with the Node's labels before the kubelet does.
	// Leave out what you may not read. Return an error only if the API server is down, so that registering would fail.
	ReadNode func(ctx context.Context, driver string) (api.Node, error)
}

// Driver is a view of the plugin. The health package's Monitor is one.
type Driver interface {
	// State returns a snapshot, and a channel that is closed when there is a newer one.
	State() (api.DriverState, <-chan struct{})
	// NodeInfo calls NodeGetInfo.
	NodeInfo(ctx context.Context) (api.NodeInfo, error)
}

// settings is a Config that has been checked and completed.
type settings struct {
	Config
	kind      plugin.Kind
	traits    plugin.Traits
	trackNode bool
}

func (c Config) complete() (settings, error) {
	c.Type = cmp.Or(c.Type, CSIPlugin)
	c.SupportedVersions = slices.Clone(c.SupportedVersions)
	kind, err := plugin.KindOf(c.Type)
	if err != nil {
		return settings{}, fmt.Errorf("invalid Type: %w", err)
	}
	traits := kind.Traits()
	if c.Name != "" || c.Driver == nil || !traits.TellsName {
		if err := kind.CheckName(c.Name); err != nil {
			return settings{}, fmt.Errorf("invalid Name %q: %w", c.Name, err)
		}
	}
	if c.Driver == nil && len(c.SupportedVersions)+len(traits.Versions) == 0 {
		return settings{}, fmt.Errorf("a %s needs SupportedVersions, or a Driver to find them out", c.Type)
	}

	rules := paths.For(runtime.GOOS)
	if c.Endpoint, err = rules.Endpoint(c.Endpoint); err != nil {
		return settings{}, fmt.Errorf("invalid Endpoint: %w", err)
	}
	if c.RegistryDir, err = rules.Local(cmp.Or(c.RegistryDir, plugintype.DefaultRegistryDir)); err != nil {
		return settings{}, fmt.Errorf("invalid RegistryDir: %w", err)
	}
	if c.SocketName != "" {
		if err := rules.CheckSocketName(c.SocketName); err != nil {
			return settings{}, fmt.Errorf("invalid SocketName: %w", err)
		}
	}

	trackNode := traits.HasNodeInfo && c.Driver != nil && !c.SkipNodeInfo
	if c.Driver == nil {
		c.Driver = inProcess{}
	}
	return settings{Config: c, kind: kind, traits: traits, trackNode: trackNode}, nil
}

func (s settings) socketPath(name string) string {
	return filepath.Join(s.RegistryDir, cmp.Or(s.SocketName, plugintype.SocketName(name)))
}

// versionsOf prefers the user's list to the plugin's, and that to the type's.
func (s settings) versionsOf(driver api.DriverState) []string {
	switch {
	case len(s.SupportedVersions) > 0:
		return s.SupportedVersions
	case len(driver.Versions) > 0:
		return driver.Versions
	}
	return s.traits.Versions
}

// inProcess stands for a plugin that lives and dies with the caller.
type inProcess struct{}

func (inProcess) State() (api.DriverState, <-chan struct{}) {
	return api.DriverState{Instance: 1, Reachable: true, Ready: true}, nil
}

func (inProcess) NodeInfo(context.Context) (api.NodeInfo, error) {
	return api.NodeInfo{}, errors.ErrUnsupported
}
