package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

func isCordoned(node *corev1.Node) bool {
	return node != nil && (node.Spec.Unschedulable ||
		slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable }))
}

// isEvicted says whether a drain has yet to remove a pod that runs or is starting.
func isEvicted(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	stays := owner != nil && (owner.Kind == cluster.DaemonSets.Name || owner.Kind == cluster.Nodes.Name) // a Node owns its static pods
	return !stays && pod.DeletionTimestamp == nil && !plugins.Ended(pod)
}

// evictions finds the pods that the API server would refuse to evict now.
func (s *survey) evictions(pods []*corev1.Pod) {
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !isEvicted(pod) || pod.Status.Phase == corev1.PodPending })
	if len(pods) == 0 {
		return
	}
	all := list(s, cluster.DisruptionBudgets, cluster.Query{})
	for _, pod := range pods {
		budgets := slices.DeleteFunc(slices.Clone(all), func(budget *policyv1.PodDisruptionBudget) bool {
			selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
			return budget.Namespace != pod.Namespace || err != nil || !selector.Matches(labels.Set(pod.Labels))
		})
		s.add(eviction(pod, budgets).On(refOf(cluster.Pods.Kind, pod)))
	}
}

// eviction takes the steps of the API server's eviction subresource, for a pod and the budgets that select it.
func eviction(pod *corev1.Pod, budgets []*policyv1.PodDisruptionBudget) report.Finding {
	if len(budgets) == 0 {
		return report.Finding{}
	}
	if len(budgets) > 1 {
		var names []string
		for _, budget := range budgets {
			names = append(names, budget.Namespace+"/"+budget.Name)
		}
		return found(report.EvictionBlocked, "the pod can never be evicted, because more than one PodDisruptionBudget selects it: %s", report.Names(names)).
			WithFix("Delete all but one of them, or change their selectors so that they do not overlap.").
			Run(report.Kubectl("describe pdb -n %s", pod.Namespace))
	}

	budget, status := budgets[0], budgets[0].Status
	policy := budget.Spec.UnhealthyPodEvictionPolicy
	alwaysAllow, undisturbed := policy != nil && *policy == policyv1.AlwaysAllow, status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0
	blocked := func(format string, args ...any) report.Finding {
		return found(report.EvictionBlocked, format, args...).
			AsCauseOf("the PodDisruptionBudget %s/%s allows no eviction", budget.Namespace, budget.Name).GroupedBy(budget.Namespace, budget.Name).
			Run(report.Kubectl("describe pdb -n %s %s", budget.Namespace, budget.Name))
	}
	switch allowed := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition); {
	case !isReady(pod) && (alwaysAllow || undisturbed):
		return report.Finding{}
	case status.ObservedGeneration < budget.Generation:
		return blocked("its last change has not been processed").WithFix("Try again. If nothing changes, check the kube-controller-manager.")
	case status.DisruptionsAllowed > 0:
		return report.Finding{}
	case allowed != nil && allowed.Reason == policyv1.SyncFailedReason:
		return blocked("its pods could not be counted").Quoting(allowed.Message).
			WithFix("Give minAvailable as a number. A percentage or maxUnavailable needs pods whose controller has a scale.")
	}
	fix := "Add a replica, or lower what the budget asks for."
	if !isReady(pod) {
		fix = "Repair the pods that are not Ready, or let them go with unhealthyPodEvictionPolicy: AlwaysAllow."
	} else if status.CurrentHealthy < status.ExpectedPods {
		fix = "Wait for the pods that are not Ready, or repair them."
	}
	return blocked("the number of healthy pods must stay at %d, and is %d", status.DesiredHealthy, status.CurrentHealthy).
		WithFix("%s Some operators lift their budget after the cordon. A storage system's budget may guard the last copy of a volume: "+
			"move that copy first, because deleting the pod or the budget can lose data.", fix)
}
