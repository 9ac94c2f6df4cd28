package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// volume asks why a PersistentVolume stays in Terminating, Released or Failed.
func (a diagnoser) volume(pv *corev1.PersistentVolume) report.Finding {
	since := leavingSince(pv)
	if ref := pv.Spec.ClaimRef; ref != nil && pv.Status.Phase == corev1.VolumeBound {
		claim, _ := cluster.Get(a.view, cluster.Claims, ref.Namespace, ref.Name) // the view records the gap
		if claim != nil && claim.DeletionTimestamp != nil {
			return a.claim(claim).AsCauseOf("the volume %s is held by its claim", pv.Name)
		}
		return a.stuckAfter(reactTime, since,
			found(report.VolumeInUse, "the volume %s is being deleted, but it is still bound to the claim %s", pv.Name, claimRefOf(pv)).
				WithFix("It goes once that claim is deleted. Until then it stays mounted where it is, but cannot be attached again. "+
					"To keep the data, set the reclaim policy to Retain first, and afterward create the PersistentVolume and the claim again."))
	}

	retained := pv.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain
	if retained && pv.DeletionTimestamp == nil && pv.Status.Phase == corev1.VolumeReleased {
		f := found(report.VolumeRetained, "the claim %s is gone, and the policy Retain keeps the volume %s and its data", claimRefOf(pv), pv.Name).
			WithFix(fixReleased + " If the data is not needed, delete the PersistentVolume, and then the disk in the storage backend.").
			From(since)
		f.OnRequest = true // its owner has asked for this
		return f
	}

	v := volumeOf(pv)
	if v.Driver != "" {
		attachments, _ := a.attachmentsOf(v) // the view records the gap
		if len(attachments) > 0 {
			node := attachments[0].Spec.NodeName
			return a.awaitDetach(attachments[0], since).AsCauseOf("the volume %s is still attached to %s", pv.Name, node)
		}
	}
	byProvisioner := slices.ContainsFunc(pv.Finalizers, func(name string) bool { return strings.HasPrefix(name, "external-provisioner") })
	if pv.DeletionTimestamp != nil && !byProvisioner {
		f := a.heldByFinalizer("volume", pv)
		if slices.ContainsFunc(pv.Finalizers, func(name string) bool { return strings.HasPrefix(name, "external-attacher") }) {
			return a.investigate(f, a.trailOf(pv, v.Driver, plugins.Attacher, v.Handle))
		}
		return f
	}
	return a.reclaim(v, since)
}

// reclaim explains a volume that should have been deleted in the backend.
func (a diagnoser) reclaim(v *podVolume, since time.Time) report.Finding {
	const subject = "the deletion of the volume %s has not finished"
	f := found(report.VolumeNotDeleted, subject, v.PV.Name).From(since).Run(report.Kubectl("describe pv %s", v.PV.Name))
	t := a.trailOf(v.PV, v.Driver, plugins.Provisioner, v.Handle)
	switch event := a.eventsOf(v.PV).LatestOf("VolumeFailedDelete", "VolumeFailedRecycle"); {
	case event != nil && strings.Contains(event.Message, "is still attached to node"): // the attachment has gone since
		return a.stuckAfter(backendTime, event.Last, f.Quoting(event.Message))
	case event != nil && v.Driver != "" && v.PV.Status.Phase != corev1.VolumeFailed:
		return a.controllerError(f, t, event.Message)
	case event != nil:
		return f.Quoting(event.Message)
	case v.PV.Status.Phase == corev1.VolumeFailed:
		return f.Quoting(cmp.Or(v.PV.Status.Message, "its phase is Failed"))
	case v.Driver == "":
		return a.stuckAfter(backendTime, since, f.WithFix("Check that the provisioner that created it is running, and read its log."))
	}
	// A provisioner leaves no sign when it starts on a deletion, so it gets the time that a backend may need.
	return a.awaitController(t, since, true).As(report.VolumeNotDeleted).AsCauseOf(subject, v.PV.Name)
}

func isLeaving(pv *corev1.PersistentVolume) bool {
	return pv.DeletionTimestamp != nil || pv.Status.Phase == corev1.VolumeReleased || pv.Status.Phase == corev1.VolumeFailed
}

func leavingSince(pv *corev1.PersistentVolume) (since time.Time) {
	if pv.DeletionTimestamp != nil {
		since = pv.DeletionTimestamp.Time
	}
	if changed := pv.Status.LastPhaseTransitionTime; changed != nil {
		since = latest(since, changed.Time)
	}
	return since
}

func claimRefOf(pv *corev1.PersistentVolume) string {
	if ref := pv.Spec.ClaimRef; ref != nil {
		return ref.Namespace + "/" + ref.Name
	}
	return "that it had"
}
