package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/pkg/api"
)

// Nodes is the answer to "nodes".
type Nodes struct {
	Result     Result        `json:"result"`
	Drivers    []Driver      `json:"drivers"`
	Findings   []DriverGroup `json:"findings"`
	Incomplete []cluster.Gap `json:"incomplete,omitempty"`
}

// Driver is one row of the table.
type Driver struct {
	// Name is empty for a workload whose driver's name could not be found out.
	Name string   `json:"name"`
	Type api.Type `json:"type"`
	// Desired counts the nodes where the driver should work. It works on Ready of them, and Unknown could not be judged.
	Ready     int        `json:"ready"`
	Desired   int        `json:"desired"`
	Unknown   int        `json:"unknown,omitempty"`
	Workloads []Workload `json:"workloads"`
	// Nodes is filled if all nodes were asked for.
	Nodes []Node `json:"nodes,omitempty"`
}

// Workload runs the pods of a node plugin.
type Workload struct {
	Ref
	// Updating is true until a rolling update has replaced every pod, and the old ones are gone.
	Updating bool `json:"updating,omitempty"`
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
	Unjudged NodeState = "Unknown"
)

// DriverGroup is one cause, with all the nodes that have it. The message and the command are those of the first node.
type DriverGroup struct {
	Driver string `json:"driver"`
	// Nodes is empty for a cause that is not on any one node.
	Nodes []string `json:"nodes"`
	Finding
	Severity api.Severity `json:"severity"`
}

// Conclusion returns the result.
func (r *Nodes) Conclusion() Result { return r.Result }

func (r *Nodes) findings() []*Finding {
	var all []*Finding
	for i := range r.Findings {
		all = append(all, &r.Findings[i].Finding)
	}
	return all
}

func (r *Nodes) render(p *page) {
	drivers, details := [][]string{{"DRIVER", "READY", "WORKLOAD", "TYPE"}}, [][]string{{"DRIVER", "NODE", "STATE", "POD"}}
	for _, driver := range r.Drivers {
		drivers = append(drivers, driver.row(p))
		for _, node := range driver.Nodes {
			state := cmp.Or(string(node.Code), string(node.State))
			details = append(details, []string{DriverName(driver.Name), node.Name, state, cmp.Or(node.Pod, "<none>")})
		}
	}
	if !slices.ContainsFunc(r.Drivers, func(d Driver) bool { return d.Type != api.CSIPlugin }) {
		for i, row := range drivers {
			drivers[i] = row[:len(row)-1]
		}
	}
	switch {
	case len(drivers) > 1:
		p.table("", drivers)
	case r.Result == Unknown:
		p.line("No CSI driver could be read.")
	default:
		p.line("No CSI driver was found.")
	}
	if len(details) > 1 {
		p.section()
		p.table("", details)
	}

	for _, group := range r.Findings {
		subject, example := DriverName(group.Driver), ""
		if len(group.Nodes) > 0 {
			subject += " on " + p.names(group.Nodes)
		}
		if len(group.Nodes) > 1 {
			example = group.Nodes[0]
		}
		p.finding(subject, group.Finding, group.Severity, example)
	}
	p.gaps(r.Incomplete)
}

func (d Driver) row(p *page) []string {
	var workloads []string
	for _, w := range d.Workloads {
		name := w.String()
		if w.Updating {
			name += " (updating)"
		}
		workloads = append(workloads, name)
	}
	ready := fmt.Sprintf("%d/%d", d.Ready, d.Desired)
	if d.Unknown > 0 {
		ready += fmt.Sprintf(" (%d unknown)", d.Unknown)
	}
	return []string{DriverName(d.Name), ready, cmp.Or(p.names(workloads), "<none>"), string(d.Type)}
}

// DriverName also has a word for a driver whose name is unknown.
func DriverName(name string) string { return cmp.Or(name, "<unknown>") }
