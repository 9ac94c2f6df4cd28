package rules

import (
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// trail is the chain behind a stuck subject: what an expert would look at next.
type trail struct {
	// objects are the subject, and those that it depends on. The first is the one that a controller works on.
	objects []metav1.Object
	driver  string
	// role is the part of the driver's controller that has to act, and node is where its node plugin has to. Either can be empty.
	role  plugins.Role
	node  string
	topic plugins.Topic
}

// trailOf starts at an object that a controller works on. names are how else the logs may call it.
func (a diagnoser) trailOf(object metav1.Object, driver string, role plugins.Role, names ...string) trail {
	names = append(names, path.Join(object.GetNamespace(), object.GetName()), "pvc-"+string(object.GetUID()))
	return trail{
		objects: []metav1.Object{object}, driver: driver, role: role,
		topic: plugins.Topic{Names: names, Since: a.view.Now.Add(-eventInterval)},
	}
}

// trail leads from the pod to the driver on its node.
func (l volumeCheck) trail() trail {
	t := l.trailOf(l.pod, l.Driver, "")
	t.node, t.topic.PodUID, t.topic.Names = l.pod.Spec.NodeName, string(l.pod.UID), nil
	if l.Claim != nil {
		t.objects = append(t.objects, l.Claim)
	}
	if l.PV != nil {
		t.objects, t.topic.Names = append(t.objects, l.PV), []string{l.Handle, l.PV.Name}
	}
	return t
}

// beyond leaves out the log lines that only repeat an error that the finding quotes.
func (t trail) beyond(quote string) trail {
	t.topic.Known = firstLine(quote)
	if _, drivers, isCall := strings.Cut(t.topic.Known, " desc = "); isCall {
		t.topic.Known = drivers
	}
	return t
}

// investigate gives a finding the evidence along the trails, once the finding is shown.
func (a diagnoser) investigate(f report.Finding, trails ...trail) report.Finding {
	earlier := f.Investigate
	f.Investigate = func() (all []report.Evidence) {
		if earlier != nil {
			all = earlier()
		}
		return append(all, slices.Concat(cluster.Map(trails, a.evidence)...)...)
	}
	return f
}

// evidence returns the most telling facts first, because a report has room for only a few.
func (a diagnoser) evidence(t trail) []report.Evidence {
	var logs, exits, warnings, others []report.Evidence
	inspect := func(inventory *plugins.Inventory, pod *plugins.Pod, neighbors cluster.Query) {
		for _, e := range inventory.LogErrors(pod, t.topic, true) {
			logs = append(logs, e.Evidence)
		}
		exits = append(exits, inventory.Exits(pod, a.view.Now.Add(-time.Hour))...)
		others = slices.Concat(others, a.warnings(pod.Object()), inventory.StoppedNeighbors(pod, neighbors))
	}
	for _, object := range t.objects {
		warnings = append(warnings, a.warnings(object)...)
	}
	if t.role != "" {
		inventory := a.installed(t.driver)
		c := inventory.Leader(inventory.Controller(inventory.Driver(t.driver), t.role), t.role, t.objects[0])
		if t.node == "" {
			c.Pod = inventory.Sample(c, t.role)
		}
		if c.Pod != nil {
			inspect(inventory, c.Pod, plugins.ControllersIn(c.Pod.Namespace))
		}
	}
	if t.node != "" && t.driver != "" {
		inventory := a.onNode(t.node, t.driver)
		if node := inventory.Node(t.node); node != nil {
			if pod := inventory.Check(inventory.Driver(t.driver), node).Pod; pod != nil {
				inspect(inventory, pod, plugins.PodsOn(t.node))
			}
			others = append(node.Complaints(t.driver), others...)
		}
	}
	return slices.Concat(logs, exits, warnings, others)
}

// warnings returns an object's latest Warning of each reason, if that is recent or nothing has happened since.
func (a diagnoser) warnings(object metav1.Object) (found []report.Evidence) {
	seen := sets.New("BackOff", "FailedScheduling") // the statuses say the same
	for i, e := range a.eventsOf(object) {
		if !e.Warning && strings.Contains(e.Reason, "Succe") { // as in VolumeResizeSuccessful: the earlier failures are over
			break
		}
		if key := e.Reason + report.GroupingKey(e.Message); e.Warning && (i == 0 || a.isRecent(&e)) && !seen.HasAny(e.Reason, key) && !isAboutFixedClaim(e) && !e.IsPodTimeout() {
			seen.Insert(key)
			found = append(found, report.Evidence{Source: "warning " + e.Reason + " for " + object.GetName(), Time: e.Last, Text: e.Message})
		}
	}
	return found[:min(len(found), 3)]
}
