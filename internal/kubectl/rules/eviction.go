package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// evictions finds the pods that a PodDisruptionBudget keeps on a cordoned node.
// Some storage systems hold a budget on every node and lift it during a drain, so on any other node it means nothing.
func (s *survey) evictions(node *corev1.Node, pods []*corev1.Pod) {
	if node == nil {
		return
	}
	cordon := slices.IndexFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
	if cordon < 0 {
		return
	}
	for _, budget := range list(s, cluster.DisruptionBudgets, cluster.Query{}) {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err != nil || budget.Status.DisruptionsAllowed > 0 {
			continue
		}
		f := found(report.EvictionBlocked, "the PodDisruptionBudget %s/%s allows no eviction: the number of healthy pods must stay at %d, and is %d",
			budget.Namespace, budget.Name, budget.Status.DesiredHealthy, budget.Status.CurrentHealthy).
			Run(report.Kubectl("describe pdb -n %s %s", budget.Namespace, budget.Name)).
			WithFix("Add a replica, or repair those that are not ready. A storage system's budget may guard the last copy of a volume: " +
				"move that copy first, because deleting the pod or the budget can lose data.")
		v := f
		if added := node.Spec.Taints[cordon].TimeAdded; added != nil {
			v = s.stuckAfter(moveTime, added.Time, f)
		}
		for _, pod := range pods {
			if pod.Namespace == budget.Namespace && isEvicted(pod) && selector.Matches(labels.Set(pod.Labels)) {
				s.add(v.On(refOf(cluster.Pods.Kind, pod)))
			}
		}
	}
}

// isEvicted says whether a drain has yet to evict the pod, and needs the consent of its budget.
func isEvicted(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	stays := owner != nil && (owner.Kind == cluster.DaemonSets.Name || owner.Kind == cluster.Nodes.Name) // a Node owns its static pods
	return !stays && pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning
}
