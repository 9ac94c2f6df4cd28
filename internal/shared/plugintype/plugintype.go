// Package plugintype holds the facts about the kubelet's three types of plugin: how it treats each, and which names are valid.
package plugintype

import (
	"cmp"
	"fmt"

	"github.com/registrar/registrar/pkg/api"
)

// Traits describe how the kubelet treats a type.
type Traits struct {
	// Versions are advertised when neither the user nor the plugin gives any.
	Versions []string
	// IdentifyCall and ProbeCall name, in messages, the calls that identify and probe the plugin.
	IdentifyCall, ProbeCall string
	// CheckName says why Kubernetes would refuse a plugin's name.
	CheckName func(name string) error
	// TellsName: the plugin can be asked for its name.
	TellsName bool
	// HasNodeInfo: the kubelet calls NodeGetInfo, once, when it registers the plugin.
	HasNodeInfo bool
	// DialsEndpoint: an acceptance by the kubelet proves the advertised endpoint.
	DialsEndpoint bool
	// BoundToProcess: the kubelet never redials, so a registration ends with the plugin's process.
	BoundToProcess bool
}

// TraitsOf returns the traits of a type. The empty type is CSI.
func TraitsOf(t api.Type) (Traits, error) {
	const healthCall = "Health.Check"
	switch cmp.Or(t, api.CSIPlugin) {
	case api.CSIPlugin:
		return Traits{
			Versions: []string{"1.0.0"}, IdentifyCall: "GetPluginInfo", ProbeCall: "Probe", CheckName: checkDriverName,
			TellsName: true, HasNodeInfo: true, DialsEndpoint: true,
		}, nil
	case api.DRAPlugin:
		return Traits{IdentifyCall: "DRA service discovery", ProbeCall: healthCall, CheckName: checkDriverName}, nil
	case api.DevicePlugin:
		return Traits{
			Versions: []string{"v1beta1"}, IdentifyCall: healthCall, ProbeCall: healthCall, CheckName: checkResourceName,
			DialsEndpoint: true, BoundToProcess: true,
		}, nil
	}
	return Traits{}, fmt.Errorf("%q is not a plugin type: use %s, %s or %s", t, api.CSIPlugin, api.DRAPlugin, api.DevicePlugin)
}
