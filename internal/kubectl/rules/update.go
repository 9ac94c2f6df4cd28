package rules

// These rules run last, on the findings that are shown. They change the advice for a driver's fault where the update of
// its workload, or a volume that the advice would strand, matters more than the fault's own fix.

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/shared/problem"
)

// merge groups findings, and settles the advice of each group.
func (a diagnoser) merge(findings []report.Finding) []report.Group {
	groups := report.Merge(findings)
	for i := range groups {
		a.advise(&groups[i].Finding)
	}
	return groups
}

func (a diagnoser) advise(f *report.Finding) {
	a.protectVolumes(f)
	u, certain := a.suspectUpdate(f)
	if u == nil {
		return
	}
	fix := strings.TrimPrefix(f.Fix, problem.UndoFirst)
	fix = strings.ToLower(fix[:min(1, len(fix))]) + fix[min(1, len(fix)):]
	note := fmt.Sprintf("This is on updated nodes only: the %s %s was updated", u.Kind, u)
	if !u.Began.IsZero() {
		note += " " + duration.HumanDuration(a.view.Age(u.Began)) + " ago"
	}
	f.Fix = problem.UndoFirst + fix
	if certain {
		note, f.Fix = fmt.Sprintf("This began with the update of the %s %s", u.Kind, u), "Undo the update. Before the next one, "+fix
	}
	if u.Old > 0 {
		note += ", and the old revision still works on " + plugins.CountNodes(u.Old)
	}
	if u.Kind == cluster.StatefulSets.Name && f.DriverNode != "" {
		f.Fix += " After an undo, delete the failing pod: a StatefulSet does not replace a pod that is not Ready."
	}
	f.Note, f.Command = strings.TrimSpace(note+". "+f.Note), u.Undo()
}

// suspectUpdate returns the update if only its pods have the fault, and marks the finding as Definite if waiting will not help.
// certain is true if the old revision works and the new one works nowhere.
func (a diagnoser) suspectUpdate(f *report.Finding) (u *plugins.Update, certain bool) {
	if f.Driver == "" || f.DriverNode == "" && f.Code != report.DriverPodMissing {
		return nil, false
	}
	if f.DriverNode != "" { // look at one node before reading them all
		if near := a.onNode(f.DriverNode, f.Driver); !near.Updated(newestState(near, f)) {
			return nil, false
		}
	}
	a.everywhere = a.inCluster(f.Driver)
	s := a.everywhere.Explain(newestState(a.everywhere, f))
	switch {
	case !a.everywhere.Updated(s) || s.Stage == plugins.StageNode && s.Problem != nil:
		return nil, false
	case s.Problem == nil: // the driver is registered, and the finding is about a mount
		broken, _ := a.mountsSinceUpdate(s.Driver)
		if !slices.ContainsFunc(broken, func(b report.Finding) bool { return b.DriverNode == f.DriverNode && b.SameCause(*f) }) {
			return nil, false
		}
	case s.HasWorked() || s.MayBeStarting() && a.view.Age(s.Pod.Created) < reactTime:
		return nil, false
	}
	if u = a.everywhere.UpdateOf(s); u == nil {
		return nil, false
	}
	f.Definite = s.Problem == nil || !s.MayBeStarting()
	return u, f.Definite && u.Old > 0 && u.Updated == 0
}

// newestState is the state of the finding's driver on its node, or that of the new pod during a surge update.
func newestState(inventory *plugins.Inventory, f *report.Finding) plugins.State {
	driver := inventory.Named(f.Driver)[0]
	node := inventory.Node(f.DriverNode)
	if node == nil {
		return inventory.CheckReplicas(driver)
	}
	s, _ := inventory.CheckUpdate(inventory.Check(driver, node))
	return s
}

// podFaults keep a volume from being mounted whichever revision of the driver runs.
var podFaults = []report.Code{
	report.VolumeModeMismatch, report.VolumeListedTwice, report.SELinuxConflict, report.VolumeAffinityConflict, report.OwnershipChangeSlow,
}

// mountsSinceUpdate returns the mount errors that pods have on updated nodes only, and have had only since the update.
// untried are the pods there that asked for a mount while the driver was away, and that the kubelet has not tried again,
// and those that wait for the new driver's first mount.
func (a diagnoser) mountsSinceUpdate(d *plugins.Driver) (broken, untried []report.Finding) {
	pending, _ := a.pendingUses() // the view records the gap
	pending = slices.DeleteFunc(pending, func(u use) bool { return u.Driver != d.Name })
	pending = slices.CompactFunc(pending, func(a, b use) bool { return a.pod == b.pod })
	if len(pending) > MaxExplained {
		a.view.Skip(fmt.Sprintf("checked the mounts of only the %d newest pending pods that use the driver %s", MaxExplained, d.Name))
		slices.SortStableFunc(pending, func(a, b use) int { return b.pod.CreationTimestamp.Compare(a.pod.CreationTimestamp.Time) })
		pending = pending[:MaxExplained]
	}
	var older []report.Finding
	for _, p := range cluster.Map(pending, func(u use) *podCheck { return a.openPod(u.pod) }) {
		findings, chains := p.judge()
		f, node := findings[0], a.everywhere.Node(p.pod.Spec.NodeName)
		fails := f.Driver == d.Name && f.DriverNode == p.pod.Spec.NodeName && f.Explained() && !slices.Contains(podFaults, f.Code)
		mounting := !f.Explained() && slices.ContainsFunc(chains, func(c chain) bool { return c.Driver == d.Name && c.firstWait().Name == "mount" })
		if node == nil || !fails && !mounting {
			continue
		}
		switch s := a.everywhere.Check(d, node); {
		case s.Problem != nil || s.Pod == nil:
		case mounting:
			if a.everywhere.Updated(s) && !waitingSince(p.pod).Before(s.Pod.Created) && !a.hasMounted(s) {
				untried = append(untried, found(report.UpdateIncomplete, "the pod %s/%s waits for the new driver's first mount", p.pod.Namespace, p.pod.Name).
					On(nodeRef(node.Name)))
			}
		case !a.everywhere.Updated(s) || p.failedBefore(s):
			older = append(older, f)
		case f.Code == report.RetryPending:
			untried = append(untried, f.AsCauseOf("the pod %s/%s has not tried the new driver", p.pod.Namespace, p.pod.Name).On(nodeRef(node.Name)))
		default:
			// With no old pod to compare with, one mount that has worked clears the update.
			if u := a.everywhere.UpdateOf(s); u != nil && (u.Old > 0 || !a.hasMounted(s)) {
				broken = append(broken, f.AsCauseOf("the pod %s/%s cannot start", p.pod.Namespace, p.pod.Name).On(nodeRef(node.Name)))
			}
		}
	}
	return slices.DeleteFunc(broken, func(f report.Finding) bool { return slices.ContainsFunc(older, f.SameCause) }), untried
}

// failedBefore says whether the driver's earlier pod on the node had failed a mount for this pod already.
func (p *podCheck) failedBefore(s plugins.State) bool {
	return p.events.Latest(func(e cluster.Event) bool {
		return isKubeletError(e) && e.First.Before(s.Pod.Created) && !notRegistered.MatchString(e.Message) && !isDialError(e.Message, s)
	}) != nil
}

// hasMounted says whether the driver's pod has served a pod that now runs on its node.
func (a diagnoser) hasMounted(s plugins.State) bool {
	pods, _ := cluster.List(a.view, cluster.Pods, plugins.PodsOn(s.Node.Name)) // the view records the gap
	return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodRunning && pod.CreationTimestamp.After(s.Pod.Started) && slices.Contains(a.driversOf(pod), s.Driver.Name)
	})
}

// reportedTopology finds the driver's value in the message of a TopologyCollision or a TopologyChanged.
var reportedTopology = regexp.MustCompile(`reports the topology (\S+?)=(\S*), but `)

// protectVolumes advises against changing a node's topology label, if a volume needs the present value. The command
// for that stays for a node that is wrongly labeled, where every such volume has another node and no update is at fault.
func (a diagnoser) protectVolumes(f *report.Finding) {
	var key, value string
	if match := reportedTopology.FindStringSubmatch(f.Message); match != nil && f.DriverNode != "" {
		key, value = match[1], match[2]
	} else if len(f.Command) > 0 && f.Command[0][0] == "label" {
		key, value, _ = strings.Cut(f.Command[0][3], "=") // label node NAME KEY=VALUE
	} else {
		return
	}
	node, _ := cluster.Get(a.view, cluster.Nodes, "", f.DriverNode) // the view records the gap
	if node == nil || !a.view.Preload(metav1.NamespaceAll, cluster.Volumes.Kind) {
		f.Command = nil // the fix says what to check first
		return
	}
	volumes, _ := cluster.List(a.view, cluster.Volumes, cluster.Query{})
	relabeled := &corev1.Node{ObjectMeta: node.ObjectMeta}
	relabeled.Labels = map[string]string{}
	maps.Copy(relabeled.Labels, node.Labels)
	relabeled.Labels[key] = value
	var pinned []*podVolume
	for _, pv := range volumes {
		if v := volumeOf(pv); v.Affinity != nil && matches(node, v.Affinity) && !matches(relabeled, v.Affinity) {
			pinned = append(pinned, v)
		}
	}
	if pinned == nil {
		return
	}
	inventory, names := a.inCluster(f.Driver), pinned[0].PV.Name
	if claim := pinned[0].PV.Spec.ClaimRef; claim != nil {
		names += fmt.Sprintf(" of the claim %s/%s", claim.Namespace, claim.Name)
	}
	f.Note = fmt.Sprintf("The volume %s needs %s=%s", names, key, node.Labels[key])
	if len(pinned) > 1 {
		f.Note += fmt.Sprintf(", and so do %d more", len(pinned)-1)
	}
	f.Note += "."
	working := slices.DeleteFunc(inventory.Nodes(), func(n *plugins.Node) bool {
		return n.Object == nil || n.Name == node.Name || inventory.Check(inventory.Driver(f.Driver), n).Problem != nil
	})
	stranded := slices.ContainsFunc(pinned, func(v *podVolume) bool {
		return !slices.ContainsFunc(working, func(n *plugins.Node) bool { return matches(n.Object, v.Affinity) })
	})
	if u, _ := a.suspectUpdate(f); stranded || u != nil {
		f.Command = nil
		f.Fix = fmt.Sprintf("%smake the driver report %s=%s. Do not change the label: a pod would be cut off from its volume at its next restart.",
			problem.UndoFirst, key, node.Labels[key])
	}
}
