package registration

import (
	"maps"
	"slices"

	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// topologyConflict finds a key in the driver's latest topology for which the Node has, or may have, a label
// with another value. The kubelet would reject the driver for it, after dropping the registration that works.
func (r *reconciler) topologyConflict() *Problem {
	const kept = "; the old registration is kept"
	s, n := r.socket, &r.socket.node
	labels, complete := n.labels, false
	if n.cluster != nil && n.cluster.Labels != nil {
		labels, complete = n.cluster.Labels, true
	} else if r.settings.ReadNode != nil && n.cluster == nil {
		return nil // the answer is on its way
	}
	for _, key := range slices.Sorted(maps.Keys(n.latest.Topology)) {
		value := n.latest.Topology[key]
		switch label, found := labels[key]; {
		case found && label != value:
			conflict := problem.New(api.TopologyChanged, "the driver now reports the topology %s=%s, but the Node has the label %s=%s"+kept+
				", and the kubelet will reject the driver when it next restarts", key, value, key, label)
			return new(s.setup.ExplainRelabel(conflict, key, value, !complete))
		case !found && !complete && n.accepted != nil && diagnose.IsReservedLabel(key):
			sidecar := r.settings.Sidecar
			return new(problem.New(api.TopologyChanged, "the driver now also reports the topology %s=%s, and the Node may have that label with another value"+kept, key, value).
				WithFix("Check that the Node's label %s is %s or is not set, and then %s. Otherwise make the driver report the label's value.",
					key, value, sidecar.Choose("run this command", "call Reregister")).
				WithCommand(sidecar.Command("reregister")))
		}
	}
	return nil
}
