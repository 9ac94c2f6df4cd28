package api

import "time"

// State is the step that a registration has reached.
type State string

// The states.
const (
	WaitingForDriver  State = "WaitingForDriver"  // the driver has not answered yet
	WaitingForKubelet State = "WaitingForKubelet" // the kubelet has not called
	Registering       State = "Registering"       // the kubelet called GetInfo, and has not sent its result
	Registered        State = "Registered"        // the kubelet accepted the plugin
	Rejected          State = "Rejected"          // the kubelet rejected the plugin, and registration will be retried
	Standby           State = "Standby"           // another live process owns the registration socket
	Stopping          State = "Stopping"          // the registrar is shutting down
)

// Status is a snapshot of a registration. Its maps and slices are shared: do not change them.
type Status struct {
	// Name is empty until the driver gives one.
	Name  string `json:"name"`
	Type  Type   `json:"type"`
	State State  `json:"state"`
	// Since is when State last changed. A retry with an unchanged result is not a change.
	Since time.Time `json:"since"`
	// Registered is true if the kubelet accepted the plugin, from this process or from the owner of the socket.
	Registered bool `json:"registered"`
	// Ready is true if the driver is both registered and ready.
	Ready bool `json:"ready"`
	// ReadySince is when a change of Ready was last noticed, or else when the registrar started. So an outage has one start, whatever its problems are.
	ReadySince time.Time `json:"readySince"`
	// Live is false only when restarting this container would help.
	Live bool `json:"live"`
	// Stopping is set once the sidecar has been told to stop. Until it does, the other fields stay true.
	Stopping StoppingStatus `json:"stopping,omitzero"`

	// Pod and NodeName say where the sidecar runs, as far as it knows. Pod is NAMESPACE/NAME, or the name alone.
	Pod      string `json:"pod,omitempty"`
	NodeName string `json:"nodeName,omitempty"`
	// OwnerPod is the Pod of the sidecar that owns the registration socket, while State is Standby and if that sidecar tells it.
	OwnerPod string `json:"ownerPod,omitempty"`

	RegistryDir string `json:"registryDir"`
	// Socket is the registration socket's path. It is empty until the name is known.
	Socket            string   `json:"socket"`
	Endpoint          string   `json:"endpoint"`
	SupportedVersions []string `json:"supportedVersions"`
	// Attempts counts the kubelet's results since the registrar started.
	Attempts int `json:"attempts"`

	Kubelet KubeletStatus `json:"kubelet"`
	Driver  DriverStatus  `json:"driver"`
	// StartupTaints has one entry for each key in the sidecar's --startup-taint.
	StartupTaints []TaintStatus `json:"startupTaints,omitempty"`
	// Problems lists causes, and leaves out their symptoms.
	Problems []Problem `json:"problems"`
	Totals   Totals    `json:"-"`
}

// StoppingStatus describes a sidecar that stays registered after SIGTERM, so that its driver can finish its unmounts.
type StoppingStatus struct {
	// Since is when the signal came.
	Since time.Time `json:"since"`
	// Until is when the sidecar stops at the latest.
	Until time.Time `json:"until"`
}

// KubeletStatus is what the kubelet last said.
type KubeletStatus struct {
	LastContact time.Time `json:"lastContact,omitzero"`
	// CalledPod is set if that call went to the sidecar of another pod, and that sidecar told its pod's name.
	CalledPod string `json:"calledPod,omitempty"`
	// LastError is the text of the latest rejection. One of over 4 KiB is cut, and says so. An acceptance clears it.
	LastError string `json:"lastError,omitempty"`
	// Withdrawn is true while the registration socket is kept away, because the kubelet would reject the plugin again.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// NextAttempt is about when the kubelet will retry a rejection. While Withdrawn, it is when the socket comes back at the latest.
	NextAttempt time.Time `json:"nextAttempt,omitzero"`
}

// DriverStatus is what the driver last said.
type DriverStatus struct {
	Address       string `json:"address,omitempty"`
	Reachable     bool   `json:"reachable"`
	Ready         bool   `json:"ready"`
	VendorVersion string `json:"vendorVersion,omitempty"`
	NodeInfo
}

// Totals are the figures behind the metrics, counted since the registrar started.
type Totals struct {
	Accepted, Rejected int
	// Repairs counts how often the registration socket was created again. Every reason has an entry.
	Repairs map[string]int
	// These are a histogram of the seconds from the creation of the socket, or from a GetInfo that the kubelet started,
	// to an acceptance. DurationBuckets counts the durations at or under each bound.
	DurationCount   uint64
	DurationSum     float64
	DurationBuckets map[float64]uint64
}
