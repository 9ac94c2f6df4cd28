package registration

import (
	"time"

	"github.com/registrar/registrar/internal/plugin"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/tally"
)

// State is the step that a registration has reached.
type State string

// The states.
const (
	WaitingForDriver  State = "WaitingForDriver"  // there is nothing to publish yet
	WaitingForKubelet State = "WaitingForKubelet" // the kubelet has not called
	Registering       State = "Registering"       // GetInfo came, and no verdict yet
	Registered        State = "Registered"        // the kubelet's latest verdict is yes
	Rejected          State = "Rejected"          // it is no, and will be retried
	Standby           State = "Standby"           // another live process holds the socket
	Stopping          State = "Stopping"          // the context of Run has ended
)

// Status is a snapshot of a registration. Its maps and slices are shared: do not change them.
type Status struct {
	// Name is empty until the driver gives one.
	Name  string `json:"name"`
	Type  Type   `json:"type"`
	State State  `json:"state"`
	// Since is when State last changed.
	Since time.Time `json:"since"`
	// Registered says that the kubelet's latest verdict is yes, to us or to the process that we stand by for.
	Registered bool `json:"registered"`
	// Ready says that the driver is both registered and ready.
	Ready bool `json:"ready"`
	// Live is false only when restarting this container would help.
	Live bool `json:"live"`

	RegistryDir string `json:"registryDir"`
	// Socket is the registration socket's path. It is empty until the name is known.
	Socket            string   `json:"socket"`
	Endpoint          string   `json:"endpoint"`
	SupportedVersions []string `json:"supportedVersions"`
	// Attempts counts the kubelet's verdicts since Run began.
	Attempts int `json:"attempts"`

	Kubelet KubeletStatus `json:"kubelet"`
	Driver  DriverStatus  `json:"driver"`
	// Problems lists causes, and leaves out their symptoms.
	Problems []Problem `json:"problems"`
	Totals   Totals    `json:"-"`
}

// KubeletStatus is what the kubelet last said.
type KubeletStatus struct {
	LastContact time.Time `json:"lastContact,omitzero"`
	// LastError is the text of the latest rejection, up to 4 KiB. A yes clears it.
	LastError string `json:"lastError,omitempty"`
}

// DriverStatus is what the driver last said.
type DriverStatus struct {
	Address       string `json:"address,omitempty"`
	Reachable     bool   `json:"reachable"`
	Ready         bool   `json:"ready"`
	VendorVersion string `json:"vendorVersion,omitempty"`
	NodeInfo
}

// Totals are the figures behind the metrics, counted since Run began.
type Totals struct {
	Accepted, Rejected int
	// Repairs counts how often the socket was published again, for every reason there is.
	Repairs map[string]int
	// Duration runs from publishing, or from a GetInfo that the kubelet sent unasked, to a yes.
	Duration Histogram
}

// Event is one transition.
type Event struct {
	Time time.Time `json:"time"`
	// Reason is StateChanged, Published, Inherited, ProblemFound or ProblemCleared. More may be added.
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Problem is one thing that is wrong now, and is an error too. Its fields are Code, Since, Message and Fix.
type Problem = problem.Problem

// ProblemCode is a string that names a kind of Problem. Ours are stable, and listed in docs/troubleshooting.md.
type ProblemCode = problem.Code

// Histogram counts durations. Its method Read returns their number, their sum in
// seconds, and how many were at or under each bound, as Prometheus wants them.
type Histogram = tally.Histogram

// NodeInfo is a CSI driver's answer to NodeGetInfo. Its fields are NodeID, MaxVolumes and Topology.
type NodeInfo = plugin.NodeInfo
