package api

// Type is a plugin type as the kubelet spells it.
type Type string

// The types that the kubelet knows.
const (
	CSIPlugin    Type = "CSIPlugin"
	DRAPlugin    Type = "DRAPlugin"
	DevicePlugin Type = "DevicePlugin"
)

// DriverState is a snapshot of a plugin, seen from its socket.
type DriverState struct {
	// Name, VendorVersion and Versions are what the plugin last said about itself. They are kept while it is down.
	Name          string
	VendorVersion string
	// Versions are the kubelet APIs that the plugin serves, newest first.
	Versions []string
	// Address is the path or gRPC target at which this process reaches the plugin.
	Address string
	// Instance grows with each start of the plugin.
	Instance uint64
	// Reachable is true if this instance has identified itself and is still there. Nothing is registered until then.
	Reachable bool
	// Ready is true if it also passed its latest probe.
	Ready bool
	// Problem says why it is not ready. It is nil until the first answer.
	Problem *Problem
}

// Node is what the API server has about the node that a CSI driver runs on.
type Node struct {
	// Labels is nil if the Node could not be read.
	Labels map[string]string
	// VolumeLimit is the count in the driver's CSINode entry, or 0 if the entry has none.
	// It is nil if there is no entry, or if the CSINode could not be read.
	VolumeLimit *int64
}

// NodeInfo is a CSI driver's answer to NodeGetInfo.
type NodeInfo struct {
	NodeID     string            `json:"nodeID,omitempty"`
	MaxVolumes int64             `json:"maxVolumes,omitempty"`
	Topology   map[string]string `json:"topology,omitempty"`
}
