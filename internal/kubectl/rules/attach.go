package rules

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

const failedAttach = "FailedAttachVolume"

func (l volumeCheck) checkAttachment() outcome {
	if l.driver().Node == nil {
		return l.orAttachEvent(outcome{})
	}
	driver := l.inventory().CSIDrivers[l.Driver]
	if l.Handle == "" || driver != nil && driver.Spec.AttachRequired != nil && !*driver.Spec.AttachRequired {
		return step(report.Pass, "not required")
	}
	attachment, err := cluster.Get(l.view, cluster.VolumeAttachments, "", l.attachmentName(l.pod.Spec.NodeName))
	switch {
	case err != nil:
		return l.orAttachEvent(step(report.Unread, "%v", err))
	case attachment == nil && driver == nil && l.inventory().CSIDriversErr != nil:
		return l.orAttachEvent(step(report.Unread, "there is none, and the driver may not need one"))
	case attachment == nil && l.mounted:
		return outcome{}
	case attachment == nil:
		return l.checkOtherNodes()
	case attachment.DeletionTimestamp != nil:
		v := l.detaching(attachment).As(api.AttachFailed).AsCauseOf("the volume must first be detached from its last use on this node")
		return outcomeOf(v, "not attached")
	case attachment.Status.Attached:
		return step(report.Pass, "attached")
	}
	// After a detach has failed, Kubernetes asks for the new attach all the same, and the storage backend refuses it.
	if failure := attachment.Status.AttachError; failure != nil {
		if other, _ := l.otherAttachment(); other != nil { // the view records the gap
			if v := l.attachedElsewhere(other); v.Explained() {
				v.Message += "\nattachError on this node: " + failure.Message
				return fail(v, "attached to "+other.Spec.NodeName)
			}
		}
	}
	return outcomeOf(l.attaching(attachment), "not attached")
}

// attaching explains a VolumeAttachment that is not attached yet.
func (a diagnoser) attaching(attachment *storagev1.VolumeAttachment) report.Finding {
	driver, since := attachment.Spec.Attacher, attachment.CreationTimestamp.Time
	if failure := attachment.Status.AttachError; failure != nil {
		f := found(api.AttachFailed, "the volume %s cannot be attached", volumeName(attachment)).From(since).
			Run(describeAttachment(attachment))
		return a.controllerError(f, a.attacherTrail(attachment), failure.Message)
	}
	// An attacher adds its finalizer before it calls the driver.
	v := a.awaitController(a.attacherTrail(attachment), since, len(attachment.Finalizers) > 0)
	inventory := a.installed(driver)
	if v.Code == report.ControllerMissing && inventory.CSIDrivers[driver] == nil && inventory.CSIDriversErr == nil {
		v.Message += "; the CSIDriver object " + driver + " is missing, which means that attach is required"
		v = v.WithFix("Run the external-attacher for this driver. " +
			"If the driver needs no attach, create its CSIDriver with attachRequired: false.")
	}
	if v.Command == nil {
		v.Command = describeAttachment(attachment)
	}
	return v.As(api.AttachUnanswered).AsCauseOf("the volume %s is not attached", volumeName(attachment))
}

func (a diagnoser) attacherTrail(attachment *storagev1.VolumeAttachment) trail {
	t := a.trailOf(attachment, attachment.Spec.Attacher, plugins.Attacher, volumeName(attachment))
	if pv, _ := a.volumeBehind(attachment); pv != nil {
		t.topic.Names = append(t.topic.Names, volumeOf(pv).Handle)
	}
	t.node = attachment.Spec.NodeName
	return t
}

// orAttachEvent prefers the attach controller's Event, where the VolumeAttachments do not show the cause.
func (l volumeCheck) orAttachEvent(otherwise outcome) outcome {
	event := l.lastError(func(e cluster.Event) bool { return isMountError(e) || e.Reason == "SuccessfulAttachVolume" })
	if l.mounted || event == nil || event.Reason != failedAttach {
		return otherwise
	}
	cause := func(code report.Code) report.Finding {
		return found(code, "the volume is not attached").Quoting(event.Message).From(event.First).GroupedBy(l.groupingKey(event.Message))
	}
	switch {
	case strings.Contains(event.Message, "Multi-Attach error"), strings.Contains(event.Message, "Waiting for detach"):
		// Every move has this Event for a while.
		return outcomeOf(l.stuckAfter(retryTime, waitingSince(l.pod), cause(report.AttachedElsewhere)), "not attached")
	case strings.Contains(event.Message, "timed out waiting for external-attacher"):
		return fail(cause(api.AttachUnanswered), "not attached")
	}
	return fail(cause(api.AttachFailed), "not attached")
}

// checkOtherNodes explains a missing VolumeAttachment. Kubernetes creates none while another node has the volume to itself.
func (l volumeCheck) checkOtherNodes() outcome {
	switch other, err := l.otherAttachment(); {
	case other != nil:
		return outcomeOf(l.attachedElsewhere(other), "attached to "+other.Spec.NodeName)
	case err != nil:
		return l.orAttachEvent(step(report.Unread, "%v", err))
	}
	return l.orAttachEvent(step(report.Wait, "Kubernetes has not created the VolumeAttachment yet"))
}

// otherAttachment returns the volume's attachment to another node, unless several nodes may have it.
func (l volumeCheck) otherAttachment() (*storagev1.VolumeAttachment, error) {
	if l.PV != nil && (slices.Contains(l.PV.Spec.AccessModes, corev1.ReadWriteMany) ||
		slices.Contains(l.PV.Spec.AccessModes, corev1.ReadOnlyMany)) {
		return nil, nil
	}
	attachments, err := l.attachmentsOf(l.podVolume)
	for _, attachment := range attachments {
		if attachment.Spec.NodeName != l.pod.Spec.NodeName {
			return attachment, nil
		}
	}
	return nil, err
}

func (a diagnoser) attachmentsOf(v *podVolume) ([]*storagev1.VolumeAttachment, error) {
	attachments, err := cluster.List(a.view, cluster.VolumeAttachments, cluster.Query{})
	return slices.DeleteFunc(attachments, func(attachment *storagev1.VolumeAttachment) bool {
		if name := attachment.Spec.Source.PersistentVolumeName; name != nil && v.PV != nil {
			return *name != v.PV.Name
		}
		return attachment.Name != v.attachmentName(attachment.Spec.NodeName)
	}), err
}

// attachedElsewhere finds what keeps the volume on another node.
func (l volumeCheck) attachedElsewhere(other *storagev1.VolumeAttachment) report.Finding {
	const held = "the volume %s can be attached to only one node, and is still attached to %s"
	node, since := other.Spec.NodeName, waitingSince(l.pod)
	users, _ := l.usersOf(l.pod.Namespace, l.ClaimName, plugins.PodsOn(node)) // the view records the gap
	users = slices.DeleteFunc(users, hasUnmounted)
	staying := slices.DeleteFunc(slices.Clone(users), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })

	var v report.Finding
	switch {
	case l.isGone(node): // however normal the wait for the detach is, this is what the pod waits for
		v = l.orphaned(other).In(report.Blocked)
	case len(users) == 0:
		v = l.awaitDetach(other, since)
	case l.silentNode(node) != nil:
		v = nodeDown(l.silentNode(node)).AsCauseOf("the pod %s has it there", podNames(users))
	case len(staying) == 0:
		v = l.leaving(users).AsCauseOf("the pod %s is being deleted there", podNames(users))
	default:
		if deadlock := l.rolloutDeadlock(staying); deadlock != nil {
			return *deadlock
		}
		f := found(report.AttachedElsewhere, held+", where it is used by the pod %s", l.EventName, node, podNames(staying)).
			Run(describeAttachment(other))
		if deploymentOf(l.pod) != "" && deploymentOf(l.pod) == deploymentOf(staying[0]) {
			return f.WithFix("Replicas of a Deployment share its claim. Run one replica, use a StatefulSet, or use a ReadWriteMany volume.")
		}
		return f.WithFix("Stop the pod that uses the volume on the other node, and wait for the detach. Or run both pods on one node.")
	}
	if v.State == report.Blocked && !v.Explained() { // we do not know why the other pod is stuck, but we know that this pod waits for it
		v.Code = report.AttachedElsewhere
		v = v.WithFix(`Run "kubectl registrar why" for that pod.`)
	}
	return v.As(report.AttachedElsewhere).AsCauseOf(held, l.EventName, node)
}

// rolloutDeadlock returns nil unless the holder of the volume is the pod that this one is to replace.
// With Recreate, or if the old pod could be spared, Kubernetes would have deleted it by now.
func (p *podCheck) rolloutDeadlock(holders []*corev1.Pod) *report.Finding {
	name, revision := deploymentOf(p.pod), appsv1.DefaultDeploymentUniqueLabelKey
	i := slices.IndexFunc(holders, func(old *corev1.Pod) bool {
		return deploymentOf(old) == name && old.Labels[revision] != p.pod.Labels[revision]
	})
	if name == "" || i < 0 {
		return nil
	}
	const recreate = `{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}`
	f := found(report.RolloutDeadlock,
		"the Deployment %s waits for itself: its RollingUpdate keeps the old pod %s on %s until the new pod is ready, "+
			"and the new pod cannot have the volume until the old one is gone", name, holders[i].Name, holders[i].Spec.NodeName).
		Run(report.Kubectl("patch deployment -n %s %s --type=merge -p "+recreate, p.pod.Namespace, name))
	return new(p.stuckAfter(clockSlack, waitingSince(p.pod), f))
}

// deploymentOf returns the name of the pod's Deployment, or "".
func deploymentOf(pod *corev1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "ReplicaSet" {
		if name, found := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); found {
			return name
		}
	}
	return ""
}

func volumeName(attachment *storagev1.VolumeAttachment) string {
	if name := attachment.Spec.Source.PersistentVolumeName; name != nil {
		return *name
	}
	return "of the VolumeAttachment " + attachment.Name
}

func describeAttachment(attachment *storagev1.VolumeAttachment) report.Command {
	return report.Kubectl("describe volumeattachment %s", attachment.Name)
}
