package nodeplugin

import (
	"cmp"
	"fmt"

	"github.com/registrar/registrar/internal/shared/problem"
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
	Problem *api.Problem
	Stage   Stage
	// LeftOut is true if the driver is not meant to run here. Problem then matters only to a pod that needs the driver.
	LeftOut bool
	// Unknown is set if no problem was found, but something that could show one was not readable.
	Unknown error

	// idle is a DaemonSet that should have created a pod.
	idle *Workload
}

func (s State) with(stage Stage, p api.Problem) State {
	s.Stage, s.Problem = stage, &p
	return s
}

// Check judges from the objects that have been read, and makes no request. Explain adds the exact cause.
func (inv *Inventory) Check(d *Driver, node *Node) State {
	s := State{Driver: d, Node: node, Pod: best(d.pods[node.Name])}
	registered := node.Registered(d.Name)
	if s.Pod == nil {
		// A driver can also run outside Kubernetes. Otherwise the entry is left from a pod that has gone.
		if fit, _, _ := d.closest(node); !registered || fit != fitUnknown && inv.PodsErr == nil {
			if s = inv.checkWithoutPod(s); s.idle == nil || node.NotReady == nil {
				return s
			}
		}
	}

	switch pod := s.Pod; {
	case node.NotReady != nil:
		p := problem.New(api.KubeletSilent, "%s", joinCauses("the node is not Ready", node.NotReady.Message)).
			WithFix("Fix the node first. Check that it is running, and read its kubelet's log.").
			WithCommand(Command("kubectl describe node %s", node.Name))
		p.Since, s.idle = node.NotReady.LastTransitionTime.Time, nil
		return s.with(StageNode, p)
	case pod == nil:
		s.Unknown = inv.PodsErr
	case pod.stopped != nil:
		return s.with(StagePod, pod.notRunning())
	case pod.deleting:
		return s.with(StagePod, problem.New(api.DriverPodNotRunning, "the driver's pod is being deleted").
			WithFix("Wait for its replacement. If the pod stays, read its Events.").WithCommand(pod.describeCommand()))
	case !registered && inv.CSINodesErr == nil && d.Name != "":
		p := problem.New(api.DriverNotRegistered, "the driver's pod is running, but the CSINode does not list the driver").WithCommand(pod.logsCommand(pod.registrar))
		return s.with(StageRegistration, p)
	case !pod.ready:
		p := problem.New(api.DriverNotReady, "the driver's pod is running, but it is not Ready").
			WithFix("Read the pod's Events to see which probe fails, and then that container's log.").WithCommand(pod.describeCommand())
		p.Since = pod.since
		return s.with(StagePod, p)
	case d.Name == "":
		s.Unknown = fmt.Errorf("the name of the driver in %s is unknown", pod.plugin.Workload)
	default:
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
	s.LeftOut = fit < fitTainted
	switch {
	case inv.PodsErr != nil && fit == fitExpected && inv.CSINodesErr == nil:
		return s.with(StageRegistration, problem.New(api.DriverNotRegistered, "the CSINode does not list the driver, and the driver's pod could not be read"))
	case inv.PodsErr != nil && (fit == fitExpected || fit == fitUnknown):
		s.Unknown = inv.PodsErr
		return s
	case workload == nil:
		p, err := inv.CheckDriver(s.Driver)
		if s.Unknown = err; err != nil {
			return s
		}
		if p == nil {
			p = new(problem.New(api.DriverPodMissing, "the driver is registered on other nodes, but no pod on this node registers it"))
		}
		return s.with(StagePod, *p)
	}

	p := problem.New(api.DriverPodMissing, "the %s %s %s", workload.Kind, workload, reason)
	switch fit {
	case fitTainted:
		p = p.WithFix("Add a toleration for the taint to the DaemonSet. A node plugin usually tolerates every taint, with \"operator: Exists\".")
	case fitNodeDown, fitExpected:
		s.idle = workload
		p = p.WithFix("Read the DaemonSet's Events to see why it cannot create the pod.").WithCommand(workload.describeCommand())
	default:
	}
	return s.with(StagePod, p)
}

// CheckDriver reports a driver that has no pod on any node that was read. The error says that it cannot tell.
func (inv *Inventory) CheckDriver(d *Driver) (*api.Problem, error) {
	if waiting := best(d.pods[""]); waiting != nil {
		return new(waiting.notRunning()), nil
	}
	if d.Nodes > 0 || len(d.pods) > 0 {
		return nil, nil
	}
	if err := cmp.Or(inv.WorkloadsErr, inv.PodsErr, inv.CSINodesErr); err != nil {
		return nil, err
	}
	if len(d.Workloads) > 0 {
		w := d.Workloads[0]
		return new(problem.New(api.DriverPodMissing, "the %s %s has no pod on any node", w.Kind, w).
			WithFix("Check its nodeSelector, affinity and number of replicas, and read its Events.").WithCommand(w.describeCommand())), nil
	}
	message := "no node lists the driver " + d.Name + ", and no workload was found that registers it"
	for _, other := range inv.Drivers() {
		if other.Name == "" {
			message += fmt.Sprintf("; but %s registers a driver whose name is unknown", other.Workloads[0])
			break
		}
	}
	return new(problem.New(api.DriverNotInstalled, "%s", message)), nil
}

func (p *Pod) notRunning() api.Problem {
	stopped := p.stopped
	if stopped == nil {
		stopped = &stop{reason: "is not scheduled"}
	}
	subject := "the driver's pod"
	if stopped.container != "" {
		subject = "the container " + stopped.container + " of the driver's pod"
	}
	found := problem.New(api.DriverPodNotRunning, "%s %s", subject, stopped.reason)
	found.Since = p.since
	if stopped.crashed {
		return found.WithFix("Read the container's log, and fix what makes it exit.").WithCommand(p.logsCommand(stopped.container))
	}
	return found.WithFix("Fix what keeps the pod from starting. Its Events have the details.").WithCommand(p.describeCommand())
}
