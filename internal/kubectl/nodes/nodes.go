// Package nodes reports each CSI driver's state across the cluster.
package nodes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/pkg/api"
)

// MaxExplained is the most pods whose logs and Events are read for one report.
const MaxExplained = 60

// Options select what is reported.
type Options struct {
	// Driver, if set, is the only driver to report. It is then an error if it runs nowhere.
	Driver string
	// All lists every node of each driver.
	All bool
	// Quick reads no logs or Events to explain a problem. The result is the same, but the causes are less exact.
	Quick bool
}

// Inspect reads the cluster once.
func Inspect(ctx context.Context, reader *cluster.Reader, options Options) *Report {
	var wanted []string
	if options.Driver != "" {
		wanted = []string{options.Driver}
	}
	inv := nodeplugin.ReadCluster(ctx, reader, wanted...)
	drivers := slices.DeleteFunc(inv.Drivers(), func(d *nodeplugin.Driver) bool { return wanted != nil && d.Name != options.Driver })

	nodes := inv.Nodes()
	states := make([][]nodeplugin.State, len(drivers))
	for i, driver := range drivers {
		states[i] = make([]nodeplugin.State, len(nodes))
		for j, node := range nodes {
			states[i][j] = inv.CheckWithTaints(driver, node)
		}
	}
	demandErr := includeNeeded(ctx, reader, states)
	if !options.Quick {
		explain(ctx, reader, inv, states)
	}

	report := &Report{Result: finding.OK, Drivers: []Driver{}, Findings: []Group{}}
	err := cmp.Or(inv.NodesErr, inv.CSINodesErr, inv.CSIDriversErr, inv.WorkloadsErr, inv.PodsErr, demandErr)
	for i, driver := range drivers {
		row := summarize(driver, states[i], options.All)
		groups := group(driver, states[i])
		if p, _ := inv.CheckDriver(driver); p != nil && len(groups) == 0 {
			groups = []Group{{Driver: driver.Name, Nodes: []string{}, Finding: finding.Of(*p), Severity: api.SeverityError}}
			// Managed clusters come with CSIDriver objects and DaemonSets that nothing uses.
			if wanted == nil && p.Code != api.DriverPodNotRunning {
				groups[0].Severity = api.SeverityWarning
			}
		}
		if j := slices.IndexFunc(states[i], func(s nodeplugin.State) bool { return stateOf(s) == Unknown }); j >= 0 {
			if err == nil {
				reader.Skip(states[i][j].Unknown.Error())
			}
			report.Result = finding.Unknown
		}
		report.Drivers, report.Findings = append(report.Drivers, row), append(report.Findings, groups...)
	}
	if slices.ContainsFunc(report.Findings, func(g Group) bool { return g.Severity == api.SeverityError }) {
		report.Result = finding.Failed
	} else if err != nil {
		report.Result = finding.Unknown
	}
	report.Incomplete = reader.Gaps()
	return report
}

func stateOf(s nodeplugin.State) NodeState {
	switch {
	case s.LeftOut:
		return Excluded
	case s.Problem != nil:
		return NotReady
	case s.Unknown != nil:
		return Unknown
	}
	return Ready
}

// explain takes turns between the drivers, so that one that is broken everywhere does not use up the limit.
func explain(ctx context.Context, reader *cluster.Reader, inv *nodeplugin.Inventory, states [][]nodeplugin.State) {
	var chosen []*nodeplugin.State
	queues := make([][]*nodeplugin.State, len(states))
	for i := range states {
		for j := range states[i] {
			if s := &states[i][j]; stateOf(*s) == NotReady && s.Pod == nil {
				chosen = append(chosen, s) // at most one request for each workload
			} else if stateOf(*s) == NotReady && s.Explainable() {
				queues[i] = append(queues[i], s)
			}
		}
	}
	pods := 0
	for round, more := 0, true; more; round++ {
		more = false
		for _, queue := range queues {
			if round < len(queue) {
				if more, pods = true, pods+1; pods <= MaxExplained {
					chosen = append(chosen, queue[round])
				}
			}
		}
	}
	if pods > MaxExplained {
		reader.Skip(fmt.Sprintf("read the logs and Events of only %d of the %d failing pods, so the others have a less exact cause", MaxExplained, pods))
	}
	cluster.ForEach(chosen, func(s *nodeplugin.State) { *s = inv.Explain(ctx, *s) })
}

func summarize(driver *nodeplugin.Driver, states []nodeplugin.State, all bool) Driver {
	row := Driver{Name: driver.Name, Workloads: append([]*nodeplugin.Workload{}, driver.Workloads...)}
	counts := map[NodeState]int{}
	for _, s := range states {
		node := Node{Name: s.Node.Name, State: stateOf(s)}
		counts[node.State]++
		if !all {
			continue
		}
		if node.State == NotReady {
			node.Code = s.Problem.Code
		}
		if s.Pod != nil {
			node.Pod = s.Pod.String()
		}
		row.Nodes = append(row.Nodes, node)
	}
	row.Ready, row.Unknown, row.Desired = counts[Ready], counts[Unknown], len(states)-counts[Excluded]
	return row
}
