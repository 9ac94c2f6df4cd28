package why

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// attachmentName is how Kubernetes names the VolumeAttachment of a volume on a node.
func attachmentName(v *volume.Volume, node string) string {
	return fmt.Sprintf("csi-%x", sha256.Sum256([]byte(v.Handle+v.Driver+node)))
}

func (in *inspection) checkAttachment(ctx context.Context, c *Chain, v *volume.Volume) bool {
	driver := in.inventory.CSIDrivers[v.Driver]
	if v.Handle == "" || driver != nil && driver.Spec.AttachRequired != nil && !*driver.Spec.AttachRequired {
		c.add(StepAttachment, Pass, "not required")
		return true
	}
	attachment, err := cluster.Get(ctx, in.reader, cluster.VolumeAttachments, "", attachmentName(v, in.pod.Spec.NodeName))
	switch {
	case err != nil:
		c.add(StepAttachment, Unknown, "%v", err)
		return true
	case attachment == nil && in.inventory.CSIDriversErr != nil:
		c.add(StepAttachment, Unknown, "there is none, and the driver may not need one")
		return true
	case attachment == nil:
		return in.checkOtherNodes(ctx, c, v)
	}

	name, status := attachment.Name, attachment.Status
	age := time.Since(attachment.CreationTimestamp.Time)
	var p api.Problem
	switch deleting := attachment.DeletionTimestamp != nil; {
	case deleting && status.DetachError != nil:
		p = problem.New(api.AttachFailed, "the attacher cannot detach the volume %s from its last use on this node: %s", v.Handle, status.DetachError.Message)
	case deleting:
		c.add(StepAttachment, Wait, "the volume is being detached from its last use on this node")
		return c.mounted
	case status.Attached:
		c.add(StepAttachment, Pass, "attached")
		return true
	case status.AttachError != nil:
		p = problem.New(api.AttachFailed, "the attacher cannot attach the volume %s: %s", v.Handle, status.AttachError.Message)
	case len(attachment.Finalizers) > 0 || age < problem.AttacherTimeout:
		c.add(StepAttachment, Wait, "requested %s ago", duration.HumanDuration(age))
		return c.mounted
	default:
		p = problem.New(api.AttachUnanswered, "no attacher has handled the VolumeAttachment %s", name)
		if driver == nil && in.inventory.CSIDriversErr == nil {
			p.Message += fmt.Sprintf("; the CSIDriver object %s is missing, which means that attach is required", v.Driver)
			p = p.WithFix("Run the external-attacher for this driver. If the driver needs no attach, create the CSIDriver %s with attachRequired: false.", v.Driver)
		}
	}
	p.Since = attachment.CreationTimestamp.Time
	return c.fail(StepAttachment, p.WithCommand(nodeplugin.Command("kubectl describe volumeattachment %s", name)), "not attached")
}

// attachFails says whether the chain would fail at the attachment, and adds no step to it.
func (in *inspection) attachFails(ctx context.Context, v *volume.Volume) bool {
	var c Chain
	if !in.checkAttachment(ctx, &c, v) {
		return c.cause != nil
	}
	event := in.lastError(v, slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Result == Pass }))
	return event != nil && event.Reason == "FailedAttachVolume"
}

// checkOtherNodes explains a missing VolumeAttachment. Kubernetes creates none while another node has the volume to itself.
func (in *inspection) checkOtherNodes(ctx context.Context, c *Chain, v *volume.Volume) bool {
	shareable := v.PV != nil && (slices.Contains(v.PV.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(v.PV.Spec.AccessModes, corev1.ReadOnlyMany))
	var other *storagev1.VolumeAttachment
	if !shareable && !c.mounted {
		err := cluster.List(ctx, in.reader, cluster.VolumeAttachments, cluster.Query{}, func(a *storagev1.VolumeAttachment) {
			if a.Spec.Attacher == v.Driver && a.Spec.NodeName != in.pod.Spec.NodeName && a.Name == attachmentName(v, a.Spec.NodeName) {
				other = a.DeepCopy()
			}
		})
		if err != nil {
			c.add(StepAttachment, Unknown, "%v", err)
			return true
		}
	}
	if other == nil {
		if !c.mounted {
			c.add(StepAttachment, Wait, "Kubernetes has not created the VolumeAttachment yet")
		}
		return true
	}

	node := other.Spec.NodeName
	p := problem.New(api.AttachedElsewhere, "the volume %s can be attached to only one node, and is still attached to %s", v.EventName, node).
		WithCommand(nodeplugin.Command("kubectl describe volumeattachment %s", other.Name))
	if users := in.claimUsers(ctx, v, node); len(users) > 0 {
		p.Message += ", where it is used by the pod " + strings.Join(users, ", ")
	}
	if detachError := other.Status.DetachError; detachError != nil {
		p.Message += "; the attacher cannot detach it: " + detachError.Message
		p.Fix = problem.Lookup(api.AttachFailed).Fix
	}
	return c.fail(StepAttachment, p, "attached to "+node)
}

func (in *inspection) claimUsers(ctx context.Context, v *volume.Volume, node string) []string {
	var users []string
	// The reader records the gap.
	_ = cluster.List(ctx, in.reader, cluster.Pods, cluster.Query{Namespace: in.pod.Namespace, Fields: "spec.nodeName=" + node}, func(pod *corev1.Pod) {
		ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if !ended && slices.ContainsFunc(volume.Of(pod), func(used *volume.Volume) bool { return v.ClaimName != "" && used.ClaimName == v.ClaimName }) {
			users = append(users, pod.Name)
		}
	})
	return users
}
