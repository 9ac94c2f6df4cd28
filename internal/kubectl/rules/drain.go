package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// drain is the forecast for nodes that are emptied together.
type drain struct {
	*survey
	nodes sets.Set[string]
	// held has the volumes of each driver on each node that has a limit, with those that the forecast has moved there.
	held map[driverOnNode]sets.Set[string]
}

type driverOnNode struct{ driver, node string }

// move is an evicted pod whose claims have to follow it.
type move struct {
	pod     *corev1.Pod
	volumes []*podVolume
	// destinations suit the pod, apart from their volume limits.
	destinations []*plugins.Node
}

// Drain says what a drain of the nodes would hang on or strand. It returns an error if a node that was named does not exist.
func Drain(view *cluster.View, targets []Target) (*report.Stuck, error) {
	d := drain{survey: &survey{diagnoser: diagnoser{view: view}}, nodes: sets.New[string](), held: map[driverOnNode]sets.Set[string]{}}
	for _, t := range targets {
		nodes, err := cluster.List(view, cluster.Nodes, t.Query)
		if len(nodes) == 0 {
			return nil, cmp.Or(err, notFound(cluster.Nodes.Kind, "", cmp.Or(t.Query.Name, "with the labels "+t.Query.Labels)))
		}
		d.mayMiss(err)
		for _, node := range nodes {
			d.nodes.Insert(node.Name)
		}
	}
	var pods []*corev1.Pod
	for _, node := range sets.List(d.nodes) {
		pods = append(pods, list(d.survey, cluster.Pods, plugins.PodsOn(node))...)
	}
	d.everywhere = plugins.InCluster(view)
	d.mayMiss(d.everywhere.Err())

	d.evictions(pods)
	d.addSettled(d.pods(slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil })...)...)
	var moves []move
	for _, pod := range slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !isEvicted(pod) }) {
		volumes := d.storageOf(pod)
		d.add(d.departure(pod, volumes).On(refOf(cluster.Pods.Kind, pod)))
		d.add(lastUse(volumes).On(refOf(cluster.Pods.Kind, pod)))
		endsWithPod := func(v *podVolume) bool { return v.Handle == "" && v.PV == nil || v.Generic }
		if volumes = slices.DeleteFunc(volumes, endsWithPod); len(volumes) > 0 && d.everywhere.NodesErr == nil {
			moves = append(moves, d.findDestinations(move{pod: pod, volumes: volumes}))
		}
	}
	// Place the pods with the fewest choices first, so that the others do not take their room.
	slices.SortStableFunc(moves, func(a, b move) int { return len(a.destinations) - len(b.destinations) })
	for _, m := range moves {
		if len(m.destinations) > 0 && !slices.ContainsFunc(m.destinations, func(node *plugins.Node) bool { return d.place(m, node) }) {
			d.add(found(report.VolumeLimitReached, "the pod would be stranded, because its volumes exceed the limit of each node that could take it: %s",
				nodeNames(m.destinations)).On(refOf(cluster.Pods.Kind, m.pod)))
		}
	}
	r := d.report()
	r.Drain = true
	return r, nil
}

func (d drain) storageOf(pod *corev1.Pod) []*podVolume {
	volumes := slices.DeleteFunc(volumesOf(pod), func(v *podVolume) bool { return !v.isStorage() })
	for _, v := range volumes {
		v.resolve(d.view, pod.Namespace)
		d.mayMiss(cmp.Or(v.ClaimErr, v.PVErr))
	}
	return volumes
}

// lastUse finds a claim that no later pod can get.
func lastUse(volumes []*podVolume) report.Finding {
	for _, v := range volumes {
		if c := v.Claim; c != nil && !v.Generic && (c.DeletionTimestamp != nil || c.Status.Phase == corev1.ClaimLost) {
			return found(report.ClaimMissing, "the pod would not get its volume again, because its claim %s is being deleted or has lost that volume", c.Name).
				WithFix("Copy the data while the pod still runs, or accept its loss.").Run(describeClaim(c))
		}
	}
	return report.Finding{}
}

// departure says what would keep an evicted pod, or one of its volumes, on the node.
func (d drain) departure(pod *corev1.Pod, volumes []*podVolume) report.Finding {
	node := d.everywhere.Node(pod.Spec.NodeName)
	if node == nil {
		return report.Finding{}
	}
	if node.Silent() {
		return nodeDown(node)
	}
	for _, v := range volumes {
		if v.Driver == "" || pod.Status.Phase == corev1.PodPending && !d.openPod(pod).mounted {
			continue
		}
		s := driverState(d.everywhere, v.Driver, node.Name)
		if s.Pod != nil && (s.Problem == nil || isStillCalled(s)) {
			// The objects look healthy, but a sidecar that has no readiness probe can know better.
			s.Problem, _ = d.everywhere.Logged(s)
		}
		switch attacher := d.everywhere.NearbyController(s.Driver, plugins.Attacher); {
		case s.Problem != nil:
			return driverFault(s, *s.Problem).As(report.UnmountNeedsDriver).
				AsCauseOf("the drain would hang, because the unmount needs the driver %s, which has the problem %s on %s", v.Driver, s.Problem.Code, node.Name)
		case s.Pod != nil && isEvicted(s.Pod.Object()):
			return found(report.UnmountNeedsDriver, "the drain would also evict %s, which runs the driver %s, and the unmount needs that driver", s.Pod, v.Driver).
				WithFix("Remove the pods that use the driver first, as with kubectl drain --pod-selector. A drain leaves a driver alone only if a DaemonSet runs it.")
		case attacher.Problem != nil && d.isAttached(v, node.Name):
			return controllerFault(attacher).AsCauseOf("the volume could not be detached from %s", node.Name)
		}
	}
	return report.Finding{}
}

func (d drain) isAttached(v *podVolume, node string) bool {
	return len(list(d.survey, cluster.VolumeAttachments, cluster.Query{Name: v.attachmentName(node)})) > 0
}

// findDestinations narrows the other nodes down step by step, and reports the step that leaves none.
func (d drain) findDestinations(m move) move {
	subject, stranded := refOf(cluster.Pods.Kind, m.pod), "the pod would be stranded"
	nodes := slices.DeleteFunc(d.everywhere.Nodes(), func(n *plugins.Node) bool { return n.Object == nil || d.nodes.Has(n.Name) })
	var needs, names []string
	for _, v := range m.volumes {
		if selector := cmp.Or(v.Affinity, labeledZones(v.PV)); selector != nil {
			names = append(names, v.PV.Name)
			needs = append(needs, fmt.Sprintf("its volume %s needs a node with %s", v.PV.Name, describeSelector(selector, sets.New[string]())))
			nodes = slices.DeleteFunc(nodes, func(n *plugins.Node) bool { return !matches(n.Object, selector) })
		}
	}
	if needs != nil {
		stranded += ", because " + strings.Join(needs, ", and ")
	}
	var unusable []string
	nodes = slices.DeleteFunc(nodes, func(n *plugins.Node) bool {
		reason := whyUnusable(m.pod, n)
		if reason != "" {
			unusable = append(unusable, n.Name+" "+reason)
		}
		return reason != ""
	})
	if len(nodes) == 0 {
		f := found(report.VolumeAffinityConflict, "%s; there is no other node for it", stranded).
			WithFix("Make another node usable for the pod and its volumes, or accept that the pod is down until this node is back.")
		if unusable != nil {
			f.Message += ": " + report.Names(unusable)
		}
		d.add(f.GroupedBy(report.Without(f.Message, names...)).On(subject))
		return m
	}

	var broken plugins.State
	m.destinations = slices.DeleteFunc(nodes, func(n *plugins.Node) bool {
		return slices.ContainsFunc(m.volumes, func(v *podVolume) bool {
			s := d.everywhere.Check(d.everywhere.Driver(v.Driver), n)
			if v.Driver == "" || s.Problem == nil || isStillCalled(s) {
				return false
			}
			broken = s
			return true
		})
	})
	if len(m.destinations) == 0 {
		s := d.everywhere.Explain(broken)
		d.add(driverFault(s, *s.Problem).
			AsCauseOf("%s; the driver %s works on no other node for it, such as %s", stranded, s.Driver.Name, s.Node.Name).On(subject))
	}
	return m
}

// labeledZones is the affinity that the scheduler takes from a volume's zone label, or nil.
func labeledZones(pv *corev1.PersistentVolume) *corev1.NodeSelector {
	if pv == nil || pv.Labels[corev1.LabelTopologyZone] == "" {
		return nil
	}
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: strings.Split(pv.Labels[corev1.LabelTopologyZone], "__")},
	}}}}
}

// whyUnusable returns words that follow the node's name, or "" if the scheduler may put the pod there.
func whyUnusable(pod *corev1.Pod, node *plugins.Node) string {
	spec := pod.Spec
	spec.NodeName = ""
	switch taints := plugins.UntoleratedTaints(node.Object, spec.Tolerations); {
	case node.Down() != nil:
		return "is not Ready"
	case isCordoned(node.Object):
		return "is cordoned"
	case taints != nil:
		return "has the taint " + taints[0].ToString()
	case !plugins.Selects(&spec, node.Object):
		return "does not match its nodeSelector or affinity"
	}
	return ""
}

// place counts the pod's volumes toward the node's limits, unless they would exceed one.
func (d drain) place(m move, node *plugins.Node) bool {
	after := map[driverOnNode]sets.Set[string]{}
	csiNode, _ := cluster.Get(d.view, cluster.CSINodes, "", node.Name) // the inventory has the error
	if csiNode == nil {
		return true
	}
	for _, entry := range csiNode.Spec.Drivers {
		key, handles := driverOnNode{entry.Name, node.Name}, handlesOf(m.volumes, entry.Name)
		if len(handles) == 0 || entry.Allocatable == nil || entry.Allocatable.Count == nil {
			continue
		}
		if after[key] = d.heldOn(key).Union(handles); len(after[key]) > int(*entry.Allocatable.Count) {
			return false
		}
	}
	for key, handles := range after {
		d.held[key] = handles
	}
	return true
}

// heldOn counts as the scheduler does: the volumes of the node's pods, and those that are still attached to it.
func (d drain) heldOn(key driverOnNode) sets.Set[string] {
	if d.held[key] == nil {
		var volumes []*podVolume
		for _, pod := range slices.DeleteFunc(list(d.survey, cluster.Pods, plugins.PodsOn(key.node)), plugins.Ended) {
			volumes = append(volumes, d.storageOf(pod)...)
		}
		for _, attachment := range slices.DeleteFunc(list(d.survey, cluster.VolumeAttachments, cluster.Query{}), func(a *storagev1.VolumeAttachment) bool {
			return a.Spec.NodeName != key.node || a.Spec.Source.PersistentVolumeName == nil
		}) {
			for _, pv := range list(d.survey, cluster.Volumes, cluster.Query{Name: *attachment.Spec.Source.PersistentVolumeName}) {
				volumes = append(volumes, volumeOf(pv))
			}
		}
		d.held[key] = handlesOf(volumes, key.driver)
	}
	return d.held[key]
}

func handlesOf(volumes []*podVolume, driver string) sets.Set[string] {
	handles := sets.New[string]()
	for _, v := range volumes {
		if v.Driver == driver && v.Handle != "" {
			handles.Insert(v.Handle)
		}
	}
	return handles
}

func nodeNames(nodes []*plugins.Node) string {
	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return report.Names(names)
}
