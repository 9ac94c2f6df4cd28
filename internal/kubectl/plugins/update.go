package plugins

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// templateGenerationLabel says which of a DaemonSet's templates a pod was created from.
	templateGenerationLabel = "pod-template-generation"
	// recentUpdate is how long an update stays a suspect after its last old pod has gone.
	recentUpdate = time.Hour
	// soakTime lets a new driver get its first mounts. unprobedSoakTime also covers the 30 s after which a sidecar
	// with no readiness probe exits, if it has reached no driver.
	soakTime, unprobedSoakTime = 10 * time.Second, 40 * time.Second
)

// rollout is what a DaemonSet or a StatefulSet says about its last update. It is empty for any other workload.
type rollout struct {
	// revised is true if the workload has had another template. changed is its last change, or zero if that is unknown.
	revised bool
	changed time.Time
	// A pod that was created from the present template has templateLabel, with the value template.
	templateLabel, template string
	// revision is the hash of the present template. After an undo, older pods can have it too.
	revision string
	// unobserved is true until the controller has seen the last change, and behind while it has pods left to replace.
	unobserved, behind bool
	onDelete           bool
	// atOnce is how many nodes a DaemonSet updates at a time, and replicas is how many pods a StatefulSet should have.
	atOnce, replicas int
	minReady         time.Duration
}

func daemonSetRollout(set *appsv1.DaemonSet) rollout {
	template, status := set.Annotations[appsv1.DeprecatedTemplateGeneration], set.Status
	r := rollout{
		revised: template != "" && template != "1", changed: lastChange(set.ManagedFields),
		templateLabel: templateGenerationLabel, template: template,
		unobserved: status.ObservedGeneration < set.Generation, behind: status.UpdatedNumberScheduled < status.DesiredNumberScheduled,
		onDelete: set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType,
		minReady: time.Duration(set.Spec.MinReadySeconds) * time.Second,
	}
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		for _, limit := range []*intstr.IntOrString{rolling.MaxUnavailable, rolling.MaxSurge} {
			nodes, _ := intstr.GetScaledValueFromIntOrPercent(limit, int(status.DesiredNumberScheduled), true) // 0 for one that is not set
			r.atOnce = max(r.atOnce, nodes)
		}
	}
	return r
}

func statefulSetRollout(set *appsv1.StatefulSet) rollout {
	replicas, partition := int32(1), int32(0)
	if set.Spec.Replicas != nil {
		replicas = *set.Spec.Replicas
	}
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil && rolling.Partition != nil {
		partition = *rolling.Partition
	}
	r := rollout{
		revised: set.Generation > 1, changed: lastChange(set.ManagedFields), templateLabel: appsv1.ControllerRevisionHashLabelKey,
		unobserved: set.Status.ObservedGeneration < set.Generation, behind: set.Status.UpdatedReplicas < replicas-partition,
		onDelete: set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
		replicas: int(replicas), minReady: time.Duration(set.Spec.MinReadySeconds) * time.Second,
	}
	if !r.unobserved {
		r.template = set.Status.UpdateRevision
	}
	return r
}

// lastChange returns the time of the last write to an object, other than to its status.
func lastChange(writes []metav1.ManagedFieldsEntry) (last time.Time) {
	for _, write := range writes {
		if write.Subresource == "" && write.Time != nil && write.Time.After(last) {
			last = write.Time.Time
		}
	}
	return last
}

func (r *rollout) created(pod metav1.Object) bool {
	return r.template != "" && pod.GetLabels()[r.templateLabel] == r.template
}

func (p *Pod) revision() string { return p.object.Labels[appsv1.ControllerRevisionHashLabelKey] }

// isOld says whether the pod is of an earlier revision than its workload.
func (p *Pod) isOld() bool { return p.revision() != p.plugin.Workload.revision }

// Unfinished says what an update has left to do, as words that follow the workload's name, or returns "".
// It leaves out the pods on the nodes that are down. stalled is true if the update cannot go on because of those nodes.
func (w *Workload) Unfinished(down map[string]bool) (reason string, stalled bool) {
	pods := slices.DeleteFunc(slices.Clone(w.plugins[0].pods), func(p *Pod) bool { return down[p.node] })
	lost := map[string]bool{}
	for _, pod := range w.plugins[0].pods {
		if down[pod.node] {
			lost[pod.node] = true
		}
	}
	doneElsewhere := len(lost) > 0 && !slices.ContainsFunc(pods, (*Pod).isOld)
	switch rolling := !w.onDelete && w.meta.Generation > 1; {
	case rolling && w.behind && !doneElsewhere && w.atOnce > 0 && len(lost) >= w.atOnce:
		return fmt.Sprintf("cannot go on with its update, because it allows %s to be unavailable, and counts those that are down",
			CountNodes(w.atOnce)), true
	case rolling && (w.unobserved || w.behind && !doneElsewhere):
		return "has pods left to replace", false
	}
	seen := map[string]bool{}
	for _, pod := range pods {
		if pod.deleting || seen[pod.node] && w.placement != nil {
			return "still has a pod on " + pod.node + " that is being replaced", false
		}
		seen[pod.node] = true
	}
	return "", false
}

// AwaitsDeletion says whether a recent update has reached no node, because its strategy is OnDelete.
func (inv *Inventory) AwaitsDeletion(w *Workload) bool {
	return w.onDelete && w.behind && inv.view.Age(w.changed) < recentUpdate &&
		!slices.ContainsFunc(w.plugins[0].pods, func(p *Pod) bool { return w.created(p.object) })
}

// CountNodes returns words such as "2 nodes".
func CountNodes(n int) string {
	if n == 1 {
		return "1 node"
	}
	return fmt.Sprintf("%d nodes", n)
}

// ProvenAt returns when the pod of a working driver will have run for long enough to be trusted.
func (s State) ProvenAt() time.Time {
	soak := soakTime
	if !s.Pod.probed() && s.Registered() && s.Node.DriversChanged.Before(s.Pod.Created) && s.Pod.plugin.Workload.revised {
		soak = unprobedSoakTime // the CSINode's entry may be that of the old pod
	}
	return s.Pod.Started.Add(max(soak, s.Pod.plugin.Workload.minReady))
}

// CheckReplicas reports a StatefulSet that has fewer pods than it should. No node shows that, since none is meant to have the pod.
func (inv *Inventory) CheckReplicas(d *Driver) State {
	for _, w := range d.Workloads {
		if pods := len(w.plugins[0].pods); pods < w.replicas && inv.PodsErr == nil {
			f := report.New(report.DriverPodMissing, "the %s %s has %d of its %d pods", w.Kind, w, pods, w.replicas).From(w.changed).
				WithFix("Read the StatefulSet's Events to see why it cannot create the pod.").Run(w.describeCommand())
			return State{Driver: d, Problem: &f, Stage: StagePod, idle: w}
		}
	}
	return State{Driver: d}
}

// Update is a change of a driver's workload that a fault may have begun with.
type Update struct {
	*Workload
	// Began is zero if it is unknown.
	Began time.Time
	// Old and Updated count the pods that work, of earlier revisions and of the present one.
	Old, Updated int
}

// Updated says whether the state is that of a pod that an update has created or failed to create, recently or with old pods left.
// It needs only the state's own node to have been read.
func (inv *Inventory) Updated(s State) bool {
	w := s.workload()
	if w == nil || !w.revised || s.Node != nil && s.Node.Object != nil && !w.changed.IsZero() && s.Node.Object.CreationTimestamp.After(w.changed) {
		return false // a node that joined later has never run the old revision
	}
	recent := inv.view.Age(w.changed) < recentUpdate
	if s.Pod == nil {
		return recent && inv.eventsOf(w.meta).LatestOf("FailedCreate") != nil
	}
	return !s.Pod.deleting && w.created(s.Pod.object) && (w.behind || recent && !s.Pod.Created.Before(w.changed))
}

func (s State) workload() *Workload {
	if s.Pod != nil {
		return s.Pod.plugin.Workload
	}
	return s.idle
}

// UpdateOf compares the revisions of the state's workload. It returns nil if a pod of an old revision fails too.
func (inv *Inventory) UpdateOf(s State) *Update {
	u := &Update{Workload: s.workload(), Began: s.workload().changed}
	for name, pods := range s.Driver.pods {
		node := inv.Node(name)
		for _, pod := range pods {
			if node == nil || node.Down() != nil || pod.deleting || pod.plugin.Workload != u.Workload {
				continue
			}
			switch works := inv.check(State{Driver: s.Driver, Node: node, Pod: pod}).Problem == nil; {
			case pod.isOld() && !works:
				return nil
			case pod.isOld():
				u.Old++
			case works:
				u.Updated++
			}
		}
	}
	return u
}

// Undo returns the command that rolls the workload back.
func (u *Update) Undo() report.Command {
	return report.Kubectl("rollout undo "+strings.ToLower(u.Kind)+"/%s -n %s", u.Name, u.Namespace)
}

// HasWorked says whether the failing pod was Ready for a while first, so that its fault began later than the pod.
func (s State) HasWorked() bool {
	if s.Pod == nil || s.Pod.looping && s.Pod.Stopped() {
		return false // the status keeps only the last turn of a crash loop
	}
	return !s.Pod.Started.IsZero() && s.Problem.Since.Sub(s.Pod.Started) > unprobedSoakTime
}

// MayBeStarting says whether the problem is also what a slow start looks like, such as the pull of a large image.
func (s State) MayBeStarting() bool {
	switch s.Problem.Code {
	case report.DriverPodNotRunning:
		return !s.Pod.Stopped()
	case report.DriverNotRegistered, api.DriverNotStarted, api.DriverSocketMissing, api.DriverSocketRefused,
		api.DriverNotReady, api.DriverSlow, api.NodeInfoSlow:
		return true
	}
	return false
}
