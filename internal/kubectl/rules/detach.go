package rules

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

const fixByHand = "Removing the attachment's finalizer by hand does not detach the disk, and can let two nodes write to it. " +
	"Do that only after the storage backend shows that the disk is detached."

// isLeftOver says whether no pod needs a VolumeAttachment any more. One that a pod uses is left to that pod's question.
func (a diagnoser) isLeftOver(attachment *storagev1.VolumeAttachment) bool {
	if attachment.DeletionTimestamp != nil || a.isGone(attachment.Spec.NodeName) {
		return true
	}
	pv, gone := a.volumeBehind(attachment)
	return gone || pv != nil && !a.mayBeUsed(pv, attachment.Spec.NodeName)
}

// attachment asks why a VolumeAttachment that is left over stays.
func (a diagnoser) attachment(attachment *storagev1.VolumeAttachment) report.Finding {
	f := a.detaching(attachment)
	f.Driver = attachment.Spec.Attacher
	// Nothing records when the attachment's last pod or its Node went.
	f.Undated = f.Code == report.CauseUnknown || f.Code == report.AttachmentOrphaned && attachment.DeletionTimestamp == nil && attachment.Status.DetachError == nil
	if f.Code == report.CauseUnknown && a.mayJustHaveStopped(attachment) {
		return f.In(report.Waiting)
	}
	return f
}

// mayJustHaveStopped says whether the attachment is new, or any pod in the namespace of its claim has just been stopped.
func (a diagnoser) mayJustHaveStopped(attachment *storagev1.VolumeAttachment) bool {
	if a.view.Age(attachment.CreationTimestamp.Time) < moveTime {
		return true
	}
	pv, _ := a.volumeBehind(attachment)
	if pv == nil || pv.Spec.ClaimRef == nil {
		return false
	}
	query := cluster.Query{Namespace: pv.Spec.ClaimRef.Namespace, Field: cluster.EventReason, Value: "Killing"}
	events, _ := cluster.List(a.view, cluster.CoreEvents, query) // the view records the gap
	return slices.ContainsFunc(events, func(e *corev1.Event) bool { return a.view.Age(cluster.EventOf(e).Last) < moveTime })
}

func (a diagnoser) volumeBehind(attachment *storagev1.VolumeAttachment) (pv *corev1.PersistentVolume, gone bool) {
	if attachment.Spec.Source.PersistentVolumeName == nil {
		return nil, false
	}
	pv, err := cluster.Get(a.view, cluster.Volumes, "", *attachment.Spec.Source.PersistentVolumeName)
	return pv, pv == nil && err == nil
}

func (a diagnoser) mayBeUsed(pv *corev1.PersistentVolume, node string) bool {
	claim := pv.Spec.ClaimRef
	if claim == nil {
		return false
	}
	users, err := a.usersOf(claim.Namespace, claim.Name, plugins.PodsOn(node))
	return err != nil || slices.ContainsFunc(users, func(pod *corev1.Pod) bool { return !hasUnmounted(pod) })
}

// detaching explains a VolumeAttachment that no pod needs any more.
func (a diagnoser) detaching(attachment *storagev1.VolumeAttachment) report.Finding {
	driver, nodeName, volume := attachment.Spec.Attacher, attachment.Spec.NodeName, volumeName(attachment)
	deleted, failure := attachment.DeletionTimestamp, attachment.Status.DetachError
	switch {
	case a.isGone(nodeName):
		return a.orphaned(attachment)
	case deleted != nil && failure != nil:
		f := found(report.DetachFailed, "the volume %s cannot be detached from %s", volume, nodeName).
			From(deleted.Time).Run(describeAttachment(attachment)).
			WithFix("Fix the error that the attacher reported. It retries automatically. " + fixByHand)
		return a.controllerError(f, a.attacherTrail(attachment), failure.Message)
	case deleted != nil:
		return a.awaitDetacher(attachment).
			As(report.DetachFailed).AsCauseOf("the volume %s is not detached from %s", volume, nodeName)
	}

	// Kubernetes asks for the detach only once the kubelet has said that the volume is unmounted.
	node, _ := cluster.Get(a.view, cluster.Nodes, "", nodeName) // the view records the gap
	pv, gone := a.volumeBehind(attachment)
	switch {
	case gone:
		return noCause("the PersistentVolume %s no longer exists, but Kubernetes has not asked for its detach", volume)
	case node == nil || pv == nil:
		return noCause("Kubernetes has not asked for the detach")
	}
	v := volumeOf(pv)
	if !slices.Contains(node.Status.VolumesInUse, corev1.UniqueVolumeName("kubernetes.io/csi/"+driver+"^"+v.Handle)) {
		return noCause("the volume is unmounted, but kube-controller-manager has not asked for the detach")
	}
	inventory := a.onNode(nodeName, driver)
	about := plugins.Topic{Names: []string{v.Handle, pv.Name}, Since: a.view.Now.Add(-mountRetryInterval)}
	if cause := unmountFault(inventory, driverState(inventory, driver, nodeName), about); cause != nil {
		return cause.AsCauseOf("no pod uses the volume %s on %s, but it is still mounted there", volume, nodeName)
	}
	t := a.attacherTrail(attachment)
	t.role = ""
	return a.investigate(noCause("no pod uses it there, but the kubelet has not reported it as unmounted"), t)
}

// awaitDetacher gives the attacher the time that a backend may need, since it leaves no sign when it starts on a detach.
func (a diagnoser) awaitDetacher(deleted *storagev1.VolumeAttachment) report.Finding {
	return a.awaitController(a.attacherTrail(deleted), deleted.DeletionTimestamp.Time, true)
}

// awaitDetach is detaching for a subject that has waited for the detach since then.
func (a diagnoser) awaitDetach(attachment *storagev1.VolumeAttachment, since time.Time) report.Finding {
	v := a.detaching(attachment)
	if v.Code != report.CauseUnknown {
		return v
	}
	v.Code = report.VolumeInUse
	f := v.Run(describeAttachment(attachment)).
		WithFix("Read the kubelet's log on that node, and the driver's, for an unmount that fails. " +
			"Do not delete the attachment while the volume may be mounted there: that can corrupt its data.")
	return a.stuckAfter(moveTime, since, f)
}

func (a diagnoser) orphaned(attachment *storagev1.VolumeAttachment) report.Finding {
	node, driver := attachment.Spec.NodeName, attachment.Spec.Attacher
	f := found(report.AttachmentOrphaned, "the VolumeAttachment %s is left on the Node %s, which no longer exists", attachment.Name, node).
		GroupedBy(driver, node).Run(describeAttachment(attachment))
	deleted := attachment.DeletionTimestamp
	if failure := attachment.Status.DetachError; failure != nil {
		if deleted != nil {
			f.Since = deleted.Time
		}
		f = f.WithFix("Check in the storage backend whether the disk is still attached to that machine, and detach it there. " + fixByHand)
		return a.controllerError(f, a.attacherTrail(attachment), failure.Message)
	}
	if deleted == nil {
		return f.WithFix("Kubernetes asks for the detach within about six minutes. If the attachment stays, check that the machine is off, " +
			"and only then delete the attachment: a detach from a machine that still writes can corrupt the data.")
	}
	v := a.awaitDetacher(attachment)
	v.Fix = cmp.Or(v.Fix, "Wait for the detach, and read the attacher's log if it does not end.") + " " + fixByHand
	v.Code = report.AttachmentOrphaned
	return v.AsCauseOf("%s", f.Message)
}
