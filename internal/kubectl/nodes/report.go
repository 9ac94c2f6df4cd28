package nodes

import (
	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/pkg/api"
)

// Report is the output of "nodes -o json".
type Report struct {
	Result   finding.Result `json:"result"`
	Drivers  []Driver       `json:"drivers"`
	Findings []Group        `json:"findings"`
	// Incomplete lists what could not be read.
	Incomplete []cluster.Gap `json:"incomplete,omitempty"`
}

// Driver is one row of the table.
type Driver struct {
	// Name is empty for a workload whose driver's name could not be found out.
	Name string `json:"name"`
	// Desired counts the nodes where the driver should work. It works on Ready of them, and Unknown could not be judged.
	Ready     int                    `json:"ready"`
	Desired   int                    `json:"desired"`
	Unknown   int                    `json:"unknown,omitempty"`
	Workloads []*nodeplugin.Workload `json:"workloads"`
	// Nodes is filled with Options.All.
	Nodes []Node `json:"nodes,omitempty"`
}

// Node is a driver's state on one node.
type Node struct {
	Name  string          `json:"name"`
	State NodeState       `json:"state"`
	Code  api.ProblemCode `json:"code,omitempty"`
	Pod   string          `json:"pod,omitempty"`
}

// NodeState says whether a driver works on a node.
type NodeState string

// The states of a node.
const (
	Ready    NodeState = "Ready"
	NotReady NodeState = "NotReady"
	Excluded NodeState = "Excluded" // the driver is not meant to run there, and no pod there waits for it
	Unknown  NodeState = "Unknown"
)

// Group is one cause, with all the nodes that have it. The message and the command are those of the first node.
type Group struct {
	Driver string `json:"driver"`
	// Nodes is empty for a cause that is not on any one node.
	Nodes []string `json:"nodes"`
	finding.Finding
	Severity api.Severity `json:"severity"`
}

// Updating returns the workloads whose rolling update has not finished.
func (r *Report) Updating() []*nodeplugin.Workload {
	var updating []*nodeplugin.Workload
	for _, driver := range r.Drivers {
		for _, w := range driver.Workloads {
			if w.Updating {
				updating = append(updating, w)
			}
		}
	}
	return updating
}
