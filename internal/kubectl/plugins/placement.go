package plugins

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// noWorkloadTaints mark nodes that are not meant to run application pods. A driver need not tolerate them.
var noWorkloadTaints = []string{
	"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master",
	"node-role.kubernetes.io/controlplane", "node-role.kubernetes.io/etcd",
	"virtual-kubelet.io/provider", "eks.amazonaws.com/compute-type",
	"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted",
}

// nodeDownTaints mark a node that is down, or not up yet. A toleration would not help.
var nodeDownTaints = []string{
	corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeOutOfService, corev1.TaintNodeNetworkUnavailable,
	"node.cloudprovider.kubernetes.io/shutdown", "node.cloudprovider.kubernetes.io/uninitialized",
}

// TakesWorkloads is false for a node that is not meant to run application pods, or a driver's.
func (n *Node) TakesWorkloads() bool {
	return n.Object == nil || !slices.ContainsFunc(n.Object.Spec.Taints, func(t corev1.Taint) bool { return slices.Contains(noWorkloadTaints, t.Key) })
}

// daemonTolerations are what the DaemonSet controller adds to its pods.
func daemonTolerations(spec *corev1.PodSpec) []corev1.Toleration {
	keys := []string{corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable}
	if spec.HostNetwork {
		keys = append(keys, corev1.TaintNodeNetworkUnavailable)
	}
	tolerations := []corev1.Toleration{
		{Key: corev1.TaintNodeNotReady, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
		{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute},
	}
	for _, key := range keys {
		tolerations = append(tolerations,
			corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
	}
	return append(tolerations, spec.Tolerations...)
}

// UntoleratedTaints returns the taints that keep a pod with these tolerations from being scheduled.
func UntoleratedTaints(node *corev1.Node, tolerations []corev1.Toleration) []corev1.Taint {
	var taints []corev1.Taint
	for _, taint := range node.Spec.Taints {
		tolerates := func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, true) }
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.ContainsFunc(tolerations, tolerates) {
			taints = append(taints, taint)
		}
	}
	return taints
}

// Selects says whether a pod's nodeName, nodeSelector and required node affinity allow the node.
func Selects(spec *corev1.PodSpec, node *corev1.Node) bool {
	pod := corev1.Pod{Spec: corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity}}
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(&pod).Match(node) // like the scheduler, take an invalid term as no match
	return matches && (spec.NodeName == "" || spec.NodeName == node.Name)
}

// fit is how close a workload comes to having a pod on a node. A higher one is closer.
type fit int

const (
	fitUnknown     fit = iota // the workload is no DaemonSet, or the Node could not be read
	fitOtherOS                // the nodeSelector asks for another operating system
	fitNotSelected            // the nodeSelector or the affinity leaves the node out
	fitNoWorkloads            // the node has one of noWorkloadTaints
	fitTainted                // the node has another taint that is not tolerated
	fitNodeDown               // the node has only the taints of a node that is not ready
	fitExpected               // the node should have a pod
)

// place returns the fit, and the reason as words that follow the workload's name.
func (w *Workload) place(node *corev1.Node) (fit, string) {
	if w.placement == nil || node == nil {
		return fitUnknown, "has no pod on this node"
	}
	if !Selects(w.placement, node) {
		selector := w.placement.NodeSelector
		if os, set := selector[corev1.LabelOSStable]; set && node.Labels[corev1.LabelOSStable] != os {
			return fitOtherOS, fmt.Sprintf("runs only on nodes with the label %s=%s", corev1.LabelOSStable, os)
		}
		for _, key := range slices.Sorted(maps.Keys(selector)) {
			if value, set := node.Labels[key]; !set || value != selector[key] {
				return fitNotSelected, fmt.Sprintf("runs only on nodes with the label %s=%s", key, selector[key])
			}
		}
		return fitNotSelected, "has a node affinity that this node does not match"
	}

	result := fitExpected
	var names []string
	for _, taint := range UntoleratedTaints(node, daemonTolerations(w.placement)) {
		switch {
		case slices.Contains(noWorkloadTaints, taint.Key):
			return fitNoWorkloads, "does not tolerate the taint " + taint.ToString()
		case slices.Contains(nodeDownTaints, taint.Key):
			result = fitNodeDown
		default:
			names = append(names, taint.ToString())
		}
	}
	switch {
	case names != nil:
		return fitTainted, "does not tolerate the taint " + strings.Join(names, ", ")
	case result == fitNodeDown:
		return result, "creates no pod on a node that is not ready"
	}
	return result, "should have a pod on this node, and has none"
}
