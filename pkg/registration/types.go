package registration

import "github.com/registrar/registrar/pkg/api"

// Type is [api.Type], so that a driver can set Config.Type with one import.
type Type = api.Type

// The plugin types.
const (
	CSIPlugin    = api.CSIPlugin
	DRAPlugin    = api.DRAPlugin
	DevicePlugin = api.DevicePlugin
)
