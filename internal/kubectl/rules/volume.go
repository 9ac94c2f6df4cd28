package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
)

const fixReleased = "To let a new claim have the volume, remove spec.claimRef from the PersistentVolume. " +
	"That claim gets the old data, so check first that its owner may see it."

// volume asks why a PersistentVolume stays in Terminating, Released or Failed.
func (a asker) volume(pv *corev1.PersistentVolume) verdict {
	if !isLeaving(pv) {
		return verdict{}
	}
	since := leavingSince(pv)
	if ref := pv.Spec.ClaimRef; ref != nil && pv.Status.Phase == corev1.VolumeBound {
		claim, _ := cluster.Get(a.view, cluster.Claims, ref.Namespace, ref.Name) // the view records the gap
		if claim != nil && claim.DeletionTimestamp != nil {
			return a.claim(claim).behind("", "the volume %s is held by its claim", pv.Name)
		}
		return a.stuckAfter(reactTime, since,
			found(volumeInUse, "the volume %s is being deleted, but it is still bound to the claim %s", pv.Name, claimRefOf(pv)).
				fix("It goes once that claim is deleted. Until then it stays mounted where it is, but cannot be attached again. "+
					"To keep the data, set the reclaim policy to Retain first, and afterward create the PersistentVolume and the claim again."))
	}

	retained := pv.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain
	if retained && pv.DeletionTimestamp == nil && pv.Status.Phase == corev1.VolumeReleased {
		if a.sweeping {
			return verdict{} // as its owner has asked
		}
		return found(volumeRetained, "the claim %s is gone, and the policy Retain keeps the volume %s and its data", claimRefOf(pv), pv.Name).
			fix(fixReleased + " If the data is not needed, delete the PersistentVolume, and then the disk in the storage backend.").
			since(since).stuck()
	}

	v := volumeOf(pv)
	if v.Driver != "" {
		attachments, _ := a.attachmentsOf(v) // the view records the gap
		if len(attachments) > 0 {
			node := attachments[0].Spec.NodeName
			return a.awaitDetach(attachments[0], since).behind("", "the volume %s is still attached to %s", pv.Name, node)
		}
	}
	byProvisioner := slices.ContainsFunc(pv.Finalizers, func(name string) bool { return strings.HasPrefix(name, "external-provisioner") })
	if pv.DeletionTimestamp != nil && !byProvisioner {
		return a.heldByFinalizer("volume", pv)
	}
	return a.reclaim(v, since)
}

// reclaim explains a volume that should have been deleted in the backend.
func (a asker) reclaim(v *podVolume, since time.Time) verdict {
	const subject = "the deletion of the volume %s has not finished"
	f := found(volumeNotDeleted, subject, v.PV.Name).since(since).run(plugins.Command("kubectl describe pv %s", v.PV.Name)).
		fix("Fix the error that was reported. Deleting the PersistentVolume or its finalizer by hand leaves the disk in the backend: " +
			"do that only after you have deleted the disk there.")
	switch event := a.eventsOf(v.PV).LatestOf("VolumeFailedDelete", "VolumeFailedRecycle"); {
	case event != nil && strings.Contains(event.Message, "is still attached to node"): // the attachment has gone since
		return a.stuckAfter(backendTime, event.Last, f.quoting(event.Message))
	case event != nil && v.Driver != "" && v.PV.Status.Phase != corev1.VolumeFailed:
		return a.controllerError(f, v.Driver, plugins.Provisioner, event.Message, v.PV.Name, v.Handle).stuck()
	case event != nil:
		return f.quoting(event.Message).stuck()
	case v.PV.Status.Phase == corev1.VolumeFailed:
		return f.quoting(cmp.Or(v.PV.Status.Message, "its phase is Failed")).stuck()
	case v.Driver == "":
		return a.stuckAfter(backendTime, since, f.fix("Check that the provisioner that created it is running, and read its log."))
	}
	// A provisioner leaves no sign when it starts on a deletion, so it gets the time that a backend may need.
	return a.awaitController(v.Driver, plugins.Provisioner, v.PV, since, true).behind(volumeNotDeleted, subject, v.PV.Name)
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
