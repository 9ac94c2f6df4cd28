package why

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
	"github.com/registrar/registrar/internal/shared/problem"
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
