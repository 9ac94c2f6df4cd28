package nodeinfo

import (
	"maps"
	"slices"

	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// topologyConflict finds a key in the driver's latest topology for which the Node has, or may have, a label with another value.
// If the Node cannot be read, it goes by the labels that the kubelet has written for this driver.
func (t *Tracker) topologyConflict() *api.Problem {
	const kept = "; the old registration is kept"
	labels, isGuess := t.labels, true
	if t.node != nil && t.node.Labels != nil {
		labels, isGuess = t.node.Labels, false
	}
	if isGuess && t.question.Goal == RetryNode {
		// Without API access we cannot see that the label was fixed. The driver is not registered, so let the kubelet try.
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(t.latest.Topology)) {
		value := t.latest.Topology[key]
		switch label, found := labels[key]; {
		case found && label != value:
			conflict := problem.New(api.TopologyChanged, "the driver now reports the topology %s=%s, but the Node has the label %s=%s"+kept+
				", and the kubelet will reject the driver when it next restarts", key, value, key, label)
			fix := diagnose.Collision{Key: key, Reported: value, Labeled: label}.Fix()
			if isGuess {
				fix += " After a change of the label, " + problem.Reregister + "."
			}
			return new(conflict.WithFix("%s", fix))
		case !found && isGuess && t.accepted != nil && diagnose.IsReservedLabel(key):
			return new(problem.New(api.TopologyChanged,
				"the driver now also reports the topology %s=%s, and the Node may have that label with another value"+kept, key, value).
				WithFix("Check that the Node's label %s is %s or is not set, and then %s. Otherwise make the driver report the label's value.",
					key, value, problem.Reregister))
		}
	}
	return nil
}
