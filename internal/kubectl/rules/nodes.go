package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

// MaxExplained is the most pods whose logs and Events "nodes" reads.
const MaxExplained = 60

// NodesOptions select what is reported.
type NodesOptions struct {
	// Driver, if set, is the only driver to report. It is then an error if it runs nowhere.
	Driver string
	// All lists every node of each driver.
	All bool
	// Settled makes an update that is still in progress an error.
	Settled bool
	// Quick reads no logs or Events to explain a problem. The result is the same, but the causes are less exact.
	Quick bool
}

// fleet is one driver on all nodes.
type fleet struct {
	*plugins.Driver
	// states has one for each node, and updates one for each new pod that is not taking over from an old one.
	states, updates []plugins.State
	// neededBy names a pod that waits for the driver, for each node that the driver leaves out.
	neededBy map[string]string
}

// Nodes answers "nodes".
func Nodes(view *cluster.View, options NodesOptions) *report.Nodes {
	a := diagnoser{view: view}
	var drivers []*plugins.Driver
	if options.Driver == "" {
		a.everywhere = plugins.InCluster(view)
		drivers = a.everywhere.Drivers()
	} else {
		a.everywhere = plugins.InCluster(view, options.Driver)
		drivers = a.everywhere.Named(options.Driver)
	}
	fleets := a.fleets(drivers, options.Settled)
	err := cmp.Or(a.everywhere.Err(), a.includeNeeded(fleets))
	controllers := cluster.Map(drivers, a.controllerFaults)
	a.explain(fleets, options.Quick)

	r := &report.Nodes{Result: report.OK, Drivers: []report.Driver{}, Findings: []report.DriverGroup{}}
	for i, f := range fleets {
		groups := append(a.fleetFaults(f, options), controllers[i]...)
		if len(groups) == 0 && options.Settled {
			groups = unfinishedUpdates(f.Driver)
		}
		for _, g := range report.Merge(groups) {
			group := report.DriverGroup{Driver: f.Name, Nodes: []string{}, Finding: g.Finding, Severity: g.Severity}
			for _, node := range g.Subjects {
				group.Nodes = append(group.Nodes, node.Name)
			}
			r.Findings = append(r.Findings, group)
		}
		if j := slices.IndexFunc(f.states, func(s plugins.State) bool { return stateOf(s) == report.Unjudged }); j >= 0 {
			if err == nil {
				view.Skip(f.states[j].Unknown.Error())
			}
			r.Result = report.Unknown
		}
		r.Drivers = append(r.Drivers, f.summarize(options.All))
	}
	if slices.ContainsFunc(r.Findings, func(g report.DriverGroup) bool { return g.Severity == api.SeverityError }) {
		r.Result = report.Failed
	} else if err != nil {
		r.Result = report.Unknown
	}
	r.Incomplete = view.Gaps()
	return r
}

// fleets gives the new pod of a surge update time to start, unless impatient is set.
func (a diagnoser) fleets(drivers []*plugins.Driver, impatient bool) []*fleet {
	nodes := a.everywhere.Nodes()
	fleets := make([]*fleet, len(drivers))
	for i, driver := range drivers {
		f := &fleet{Driver: driver, states: make([]plugins.State, len(nodes)), neededBy: map[string]string{}}
		for j, node := range nodes {
			f.states[j] = a.everywhere.CheckWithTaints(driver, node)
			s, surging := a.everywhere.CheckUpdate(f.states[j])
			if surging && (impatient || s.Pod.Stopped() || a.view.Age(s.Pod.Created) > reactTime) {
				f.updates = append(f.updates, s)
			}
		}
		fleets[i] = f
	}
	return fleets
}

func stateOf(s plugins.State) report.NodeState {
	switch {
	case s.LeftOut:
		return report.Excluded
	case s.Problem != nil:
		return report.NotReady
	case s.Unknown != nil:
		return report.Unjudged
	}
	return report.Ready
}

// explain takes turns between the drivers, so that one that is broken everywhere does not use up the limit.
// If quick is set, it reads only the logs that can change the result.
func (a diagnoser) explain(fleets []*fleet, quick bool) {
	type turn struct {
		state *plugins.State
		round int
	}
	var chosen []*plugins.State
	var queue []turn
	for _, f := range fleets {
		round := 0
		for _, states := range [][]plugins.State{f.updates, f.states} {
			for i := range states {
				switch s := &states[i]; {
				case s.LeftOut || !s.Explainable() || quick && s.Problem != nil:
				case s.Pod == nil:
					chosen = append(chosen, s) // at most one request for each workload
				case s.Problem == nil:
					queue = append(queue, turn{s, MaxExplained + i}) // after those that are known to fail
				default:
					queue, round = append(queue, turn{s, round}), round+1
				}
			}
		}
	}
	if len(queue) > MaxExplained {
		a.view.Skip(fmt.Sprintf("read the logs and Events of only %d of the %d failing pods, so the others have a less exact cause",
			MaxExplained, len(queue)))
	}
	slices.SortStableFunc(queue, func(a, b turn) int { return a.round - b.round })
	for _, t := range queue[:min(len(queue), MaxExplained)] {
		chosen = append(chosen, t.state)
	}
	cluster.ForEach(chosen, func(s *plugins.State) { *s = a.everywhere.Explain(*s) })
}

func (a diagnoser) fleetFaults(f *fleet, options NodesOptions) []report.Finding {
	var groups []report.Finding
	for _, s := range slices.Concat(f.states, f.updates) {
		if stateOf(s) != report.NotReady {
			continue
		}
		cause := stateFault(s)
		if pod := f.neededBy[s.Node.Name]; pod != "" {
			cause.Message += "; it is needed by the pod " + pod
		}
		groups = append(groups, cause.On(nodeRef(s.Node.Name)))
	}
	if p, _ := a.everywhere.CheckDriver(f.Driver); p != nil && len(groups) == 0 {
		groups = append(groups, *p)
		// Managed clusters come with CSIDriver objects and DaemonSets that nothing uses.
		if options.Driver == "" && p.Code != report.DriverPodNotRunning {
			groups[0].State = report.Warning
		}
	}
	return groups
}

func stateFault(s plugins.State) report.Finding {
	f := driverFault(s, *s.Problem)
	if s.Incoming {
		f = f.AsCauseOf("the old pod still runs, and the update waits for the new pod %s", s.Pod)
		f.Cause = s.Pod.Workload()
	}
	return f
}

func unfinishedUpdates(d *plugins.Driver) []report.Finding {
	var groups []report.Finding
	for _, w := range d.Workloads {
		f := found(report.UpdateIncomplete, "the %s %s has pods left to replace", w.Kind, w)
		if pod := w.Leftover(); pod != nil {
			f.Message = fmt.Sprintf("the pod %s of the %s %s is being replaced, and has not gone yet", pod, w.Kind, w)
		}
		if w.Updating() {
			groups = append(groups, f)
		}
	}
	return groups
}

func (f *fleet) summarize(all bool) report.Driver {
	row := report.Driver{Name: f.Name, Type: f.Type, Workloads: []report.Workload{}}
	for _, w := range f.Workloads {
		row.Workloads = append(row.Workloads,
			report.Workload{Ref: report.Ref{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}, Updating: w.Updating()})
	}
	counts := map[report.NodeState]int{}
	for _, s := range f.states {
		node := report.Node{Name: s.Node.Name, State: stateOf(s)}
		if counts[node.State]++; !all {
			continue
		}
		if node.State == report.NotReady {
			node.Code = s.Problem.Code
		}
		if s.Pod != nil {
			node.Pod = s.Pod.String()
		}
		row.Nodes = append(row.Nodes, node)
	}
	row.Ready, row.Unknown, row.Desired = counts[report.Ready], counts[report.Unjudged], len(f.states)-counts[report.Excluded]
	return row
}

func nodeRef(name string) report.Ref { return report.Ref{Kind: cluster.Nodes.Name, Name: name} }
