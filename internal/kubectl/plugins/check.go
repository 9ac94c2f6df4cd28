package plugins

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

// Stage is the link of the chain where a problem is.
type Stage int

// The stages, in the order in which they must work.
const (
	StageNode Stage = iota
	StagePod
	StageRegistration
)

// State is the state of one driver on one node.
type State struct {
	Driver *Driver
	Node   *Node
	// Pod is nil if the node has none.
	Pod *Pod
	// Problem is nil if the driver works, or if Unknown is set.
	Problem *report.Finding
	Stage   Stage
	// LeftOut is true if the driver is not meant to run here. Problem then matters only to a pod that needs the driver.
	LeftOut bool
	// Incoming is true if Pod is to replace another that still works.
	Incoming bool
	// Unknown is set if no problem was found, but something that could show one was not readable.
	Unknown error

	// idle is a workload that should have created a pod.
	idle *Workload
}

func (s State) with(stage Stage, p report.Finding) State {
	s.Stage, s.Problem = stage, &p
	return s
}

// Registered says whether the CSINode lists the driver. No object records the other types of plugin.
func (s State) Registered() bool {
	return s.Driver.Type == api.CSIPlugin && s.Node.Registered(s.Driver.Name)
}

// Began returns when the problem began, as far as the objects show.
func (s State) Began() time.Time {
	switch pod := s.Pod; {
	case pod == nil:
		return s.Problem.Since
	case pod.deleting:
		return pod.object.DeletionTimestamp.Time
	case pod.Stopped(), pod.looping && !s.HasWorked(): // each restart of a crash loop begins the problem again
		return pod.Created
	case !s.Problem.Since.IsZero():
		return s.Problem.Since
	}
	return s.Pod.Started
}

// Check judges from the objects that have been read. Explain adds the exact cause.
func (inv *Inventory) Check(d *Driver, node *Node) State {
	return inv.check(State{Driver: d, Node: node, Pod: best(d.pods[node.Name])})
}

// CheckUpdate judges the new pod of a surge update, while the old one still serves the node. It returns false if there is none.
func (inv *Inventory) CheckUpdate(s State) (State, bool) {
	pods := s.Driver.pods[s.Node.Name]
	i := slices.IndexFunc(pods, func(p *Pod) bool {
		return !p.ready && !p.deleting && p.Created.After(s.Pod.Created) && p.plugin == s.Pod.plugin
	})
	if i < 0 || s.Problem != nil {
		return s, false
	}
	return inv.check(State{Driver: s.Driver, Node: s.Node, Pod: pods[i], Incoming: true}), true
}

func (inv *Inventory) check(s State) State {
	d, down, registered := s.Driver, s.Node.Down(), s.Registered()
	if s.Pod == nil {
		// A driver can also run outside Kubernetes. Otherwise the entry is left from a pod that has gone.
		if fit, _, _ := d.closest(s.Node); !registered || fit != fitUnknown && inv.PodsErr == nil {
			if missing := inv.checkWithoutPod(s); missing.LeftOut || down == nil {
				return missing
			}
		}
	}

	switch pod := s.Pod; {
	case down != nil:
		return s.with(StageNode, *down)
	case pod == nil:
		s.Unknown = inv.PodsErr
	case pod.stopped != nil:
		return s.with(StagePod, pod.notRunning("the driver's pod"))
	case pod.deleting:
		return s.with(StagePod, report.New(report.DriverPodNotRunning, "the driver's pod is being deleted").
			WithFix("Wait for its replacement. If the pod stays, read its Events.").Run(pod.describeCommand()))
	case !registered && inv.CSINodesErr == nil && d.Name != "" && d.Type == api.CSIPlugin:
		p := report.New(report.DriverNotRegistered, "the driver's pod is running, but the CSINode does not list the driver").
			Run(pod.logsCommand(pod.registrar))
		return s.with(StageRegistration, p)
	case !pod.ready:
		p := report.New(api.DriverNotReady, "the driver's pod is running, but it is not Ready").
			WithFix("Read the pod's Events to see which probe fails, and then that container's log.").Run(pod.describeCommand())
		p.Since = pod.since
		return s.with(StagePod, p)
	case d.Name == "":
		s.Unknown = fmt.Errorf("the name of the driver in %s is unknown", pod.plugin.Workload)
	case d.Type == api.CSIPlugin:
		s.Unknown = inv.CSINodesErr
	}
	return s
}

// closest returns the workload that comes closest to having a pod on the node.
func (d *Driver) closest(node *Node) (closest fit, workload *Workload, reason string) {
	for _, w := range d.Workloads {
		if w.placement == nil && workload != nil {
			continue
		}
		if fit, why := w.place(node.Object); workload == nil || fit > closest {
			closest, workload, reason = fit, w, why
		}
	}
	return closest, workload, reason
}

func (inv *Inventory) checkWithoutPod(s State) State {
	fit, workload, reason := s.Driver.closest(s.Node)
	// Only a CSI driver is expected to tolerate every taint.
	s.LeftOut = fit < fitTainted || fit == fitTainted && s.Driver.Type != api.CSIPlugin
	switch {
	case inv.PodsErr != nil && fit == fitExpected && inv.CSINodesErr == nil && s.Driver.Type == api.CSIPlugin:
		return s.with(StageRegistration,
			report.New(report.DriverNotRegistered, "the CSINode does not list the driver, and the driver's pod could not be read"))
	case inv.PodsErr != nil && (fit == fitExpected || fit == fitUnknown):
		s.Unknown = inv.PodsErr
		return s
	case workload == nil:
		p, err := inv.CheckDriver(s.Driver)
		if s.Unknown = err; err != nil {
			return s
		}
		if p == nil {
			p = new(report.New(report.DriverPodMissing, "the driver is registered on other nodes, but no pod on this node registers it"))
		}
		return s.with(StagePod, *p)
	}

	if short := inv.CheckReplicas(s.Driver); short.idle == workload {
		s.idle = workload
		return s.with(StagePod, *short.Problem)
	}
	p := report.New(report.DriverPodMissing, "the %s %s %s", workload.Kind, workload, reason)
	switch fit {
	case fitTainted:
		p = p.WithFix("Add a toleration for the taint to the DaemonSet. A node plugin usually tolerates every taint, with \"operator: Exists\".")
	case fitNodeDown, fitExpected:
		s.idle = workload
		p = p.WithFix("Read the DaemonSet's Events to see why it cannot create the pod.").Run(workload.describeCommand())
	default:
	}
	return s.with(StagePod, p)
}

// CheckDriver reports a driver that has no pod on any node that was read. The error says that it cannot tell.
func (inv *Inventory) CheckDriver(d *Driver) (*report.Finding, error) {
	if waiting := best(d.pods[""]); waiting != nil {
		return new(waiting.notRunning("the driver's pod")), nil
	}
	if d.Nodes > 0 || len(d.pods) > 0 {
		return nil, nil
	}
	if err := cmp.Or(inv.WorkloadsErr, inv.PodsErr, inv.CSINodesErr); err != nil {
		return nil, err
	}
	if len(d.Workloads) > 0 {
		w := d.Workloads[0]
		return new(report.New(report.DriverPodMissing, "the %s %s has no pod on any node", w.Kind, w).
			WithFix("Check its nodeSelector, affinity and number of replicas, and read its Events.").Run(w.describeCommand())), nil
	}
	message := "no node lists the driver " + d.Name + ", and no workload was found that registers it"
	for _, other := range inv.Drivers() {
		if other.Name == "" {
			message += fmt.Sprintf("; but %s registers a driver whose name is unknown", other.Workloads[0])
			break
		}
	}
	if similar := inv.Similar(d.Name); similar != "" {
		message += "; the name is close to that of the driver " + similar
	}
	return new(report.New(report.DriverNotInstalled, "%s", message)), nil
}

// notRunning takes the words for the pod, such as "the driver's pod".
func (p *Pod) notRunning(subject string) report.Finding {
	stopped := p.stopped
	if stopped == nil {
		stopped = &stop{reason: "is not scheduled"}
	}
	if stopped.container != "" {
		subject = "the container " + stopped.container + " of " + subject
	}
	found := report.New(report.DriverPodNotRunning, "%s %s", subject, stopped.reason)
	found.Since = p.since
	if stopped.crashed {
		return found.WithFix("Read the container's log, and fix what makes it exit.").Run(p.logsCommand(stopped.container))
	}
	return found.WithFix("Fix what keeps the pod from starting. Its Events have the details.").Run(p.describeCommand())
}
