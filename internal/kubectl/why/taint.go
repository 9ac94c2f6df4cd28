package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"

	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// startupTaint looks for a node that a driver's startup taint keeps the pod from, and that has no other lasting obstacle.
func (in *inspection) startupTaint(ctx context.Context) *api.Problem {
	requests := resourcehelper.PodRequests(in.pod, resourcehelper.PodResourcesOptions{})
	candidates := slices.DeleteFunc(in.inventory.Nodes(), func(node *nodeplugin.Node) bool {
		return node.Object == nil || nodeplugin.UntoleratedTaints(node.Object, in.pod.Spec.Tolerations) == nil || !in.suits(node.Object, requests)
	})
	if len(candidates) == 0 {
		return nil
	}
	drivers := in.inventory.Drivers()
	i := slices.IndexFunc(candidates, func(node *nodeplugin.Node) bool { return in.driverTaint(node, drivers) != nil })
	// Without a match, look at one node's pods: the plugin may run in another kind of workload.
	node := candidates[max(i, 0)]
	in.inventory.ReadPodsOn(ctx, node.Name)
	if taint := in.driverTaint(node, in.inventory.Drivers()); taint != nil {
		return in.explainTaint(ctx, node, *taint)
	}
	return nil
}

// driverTaint returns a driver's startup taint, if the node's other taints are also those of a starting node.
func (in *inspection) driverTaint(node *nodeplugin.Node, drivers []*nodeplugin.Driver) *corev1.Taint {
	var found *corev1.Taint
	for _, taint := range nodeplugin.UntoleratedTaints(node.Object, in.pod.Spec.Tolerations) {
		if slices.ContainsFunc(drivers, func(d *nodeplugin.Driver) bool { return d.HasStartupTaint(taint.Key) }) {
			found = cmp.Or(found, &taint)
		} else if !strings.HasSuffix(taint.Key, "not-ready") {
			return nil
		}
	}
	return found
}

// suits leaves out what other pods use, which is little on a new node.
func (in *inspection) suits(node *corev1.Node, requests corev1.ResourceList) bool {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if allocatable, known := node.Status.Allocatable[name]; known && allocatable.Cmp(requests[name]) < 0 {
			return false
		}
	}
	return nodeplugin.Selects(&in.pod.Spec, node) && !slices.ContainsFunc(in.volumes, func(v *volume.Volume) bool {
		return v.PV != nil && v.PV.Spec.NodeAffinity != nil && conflicts(node, v.PV.Spec.NodeAffinity.Required)
	})
}

// conflicts ignores labels that the node lacks, because a driver adds its topology only when it registers.
func conflicts(node *corev1.Node, selector *corev1.NodeSelector) bool {
	if selector == nil {
		return false
	}
	selector = selector.DeepCopy()
	for i := range selector.NodeSelectorTerms {
		term := &selector.NodeSelectorTerms[i]
		term.MatchExpressions = slices.DeleteFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool { return node.Labels[r.Key] == "" })
		if len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			return false
		}
	}
	matches, _ := scheduling.MatchNodeSelectorTerms(node, selector) // an invalid term matches nothing
	return !matches
}

// explainTaint adds why the taint's driver has not removed it.
func (in *inspection) explainTaint(ctx context.Context, node *nodeplugin.Node, taint corev1.Taint) *api.Problem {
	p := problem.New(api.StartupTaintPresent, "the node %s could run the pod, but still has the startup taint %s", node.Name, taint.ToString())
	for _, driver := range in.inventory.Drivers() {
		if !driver.HasStartupTaint(taint.Key) {
			continue
		}
		if cause := in.inventory.Explain(ctx, in.inventory.CheckWithTaints(driver, node)).Problem; cause != nil {
			p.Fix, p.Command = cause.Fix, cause.Command
			if cause.Code == api.StartupTaintPresent {
				p.Message += ", although the driver " + driver.Name + " is ready there"
			} else {
				p.Message += fmt.Sprintf("; the driver %s has the problem %s there: %s", driver.Name, cause.Code, cause.Message)
			}
		}
		break
	}
	return &p
}
