package why

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// selectedNode is set on a claim once the scheduler has chosen a node for its first pod.
const selectedNode = "volume.kubernetes.io/selected-node"

// checkClaim, like each check, adds its steps and returns whether the chain goes on.
func (in *inspection) checkClaim(ctx context.Context, c *Chain, v *volume.Volume) bool {
	claim := v.Claim
	switch {
	case v.ClaimName == "":
	case v.ClaimErr != nil:
		c.add(StepClaim, Unknown, "%s: %v", v.ClaimName, v.ClaimErr)
	case claim == nil:
		p := problem.New(api.ClaimMissing, "the PersistentVolumeClaim %s does not exist in the namespace %s", v.ClaimName, in.pod.Namespace)
		if v.Generic {
			p = p.WithFix("Kubernetes creates this claim from the pod's template. Read the pod's Events, and check the namespace's ResourceQuota.")
			if event := in.events.Latest(func(e cluster.Event) bool { return e.Reason == "FailedBinding" }); event != nil {
				p.Message += ": " + event.Message
			}
		}
		c.fail(StepClaim, p, v.ClaimName+" does not exist")
		return false
	case v.Generic && !metav1.IsControlledBy(claim, in.pod):
		return c.fail(StepClaim, problem.New(api.ClaimMissing, "the pod's own claim cannot be created, because another claim has the name %s", claim.Name).
			WithFix("Rename the pod or its volume, or delete the other claim if its data is not needed."), claim.Name+" was not created for this pod")
	case claim.DeletionTimestamp != nil:
		return c.fail(StepClaim, problem.New(api.ClaimMissing, "the PersistentVolumeClaim %s is being deleted, so no new pod can use it", claim.Name).
			WithFix("Use another claim. To keep the data, set the PersistentVolume's reclaim policy to Retain before the claim's last pod is deleted."), claim.Name+" is being deleted")
	case claim.Status.Phase != corev1.ClaimBound:
		in.explainUnbound(ctx, c, v)
		return false
	default:
		c.add(StepClaim, Pass, "%s is Bound", claim.Name)
	}
	return true
}

func (in *inspection) explainUnbound(ctx context.Context, c *Chain, v *volume.Volume) {
	claim := v.Claim
	className := claim.Annotations[corev1.BetaStorageClassAnnotation]
	if claim.Spec.StorageClassName != nil {
		className = cmp.Or(className, *claim.Spec.StorageClassName)
	}
	var class *storagev1.StorageClass
	var classErr error
	if className != "" {
		class, classErr = cluster.Get(ctx, in.reader, cluster.StorageClasses, "", className)
	}
	events, _ := in.reader.Events(ctx, claim.Namespace, claim.UID) // the reader records the gap
	waitsForPod := class != nil && class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer ||
		classErr != nil && events.Latest(func(e cluster.Event) bool { return e.Reason == "WaitForFirstConsumer" }) != nil
	waitsForPod = waitsForPod && claim.Spec.VolumeName == "" && claim.Annotations[selectedNode] == ""

	p := problem.New(api.ClaimUnbound, "the claim %s has no volume", claim.Name).
		WithCommand(nodeplugin.Command("kubectl describe pvc -n %s %s", claim.Namespace, claim.Name))
	because := func(reason, fix string) {
		p.Message += ": " + reason
		p.Fix = fix
	}
	warning := events.LatestWarning()
	switch {
	case claim.Spec.VolumeName != "" && v.PV == nil && v.PVErr == nil:
		because(fmt.Sprintf("its PersistentVolume %s does not exist", claim.Spec.VolumeName), "Create that PersistentVolume, or create the claim again with another volumeName.")
	case claim.Spec.VolumeName == "" && className == "":
		because("it has no StorageClass, and no PersistentVolume matches it", "Set storageClassName in the claim, mark a StorageClass as the default, or create a matching PersistentVolume.")
	case claim.Spec.VolumeName == "" && class == nil && classErr == nil:
		because(fmt.Sprintf("its StorageClass %s does not exist", className), "Create the StorageClass, or create the claim again with another storageClassName.")
	case waitsForPod && in.pod.Spec.NodeName != "":
		because("it waits for the scheduler, which never sees a pod that sets nodeName", "Replace nodeName in the pod with a nodeSelector for kubernetes.io/hostname.")
	case warning != nil:
		because(warning.Message, "Fix the error that was reported for the claim. Provisioning and binding are retried automatically.")
	case waitsForPod:
		c.add(StepClaim, Wait, "%s gets its volume once the pod has a node", claim.Name)
		return
	case v.Provisioner() != "":
		because(fmt.Sprintf("the provisioner %s has not created one yet", v.Provisioner()), "Check that the driver's controller runs with the external-provisioner, and read that container's log.")
	}
	p.Since = claim.CreationTimestamp.Time
	c.fail(StepClaim, p, fmt.Sprintf("%s is %s", claim.Name, cmp.Or(claim.Status.Phase, corev1.ClaimPending)))
}

func (in *inspection) checkVolume(c *Chain, v *volume.Volume) bool {
	name := "inline"
	if v.ClaimName != "" {
		name = v.EventName
	}
	switch {
	case v.ClaimErr != nil:
	case v.PVErr != nil:
		c.add(StepVolume, Unknown, "%s: %v", name, v.PVErr)
	case v.ClaimName != "" && v.PV == nil:
		return c.fail(StepVolume, problem.New(api.ClaimUnbound, "the PersistentVolume %s of the claim %s does not exist", name, v.ClaimName).
			WithFix("Create that PersistentVolume again, or use another claim."), name+" does not exist")
	case v.MigratedFrom != "":
		c.add(StepVolume, Pass, "%s, migrated from %s to the driver %s", name, v.MigratedFrom, v.Driver)
	case v.Driver != "":
		c.add(StepVolume, Pass, "%s, with the driver %s", name, v.Driver)
	case v.PV != nil:
		c.add(StepVolume, Pass, "%s, not a CSI volume", name)
	}
	return true
}
