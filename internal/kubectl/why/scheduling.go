package why

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"

	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
)

const fixTopology = "The volume can be used only on some nodes. Let the pod run on one of them, or add such a node, and check that the driver is registered there."

// storageReasons are the scheduler's reasons that concern volumes.
var storageReasons = []struct {
	fragment string
	code     api.ProblemCode
	fix      string
}{
	{"CSI driver is not installed on the node", api.DriverPodMissing, "Run \"kubectl registrar nodes\" to see why the driver is not registered on those nodes."},
	{"didn't find available persistent volumes", api.ClaimUnbound, "Create a PersistentVolume that matches the claim, or check the StorageClass's allowedTopologies."},
	{"did not have enough free storage", api.ClaimUnbound, "Request less storage or add capacity. If there is enough, check that the driver publishes CSIStorageCapacity objects."},
	{"exceed max volume count", "", "Add a node, or move pods that use this driver's volumes to other nodes."},
	{"volume node affinity conflict", "", fixTopology},
	{"PersistentVolume's node affinity", "", fixTopology},
	{"no available volume zone", "", fixTopology},
	{"ReadWriteOncePod", "", "Stop the other pod that uses the claim."},
	{"no available disk", "", "Stop the other pod that uses the disk."},
	{"unbound immediate PersistentVolumeClaims", api.ClaimUnbound, problem.Lookup(api.ClaimUnbound).Fix},
	{"persistentvolumeclaim \"", api.ClaimMissing, problem.Lookup(api.ClaimMissing).Fix},
}

// checkScheduling explains a pod that has no node although its claims have no fault. If it returns nil, it has set the result.
func (in *inspection) checkScheduling(ctx context.Context, report *Report) *api.Problem {
	scheduled := nodeplugin.Condition(in.pod, corev1.PodScheduled)
	switch {
	case len(in.pod.Spec.SchedulingGates) > 0:
		report.Result, report.Summary = finding.OK, "Storage is not the reason: the pod has the scheduling gate "+in.pod.Spec.SchedulingGates[0].Name+"."
		return nil
	case scheduled == nil:
		report.Result, report.Summary = finding.Unknown, fmt.Sprintf("The cause is unknown. The scheduler %s has not reported on the pod yet.", in.pod.Spec.SchedulerName)
		return nil
	}

	in.inventory = nodeplugin.ReadNodes(ctx, in.reader, in.drivers()...)
	p := in.startupTaint(ctx)
	if p == nil {
		p = in.storageReason(scheduled.Message)
	}
	if p != nil {
		p.Since = scheduled.LastTransitionTime.Time
		for _, chain := range report.Volumes {
			chain.add(StepNode, Fail, "the pod is not scheduled")
		}
		return p
	}

	report.Result, report.Summary = finding.OK, "Storage is not the reason: the pod is not scheduled. "+scheduled.Message
	if strings.Contains(scheduled.Message, "taint") && (in.inventory.NodesErr != nil || in.inventory.WorkloadsErr != nil) {
		report.Result, report.Summary = finding.Unknown, "The cause is unknown. The pod is not scheduled, and the taint may be a driver's. "+scheduled.Message
	}
	return nil
}

func (in *inspection) storageReason(message string) *api.Problem {
	for _, reason := range storageReasons {
		if !strings.Contains(message, reason.fragment) {
			continue
		}
		// The scheduler's message stays for a while after the claims have been fixed.
		if strings.Contains(strings.ToLower(reason.fragment), "persistentvolumeclaim") &&
			!slices.ContainsFunc(in.volumes, func(v *volume.Volume) bool { return v.ClaimErr != nil }) {
			return &api.Problem{Message: "the claims have no fault now, but the scheduler last tried before that", Fix: "Wait: the scheduler tries again automatically."}
		}
		// A driver that runs nowhere has labeled no node for its volumes.
		for _, name := range in.drivers() {
			if p, _ := in.inventory.CheckDriver(in.inventory.Driver(name)); p != nil && p.Code == api.DriverNotInstalled {
				return p
			}
		}
		return &api.Problem{Code: reason.code, Message: "the pod is not scheduled: " + message, Fix: reason.fix}
	}
	return nil
}

// startupTaint looks for a node that only drivers' startup taints keep the pod from.
func (in *inspection) startupTaint(ctx context.Context) *api.Problem {
	drivers := in.inventory.Drivers()
	requests := resourcehelper.PodRequests(in.pod, resourcehelper.PodResourcesOptions{})
	for _, node := range in.inventory.Nodes() {
		if node.Object == nil {
			continue
		}
		taints := nodeplugin.UntoleratedTaints(node.Object, in.pod.Spec.Tolerations)
		if len(taints) == 0 || !in.suits(node.Object, requests) {
			continue
		}
		owner := func(taint corev1.Taint) int {
			return slices.IndexFunc(drivers, func(d *nodeplugin.Driver) bool { return d.HasStartupTaint(taint.Key) })
		}
		if !slices.ContainsFunc(taints, func(taint corev1.Taint) bool { return owner(taint) < 0 }) {
			return in.explainTaint(ctx, node, taints[0])
		}
	}
	return nil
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
	in.inventory.ReadPodsOn(ctx, node.Name)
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
