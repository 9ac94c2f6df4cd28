package registration

import "github.com/registrar/registrar/pkg/api"

// These types are defined in package api, which documents their fields.
type (
	// Type is [api.Type].
	Type = api.Type
	// State is [api.State].
	State = api.State
	// Status is [api.Status].
	Status = api.Status
	// KubeletStatus is [api.KubeletStatus].
	KubeletStatus = api.KubeletStatus
	// DriverStatus is [api.DriverStatus].
	DriverStatus = api.DriverStatus
	// DriverState is [api.DriverState].
	DriverState = api.DriverState
	// NodeInfo is [api.NodeInfo].
	NodeInfo = api.NodeInfo
	// Totals is [api.Totals].
	Totals = api.Totals
	// Event is [api.Event].
	Event = api.Event
	// Problem is [api.Problem].
	Problem = api.Problem
	// ProblemCode is [api.ProblemCode].
	ProblemCode = api.ProblemCode
)

// The plugin types.
const (
	CSIPlugin    = api.CSIPlugin
	DRAPlugin    = api.DRAPlugin
	DevicePlugin = api.DevicePlugin
)

// The states of a registration.
const (
	WaitingForDriver  = api.WaitingForDriver
	WaitingForKubelet = api.WaitingForKubelet
	Registering       = api.Registering
	Registered        = api.Registered
	Rejected          = api.Rejected
	Standby           = api.Standby
	Stopping          = api.Stopping
)
