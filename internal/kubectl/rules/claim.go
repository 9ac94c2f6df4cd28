package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

const claimProtection = "kubernetes.io/pvc-protection"

// claim asks why a claim is not bound, not changed or not deleted.
func (a diagnoser) claim(claim *corev1.PersistentVolumeClaim) report.Finding {
	switch {
	case claim.DeletionTimestamp != nil:
		return a.claimDeletion(claim)
	case claim.Status.Phase != corev1.ClaimBound:
		return a.unbound(claim)
	case isModifying(claim):
		return a.modification(claim)
	}
	health := claimHealth(claim)
	if resize := a.resize(claim); resize.State > health.State {
		return resize
	}
	health.Driver = a.volumeOfClaim(claim).Driver
	return health
}

func describeClaim(claim *corev1.PersistentVolumeClaim) report.Command {
	return report.Kubectl("describe pvc -n %s %s", claim.Namespace, claim.Name)
}

func (l volumeCheck) checkClaim() outcome {
	switch claim := l.Claim; {
	case l.ClaimName == "":
		return outcome{}
	case l.ClaimErr != nil:
		return step(report.Unread, "%s: %v", l.ClaimName, l.ClaimErr)
	case claim == nil:
		return outcomeOf(l.missingClaim(), l.ClaimName+" does not exist")
	case l.Generic && !metav1.IsControlledBy(claim, l.pod):
		f := found(report.ClaimMissing, "the pod's own claim cannot be created, because another claim has the name %s", claim.Name).
			WithFix("Rename the pod or its volume, or delete the other claim if its data is not needed.")
		return fail(f, claim.Name+" was not created for this pod")
	case claim.DeletionTimestamp != nil && l.refusesDeletedClaim():
		f := found(report.ClaimMissing, "the PersistentVolumeClaim %s is being deleted, so no new pod can use it", claim.Name).
			WithFix("Use another claim. To keep the data, set the volume's reclaim policy to Retain before the claim's last pod is deleted.")
		return fail(f, claim.Name+" is being deleted")
	case claim.Status.Phase != corev1.ClaimBound:
		return l.checkUnbound()
	case claim.DeletionTimestamp != nil:
		return step(report.Warn, "%s is being deleted, and goes with its last pod", claim.Name)
	}
	return step(report.Pass, "%s is Bound", l.ClaimName)
}

// refusesDeletedClaim is always true of the scheduler. The kubelet mounts a protected claim from 1.33 on, and says so if it does not.
func (l volumeCheck) refusesDeletedClaim() bool {
	return l.pod.Spec.NodeName == "" || !l.mounted && l.events.Latest(func(e cluster.Event) bool {
		return strings.Contains(e.Message, "/"+l.ClaimName+": PVC is being deleted")
	}) != nil
}

func (l volumeCheck) missingClaim() report.Finding {
	f := found(report.ClaimMissing, "the PersistentVolumeClaim %s does not exist in the namespace %s", l.ClaimName, l.pod.Namespace)
	if !l.Generic {
		return f
	}
	f = f.WithFix("Kubernetes creates this claim from the pod's template. Read the pod's Events, and check the namespace's ResourceQuota.")
	if event := l.events.LatestOf("FailedBinding"); event != nil {
		return f.Quoting(event.Message).GroupedBy(l.pod.Namespace, report.GroupingKey(event.Message, l.ClaimName))
	}
	return l.stuckAfter(reactTime, l.pod.CreationTimestamp.Time, f)
}

func (l volumeCheck) checkUnbound() outcome {
	v, failure := l.unbound(l.Claim), fmt.Sprintf("%s is %s", l.ClaimName, cmp.Or(l.Claim.Status.Phase, corev1.ClaimPending))
	switch {
	case l.pod.Spec.NodeName != "" && l.waitsForPod(l.Claim):
		return fail(noVolume(l.Claim, "it waits for the scheduler, which never sees a pod that sets nodeName").
			WithFix("Replace nodeName in the pod with a nodeSelector for kubernetes.io/hostname."), failure)
	case v.OnRequest:
		o := step(report.Wait, "%s gets its volume once the pod has a node", l.ClaimName)
		o.blocks = true
		return o
	}
	return outcomeOf(v, failure)
}

func (l volumeCheck) checkVolume() outcome {
	name := "inline"
	if l.ClaimName != "" {
		name = l.EventName
	}
	switch {
	case l.ClaimName != "" && (l.Claim == nil || l.Claim.Spec.VolumeName == ""):
	case l.PVErr != nil:
		return step(report.Unread, "%s: %v", name, l.PVErr)
	case l.ClaimName != "" && l.PV == nil:
		return fail(found(report.ClaimUnbound, "the PersistentVolume %s of the claim %s does not exist", name, l.ClaimName).
			WithFix("Create that PersistentVolume again, or use another claim."), name+" does not exist")
	case l.MigratedFrom != "":
		return step(report.Pass, "%s, migrated from %s to the driver %s", name, l.MigratedFrom, l.Driver)
	case l.Driver != "":
		return step(report.Pass, "%s, with the driver %s", name, l.Driver)
	case l.PV != nil:
		return step(report.Pass, "%s, not a CSI volume", name)
	}
	return outcome{}
}

func classOf(claim *corev1.PersistentVolumeClaim) string {
	if name, set := claim.Annotations[corev1.BetaStorageClassAnnotation]; set || claim.Spec.StorageClassName == nil {
		return name
	}
	return *claim.Spec.StorageClassName
}

// provisionerOf returns what was asked to create the claim's volume. It need not be a CSI driver.
func provisionerOf(claim *corev1.PersistentVolumeClaim) string {
	return cmp.Or(claim.Annotations[cluster.Provisioner], claim.Annotations[cluster.BetaProvisioner])
}

// waitsForPod says whether the claim gets its volume only once the scheduler has chosen a node for a pod.
func (a diagnoser) waitsForPod(claim *corev1.PersistentVolumeClaim) bool {
	if claim.Spec.VolumeName != "" || claim.Annotations[cluster.SelectedNode] != "" {
		return false
	}
	class, err := cluster.Get(a.view, cluster.StorageClasses, "", classOf(claim))
	if err != nil {
		return a.eventsOf(claim).LatestOf("WaitForFirstConsumer", "WaitForPodScheduled") != nil
	}
	return class != nil && class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
}

func noVolume(claim *corev1.PersistentVolumeClaim, format string, args ...any) report.Finding {
	reason := fmt.Sprintf(format, args...)
	return found(report.ClaimUnbound, "the claim %s has no volume: %s", claim.Name, reason).GroupedBy(reason).
		From(claim.CreationTimestamp.Time).Run(describeClaim(claim))
}

// unbound says why a claim has no volume. One that waits for its first pod is told only on request.
func (a diagnoser) unbound(claim *corev1.PersistentVolumeClaim) report.Finding {
	if claim.Spec.VolumeName != "" {
		return a.prebound(claim)
	}
	created, className := claim.CreationTimestamp.Time, classOf(claim)
	class, classErr := cluster.Get(a.view, cluster.StorageClasses, "", className)
	events, eventsErr := a.view.Events(claim)
	warning := events.LatestWarning()
	outdated := !a.isRecent(warning) || class != nil && warning.Last.Before(class.CreationTimestamp.Add(clockSlack))
	switch {
	case className == "" || class == nil && classErr == nil: // such a claim is bound only to a volume that exists
		f := noVolume(claim, "its StorageClass %s does not exist, and no PersistentVolume of that class is free", className).
			WithFix("Create the StorageClass or such a PersistentVolume, or create the claim again with another storageClassName.")
		if className == "" {
			f = noVolume(claim, "it has no StorageClass, and no PersistentVolume matches it").
				WithFix("Set storageClassName in the claim, mark a StorageClass as the default, or create a matching PersistentVolume.")
		}
		return a.stuckAfter(reactTime, created, ptr.Deref(a.nearestVolume(claim), f))
	case outdated && a.waitsForPod(claim):
		f := waits("the claim %s waits for its first pod, and gets its volume once that pod has a node", claim.Name)
		f.OnRequest = true
		return f
	case class != nil && class.Provisioner == "kubernetes.io/no-provisioner" && a.nearestVolume(claim) != nil:
		return *a.nearestVolume(claim)
	case provisionerOf(claim) != "":
		return a.provisioning(claim, events)
	case warning != nil:
		return claimError(claim, warning, "Kubernetes reports")
	case classErr != nil && eventsErr != nil:
		return noCause("the claim %s has no volume, and its StorageClass and Events could not be read", claim.Name)
	}
	return a.stuckAfter(reactTime, created, noVolume(claim, "nothing has been asked to create one"))
}

// prebound explains a claim that names its volume.
func (a diagnoser) prebound(claim *corev1.PersistentVolumeClaim) report.Finding {
	name := claim.Spec.VolumeName
	pv, err := cluster.Get(a.view, cluster.Volumes, "", name)
	switch warning := a.eventsOf(claim).LatestWarning(); {
	case pv == nil && err == nil:
		return noVolume(claim, "its PersistentVolume %s does not exist", name).
			WithFix("Create that PersistentVolume, or create the claim again with another volumeName.")
	case pv != nil && pv.Spec.ClaimRef != nil && pv.Status.Phase == corev1.VolumeReleased:
		return noVolume(claim, "its PersistentVolume %s is Released, and still names the deleted claim %s", name, claimRefOf(pv)).
			WithFix(fixReleased)
	case warning != nil:
		return claimError(claim, warning, "Kubernetes cannot bind it to "+name)
	}
	return a.stuckAfter(reactTime, claim.CreationTimestamp.Time, noVolume(claim, "it has not been bound to %s yet", name))
}

const fixClaimError = "Fix the error that was reported for the claim. Provisioning and binding are retried automatically."

func claimError(claim *corev1.PersistentVolumeClaim, event *cluster.Event, source string) report.Finding {
	return noVolume(claim, "%s", source).Quoting(event.Message).GroupedBy(classOf(claim), report.GroupingKey(event.Message, claim.Name)).
		WithFix(fixClaimError)
}

// provisioning explains a claim that has been handed to a provisioner.
func (a diagnoser) provisioning(claim *corev1.PersistentVolumeClaim, events cluster.Events) report.Finding {
	name, since := provisionerOf(claim), claim.CreationTimestamp.Time
	if asked := events.LatestOf("ExternalProvisioning"); asked != nil {
		since = asked.First // much later, if the claim has waited for a pod
	}
	if source := claim.Spec.DataSourceRef; source != nil && source.Kind != cluster.Snapshots.Name && source.Kind != cluster.Claims.Name {
		f := noVolume(claim, "it waits for the volume populator of the %s %s", source.Kind, source.Name).
			WithFix("Check that this object exists and that its populator runs, and read the object's status. A large copy can take long.")
		if warning := events.LatestWarning(); warning != nil {
			f = f.Quoting(warning.Message)
		}
		return a.stuckAfter(backendTime, since, f)
	}
	if f := a.dataSource(claim, since); f.State != report.Fine {
		return f
	}
	inventory := a.installed(name)
	controller := inventory.NearbyController(inventory.Driver(name), plugins.Provisioner)
	// A warning from before the provisioner was asked, such as that the StorageClass was missing, is not the provisioner's.
	isOwn := func(e cluster.Event) bool { return e.Warning && !e.Last.Add(clockSlack).Before(since) }
	failure := events.Latest(func(e cluster.Event) bool {
		return isOwn(e) && a.isRecent(&e) && !callInProgress.MatchString(e.Message)
	})
	t := a.trailOf(claim, name, plugins.Provisioner)
	if t.node = claim.Annotations[cluster.SelectedNode]; controller.Problem == nil && events.Latest(isOwn) != nil {
		warning := cmp.Or(failure, events.Latest(isOwn))
		// Before it calls the driver, the provisioner looks up the chosen node in its CSINode.
		if t.node != "" && !strings.Contains(warning.Message, "rpc error") && inventory.Installed(inventory.Driver(name)) {
			if s := driverState(a.onNode(t.node, name), name, t.node); s.Problem != nil && !s.Registered() {
				f := driverFault(s, *s.Problem).From(warning.First)
				f = a.investigate(f, trail{objects: t.objects})
				return f.AsCauseOf("the claim %s has no volume, because its pod's node %s lacks the driver %s", claim.Name, t.node, name)
			}
		}
		f := found(report.ClaimUnbound, "the claim %s has no volume from %s", claim.Name, name).From(warning.First).WithFix(fixClaimError)
		return a.controllerError(f.Run(describeClaim(claim)), t, warning.Message)
	}
	v := a.awaitController(t, since, events.LatestOf("Provisioning") != nil)
	return v.As(report.ClaimUnbound).AsCauseOf("the claim %s of the StorageClass %s has no volume", claim.Name, classOf(claim))
}

// claimDeletion finds what holds a claim that is being deleted.
func (a diagnoser) claimDeletion(claim *corev1.PersistentVolumeClaim) report.Finding {
	since := claim.DeletionTimestamp.Time
	if !slices.Contains(claim.Finalizers, claimProtection) {
		return a.heldClaim(claim)
	}
	users, err := a.usersOf(claim.Namespace, claim.Name, cluster.Query{})
	// Any pod that has a node holds its claims, even one that has ended.
	users = slices.DeleteFunc(users, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" })
	staying := slices.DeleteFunc(slices.Clone(users), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	switch {
	case len(staying) > 0:
		return a.stuckAfter(reactTime, since,
			found(report.ClaimInUse, "the claim %s is being deleted, but is still used by the pod %s", claim.Name, podNames(staying)).
				WithFix("Delete the pod, even if it has completed. The claim then goes, with its data unless the reclaim policy is Retain."))
	case len(users) > 0:
		return a.leaving(users).AsCauseOf("the claim %s is held by the pod %s, which is being deleted", claim.Name, podNames(users))
	case err != nil:
		return noCause("the claim %s is being deleted, and the pods that may hold it could not be read", claim.Name)
	}
	return a.heldClaim(claim)
}

func (a diagnoser) heldByFinalizer(noun string, object metav1.Object) report.Finding {
	f := found(report.FinalizerPresent, "the %s %s is being deleted, and waits for the finalizer %s", noun, object.GetName(),
		strings.Join(object.GetFinalizers(), ", ")).GroupedBy(object.GetFinalizers()...)
	return a.investigate(a.stuckAfter(retryTime, object.GetDeletionTimestamp().Time, f), trail{objects: []metav1.Object{object}})
}

// uncreatedClaim covers the pod that a StatefulSet does not create, because it cannot create its claim.
func (a diagnoser) uncreatedClaim(set *appsv1.StatefulSet) report.Finding {
	event := a.eventsOf(set).LatestOf("FailedCreate", "SuccessfulCreate")
	if event == nil || !event.Warning || !strings.Contains(event.Message, "Claim ") && !strings.Contains(event.Message, "PVC ") {
		return report.Finding{}
	}
	return found(report.ClaimMissing, "the StatefulSet cannot create a claim").Quoting(event.Message).From(event.First).
		WithFix("Correct volumeClaimTemplates, or raise the namespace's ResourceQuota.")
}
