package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	// WaitingSince, if set, is when "nodes --wait" began. An update in progress is then an error, as is a driver's pod
	// that has yet to prove itself, and a node that was down already is only a warning.
	WaitingSince time.Time
}

// fleet is one driver on all nodes.
type fleet struct {
	*plugins.Driver
	// states has one for each node, and updates one for each new pod that is not taking over from an old one.
	states, updates []plugins.State
	// neededBy names a pod that needs the driver, for each node that the driver leaves out.
	neededBy map[string]*corev1.Pod
}

// Nodes answers "nodes".
func Nodes(view *cluster.View, options NodesOptions) *report.Nodes {
	r := nodes(view, options)
	if options.WaitingSince.IsZero() || r.Result != report.OK {
		return r
	}
	// On a large cluster, only the report that would open the gate is worth reading every pod for.
	if !view.Has(cluster.Pods.Kind, cluster.Query{}) {
		view.Preload(metav1.NamespaceAll, cluster.Pods.Kind)
		r = nodes(view, options)
	}
	// These kinds show the mounts that fail, and those whose driver is gone.
	if r.Result == report.OK && view.Missed(cluster.Pods.Kind, cluster.Claims.Kind, cluster.Volumes.Kind, cluster.CoreEvents.Kind) {
		r.Result, r.Incomplete = report.Unknown, view.Gaps()
	}
	return r
}

// readDrivers also finds a driver of which nothing is left but the volumes that pods have mounted.
func (a *diagnoser) readDrivers(only string) (drivers []*plugins.Driver, mounted []use) {
	if only != "" {
		a.everywhere = plugins.InCluster(a.view, only)
		return a.everywhere.Named(only), a.mountedUses()
	}
	a.everywhere = plugins.InCluster(a.view)
	mounted = a.mountedUses()
	var gone []string
	for _, u := range mounted {
		if !a.everywhere.Installed(a.everywhere.Driver(u.Driver)) && !slices.Contains(gone, u.Driver) {
			gone = append(gone, u.Driver)
		}
	}
	if gone != nil {
		a.everywhere = plugins.InCluster(a.view, gone...)
	}
	return a.everywhere.Drivers(), mounted
}

func nodes(view *cluster.View, options NodesOptions) *report.Nodes {
	a := diagnoser{view: view}
	drivers, mounted := a.readDrivers(options.Driver)
	fleets := a.fleets(drivers, !options.WaitingSince.IsZero())
	err := cmp.Or(a.everywhere.Err(), a.includeNeeded(fleets, mounted))
	controllers := cluster.Map(drivers, a.controllerFaults)
	a.explain(fleets)

	r := &report.Nodes{Result: report.OK, Drivers: []report.Driver{}, Findings: []report.DriverGroup{}}
	for i, f := range fleets {
		findings := append(a.fleetFaults(f, options), controllers[i]...)
		for _, g := range a.merge(append(findings, a.rolloutFaults(f, options, slices.ContainsFunc(findings, report.Finding.Explained))...)) {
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
		f := &fleet{Driver: driver, states: make([]plugins.State, len(nodes)), neededBy: map[string]*corev1.Pod{}}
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
func (a diagnoser) explain(fleets []*fleet) {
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
				case s.LeftOut || !s.Explainable():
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
	var findings []report.Finding
	excused := f.downSince(options.WaitingSince)
	for _, s := range slices.Concat(f.states, f.updates) {
		if stateOf(s) != report.NotReady {
			continue
		}
		cause := stateFault(s)
		if pod := f.neededBy[s.Node.Name]; pod != nil {
			cause.Message += fmt.Sprintf("; it is needed by the pod %s/%s", pod.Namespace, pod.Name)
			// A pending pod may have come before its driver. Any other had the driver once.
			cause.Definite = cause.Code == report.DriverNotInstalled && pod.Status.Phase != corev1.PodPending
		}
		if excused[s.Node.Name] {
			cause = cause.AsCauseOf("it was down before the wait began, so the driver was not checked there").In(report.Warning)
		}
		findings = append(findings, cause.On(nodeRef(s.Node.Name)))
	}
	if slices.ContainsFunc(findings, report.Finding.Explained) {
		return findings
	}
	if short := a.missingReplicas(f.Driver); short != nil {
		return append(findings, *short)
	}
	if p, _ := a.everywhere.CheckDriver(f.Driver); p != nil {
		// Managed clusters come with CSIDriver objects and DaemonSets that nothing uses.
		if options.Driver == "" && p.Code != report.DriverPodNotRunning {
			p.State = report.Warning
		}
		findings = append(findings, *p)
	}
	return findings
}

// downSince returns the nodes that were down at that time and still are. It returns none if the driver has no other node.
func (f *fleet) downSince(then time.Time) map[string]bool {
	down, others := map[string]bool{}, false
	for _, s := range f.states {
		if fault := s.Node.Down(); fault != nil && !then.IsZero() && !fault.Since.After(then) {
			down[s.Node.Name] = true
		} else if !s.LeftOut {
			others = true
		}
	}
	if !others {
		return nil
	}
	return down
}

// rolloutFaults reports the mounts that an update has broken. For a wait that has no other error, it adds what is left to wait for.
func (a diagnoser) rolloutFaults(f *fleet, options NodesOptions, failing bool) []report.Finding {
	var broken, untried []report.Finding
	if slices.ContainsFunc(f.states, func(s plugins.State) bool { return s.Problem == nil && a.everywhere.Updated(s) }) {
		broken, untried = a.mountsSinceUpdate(f.Driver)
	}
	if failing || broken != nil || options.WaitingSince.IsZero() {
		return broken
	}
	down := f.downSince(options.WaitingSince)
	for _, w := range f.Workloads {
		if a.everywhere.AwaitsDeletion(w) {
			return []report.Finding{found(report.UpdateIncomplete, "the %s %s has replaced no pod, because its update strategy is OnDelete", w.Kind, w).
				WithFix("Drain a node, and delete the driver's pod there.")}
		}
		reason, stalled := w.Unfinished(down)
		unfinished := found(report.UpdateIncomplete, "the %s %s %s", w.Kind, w, reason)
		if stalled {
			unfinished.Message += ": " + report.Names(slices.Sorted(maps.Keys(down)))
			unfinished.Definite, unfinished.Fix = true, "Bring those nodes back or delete them, or let the DaemonSet update more nodes at once."
		}
		if reason != "" {
			return []report.Finding{unfinished}
		}
	}
	for _, s := range f.states {
		if s.Problem == nil && s.Pod != nil && a.view.Now.Before(s.ProvenAt()) {
			untried = append(untried, found(report.UpdateIncomplete, "the driver has only just started").On(nodeRef(s.Node.Name)))
		}
	}
	return untried
}

func stateFault(s plugins.State) report.Finding {
	f := driverFault(s, *s.Problem)
	if s.Incoming {
		f = f.AsCauseOf("the old pod still runs, and the update waits for the new pod %s", s.Pod)
		f.Cause = s.Pod.Workload()
	}
	return f
}

func (f *fleet) summarize(all bool) report.Driver {
	row := report.Driver{Name: f.Name, Type: f.Type, Workloads: []report.Workload{}}
	for _, w := range f.Workloads {
		unfinished, _ := w.Unfinished(nil)
		row.Workloads = append(row.Workloads,
			report.Workload{Ref: report.Ref{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name}, Updating: unfinished != ""})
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
