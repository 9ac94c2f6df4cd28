package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

type conditionType = corev1.PersistentVolumeClaimConditionType

func (l volumeCheck) checkResize() outcome {
	if l.Claim == nil || !isResizing(l.Claim) || !l.mounted || l.pod.DeletionTimestamp != nil || plugins.Ended(l.pod) {
		return outcome{}
	}
	v := l.resize(l.Claim)
	if v.Explained() {
		return fail(v, "not resized")
	}
	return step(report.Wait, "%s", firstLine(v.Message))
}

func isResizing(claim *corev1.PersistentVolumeClaim) bool {
	capacity, known := claim.Status.Capacity[corev1.ResourceStorage]
	return claim.Status.Phase == corev1.ClaimBound &&
		(known && claim.Spec.Resources.Requests.Storage().Cmp(capacity) > 0 ||
			claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage] != "")
}

// resize says why a claim is smaller than it asks for, and who has to act.
// The controller first grows the volume in the backend, and then the kubelet grows its file system.
func (a diagnoser) resize(claim *corev1.PersistentVolumeClaim) report.Finding {
	if !isResizing(claim) {
		return report.Finding{}
	}
	v := a.volumeOfClaim(claim)
	events, t := a.eventsOf(claim), a.trailOf(claim, v.Driver, plugins.Resizer, v.EventName, v.Handle)
	subject := fmt.Sprintf("the claim %s has %s and asks for %s", claim.Name, claim.Status.Capacity.Storage(),
		claim.Spec.Resources.Requests.Storage())

	status := claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage]
	pending := claimCondition(claim, corev1.PersistentVolumeClaimFileSystemResizePending)

	nodeError, since := a.resizeError(claim, corev1.PersistentVolumeClaimNodeResizeError, events.LatestOf("FileSystemResizeFailed", "FileSystemResizeSuccessful"))
	if infeasible := status == corev1.PersistentVolumeClaimNodeResizeInfeasible; infeasible || nodeError != "" {
		f := found(report.ResizeFailed, "%s; the volume has grown, but the driver on the node cannot grow its file system", subject).
			From(since).Run(describeClaim(claim))
		if infeasible {
			f = f.WithFix("The storage administrator has to act: the driver calls this error final, and a smaller request cannot undo the growth. " +
				"Fix the error on the node, or copy the data to a new claim.")
		}
		if users, _ := a.usersOf(claim.Namespace, claim.Name, cluster.Query{}); len(users) > 0 { // the view records the gap
			t.role, t.node = "", users[0].Spec.NodeName
		}
		f.Driver = v.Driver
		return a.investigate(f.Quoting(cmp.Or(nodeError, string(status))).GroupedBy(v.Driver, report.GroupingKey(nodeError, v.EventName, v.Handle)), t)
	}
	if pending != nil || strings.HasPrefix(string(status), "NodeResize") {
		return a.resizeOnNode(v, pending).AsCauseOf("%s", subject)
	}

	controllerError, since := a.resizeError(claim, corev1.PersistentVolumeClaimControllerResizeError,
		events.LatestOf("VolumeResizeFailed", "VolumeResizeSuccessful", "FileSystemResizeRequired"))
	if infeasible := status == corev1.PersistentVolumeClaimControllerResizeInfeasible; infeasible || controllerError != "" {
		f := found(report.ResizeFailed, "%s, but the volume cannot be grown", subject).From(since).Run(describeClaim(claim))
		if infeasible {
			f = f.WithFix("The claim's owner has to act: the driver calls this error final. Ask for a size that the backend allows.")
		}
		return a.controllerError(f, t, cmp.Or(controllerError, string(status)))
	}
	if v.Driver == "" {
		return a.investigate(noCause("%s, and no CSI driver was found that would resize it", subject), t)
	}
	started := claimCondition(claim, corev1.PersistentVolumeClaimResizing)
	if asked := events.LatestOf("ExternalExpanding"); started != nil {
		since = started.LastTransitionTime.Time
	} else if asked != nil {
		since = asked.Last // it is recorded once for each request
	}
	return a.awaitController(t, since, started != nil).As(report.ResizePending).AsCauseOf("%s", subject)
}

// resizeError prefers the claim's condition, which older versions of Kubernetes do not have.
func (a diagnoser) resizeError(claim *corev1.PersistentVolumeClaim, kind conditionType, event *cluster.Event) (string, time.Time) {
	if c := claimCondition(claim, kind); c != nil {
		return cmp.Or(c.Message, string(kind)), c.LastTransitionTime.Time
	}
	if a.isRecent(event) && event.Warning {
		return event.Message, event.First
	}
	return "", time.Time{}
}

// resizeOnNode is fine without a pod, because the file system grows at the next mount.
func (a diagnoser) resizeOnNode(v *podVolume, pending *corev1.PersistentVolumeClaimCondition) report.Finding {
	users, err := a.usersOf(v.Claim.Namespace, v.ClaimName, cluster.Query{})
	users = slices.DeleteFunc(users, hasUnmounted)
	i := slices.IndexFunc(users, func(pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil
	})
	if i < 0 || pending == nil {
		if len(users) == 0 && err == nil { // this can last for any time, and holds up nothing
			return found(report.ResizePending, "the volume has grown, but no pod has it mounted").In(report.Warning).
				WithFix("Start a pod that uses the claim. The kubelet then grows the file system, and the claim shows its new size.")
		}
		return waits("the kubelet grows its file system while a pod has it mounted")
	}
	pod := users[i]
	t := volumeCheck{podCheck: &podCheck{diagnoser: a, pod: pod}, podVolume: v}.trail()
	f := found(report.ResizePending, "the volume has grown, but the kubelet on %s has not grown its file system", pod.Spec.NodeName).
		WithFix("The pod's owner has to act if the driver can resize only at a mount: delete the pod %s, so that it is created again. "+
			"Otherwise read the kubelet's log.", pod.Name)
	if event := a.eventsOf(pod).LatestOf("VolumeResizeFailed", "FileSystemResizeFailed", "FileSystemResizeSuccessful"); a.isRecent(event) && event.Warning {
		f = found(report.ResizeFailed, "the kubelet on %s cannot grow its file system", pod.Spec.NodeName)
		return a.investigate(f.Quoting(event.Message).From(event.First), t)
	}
	return a.stuckAfter(backendTime, latest(pending.LastTransitionTime.Time, waitingSince(pod)), a.investigate(f, t))
}

func claimCondition(claim *corev1.PersistentVolumeClaim, kind conditionType) *corev1.PersistentVolumeClaimCondition {
	for _, c := range claim.Status.Conditions {
		if c.Type == kind && c.Status == corev1.ConditionTrue {
			return &c
		}
	}
	return nil
}

func isModifying(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.ModifyVolumeStatus != nil || claimCondition(claim, corev1.PersistentVolumeClaimVolumeModifyVolumeError) != nil
}

// modification says why a claim does not have the VolumeAttributesClass that it asks for.
func (a diagnoser) modification(claim *corev1.PersistentVolumeClaim) report.Finding {
	v, class := a.volumeOfClaim(claim), ptr.Deref(claim.Spec.VolumeAttributesClassName, "")
	t, status := a.trailOf(claim, v.Driver, plugins.Resizer, v.EventName, v.Handle), ptr.Deref(claim.Status.ModifyVolumeStatus, corev1.ModifyVolumeStatus{}).Status
	quote, since := a.resizeError(claim, corev1.PersistentVolumeClaimVolumeModifyVolumeError, a.eventsOf(claim).LatestOf("VolumeModifyFailed", "VolumeModifySuccessful"))
	f := found(report.ModifyFailed, "the claim %s cannot get the VolumeAttributesClass %s", claim.Name, class).From(since).Run(describeClaim(claim))
	switch started := claimCondition(claim, corev1.PersistentVolumeClaimVolumeModifyingVolume); {
	case status == corev1.PersistentVolumeClaimModifyVolumePending: // the resizer sets this only for a class that it cannot find
		f.Message += ", which does not exist"
		return a.investigate(f.WithFix("Create that VolumeAttributesClass, or correct volumeAttributesClassName in the claim."), trail{objects: t.objects})
	case quote != "" || status == corev1.PersistentVolumeClaimModifyVolumeInfeasible:
		return a.controllerError(f, t, cmp.Or(quote, string(status)))
	case started != nil:
		return a.awaitController(t, started.LastTransitionTime.Time, true).As(report.ModifyFailed).AsCauseOf("the claim %s waits for its new attributes", claim.Name)
	}
	return waits("the resizer is applying the VolumeAttributesClass %s", class)
}
