package rules

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// faultyDrivers adds the drivers' own pods that do not work. The next pod to start or stop beside them would be stuck.
// With expected, a node that should have such a pod and has none counts too.
func (s *survey) faultyDrivers(drivers []*plugins.Driver, expected bool) {
	s.mayMiss(s.everywhere.Err())
	fleets := s.fleets(drivers, false)
	s.explain(fleets)
	for _, f := range fleets {
		for _, state := range slices.Concat(f.states, f.updates) {
			if (state.Pod != nil || expected && !state.LeftOut) && state.Stage != plugins.StageNode {
				s.driverOnNode(state)
			}
		}
		subject := report.Ref{Kind: cluster.CSIDrivers.Name, Name: f.Name}
		if short := s.missingReplicas(f.Driver); short != nil {
			s.addSettled(answer{short.On(subject), short.Since})
		}
		for _, cause := range s.controllerFaults(f.Driver) {
			cause.Driver = f.Name
			s.add(cause.On(subject))
		}
	}
}

// absentDrivers adds the nodes where a running pod has a volume whose driver has no pod there. That pod could not be stopped.
// If only is set, other drivers are left out.
func (s *survey) absentDrivers(pods []*corev1.Pod, only string) {
	seen := sets.New[[2]string]()
	for _, pod := range pods {
		node := s.everywhere.Node(pod.Spec.NodeName)
		if node == nil || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		for _, name := range s.driversOf(pod) {
			key := [2]string{node.Name, name}
			if seen.Has(key) || cmp.Or(only, name) != name {
				continue
			}
			seen.Insert(key)
			switch state := s.everywhere.Check(s.everywhere.Driver(name), node); {
			case state.Pod != nil || state.Problem == nil || state.Stage == plugins.StageNode:
			case state.LeftOut: // someone has chosen that, and nothing waits for the driver yet
				cause := stateFault(state).AsCauseOf("a pod on %s will need the driver %s to unmount its volume", node.Name, name)
				s.add(cause.On(nodeRef(node.Name)).In(report.Warning))
			default:
				s.driverOnNode(s.everywhere.Explain(state))
			}
		}
	}
}

func (s *survey) driverOnNode(state plugins.State) {
	if state.Problem == nil {
		return
	}
	cause := stateFault(state).AsCauseOf("the driver %s does not work on %s", state.Driver.Name, state.Node.Name)
	if s.view.Age(state.Began()) < retryTime {
		if s.sweeping {
			return
		}
		cause.State = report.Waiting
	} else if slices.Contains(symptoms, cause.Code) {
		cause = s.investigate(cause, trail{driver: state.Driver.Name, node: state.Node.Name, topic: plugins.Topic{Since: s.view.Now.Add(-eventInterval)}})
	}
	s.addNamed(answer{cause.On(nodeRef(state.Node.Name)), state.Began()})
}
