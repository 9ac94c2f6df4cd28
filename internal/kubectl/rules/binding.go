package rules

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
)

const fixReleased = "To let a new claim have the volume, remove spec.claimRef from the PersistentVolume. " +
	"That claim gets the old data, so check first that its owner may see it."

// nearestVolume says why the free PersistentVolume that comes closest does not match a claim, or returns nil.
func (a diagnoser) nearestVolume(claim *corev1.PersistentVolumeClaim) *report.Finding {
	var nearest *corev1.PersistentVolume
	var fewest []string
	for _, pv := range cluster.ListIfReadable(a.view, cluster.Volumes, cluster.Query{}) {
		reasons := mismatches(claim, pv)
		if class := cmp.Or(pv.Annotations[corev1.BetaStorageClassAnnotation], pv.Spec.StorageClassName); class != classOf(claim) {
			if reasons != nil || class != "" && classOf(claim) != "" { // only a forgotten class is a near miss
				continue
			}
			reasons = []string{fmt.Sprintf("has the storageClassName %q, and the claim has %q", class, classOf(claim))}
		}
		// A volume of the claim's own class is the one that was meant, however much it differs.
		closer := nearest == nil || pv.Spec.StorageClassName == classOf(claim) && (len(reasons) < len(fewest) || nearest.Spec.StorageClassName != classOf(claim))
		if pv.Status.Phase != corev1.VolumeBound && closer {
			nearest, fewest = pv, reasons
		}
	}
	if fewest == nil {
		return nil
	}
	f := noVolume(claim, "no PersistentVolume matches it; the closest, %s, %s", nearest.Name, strings.Join(fewest, ", and ")).
		WithFix("Create a PersistentVolume that matches the claim, or create the claim again so that it matches this one.")
	if nearest.Status.Phase == corev1.VolumeReleased {
		f.Fix += " " + fixReleased
	}
	return &f
}

// mismatches names each test of FindMatchingVolume in k8s.io/component-helpers that a volume fails, apart from its class.
// That function says only whether a volume matches.
func mismatches(claim *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) (reasons []string) {
	check := func(fails bool, format string, args ...any) {
		if fails {
			reasons = append(reasons, fmt.Sprintf(format, args...))
		}
	}
	size, wanted, ref := pv.Spec.Capacity.Storage(), claim.Spec.Resources.Requests.Storage(), pv.Spec.ClaimRef
	mode, wantedMode := ptr.Deref(pv.Spec.VolumeMode, corev1.PersistentVolumeFilesystem), ptr.Deref(claim.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	selector, err := metav1.LabelSelectorAsSelector(claim.Spec.Selector)
	check(!size.IsZero() && size.Cmp(*wanted) < 0, "is too small: it has %s, and the claim asks for %s", size, wanted)
	check(!sets.New(pv.Spec.AccessModes...).HasAll(claim.Spec.AccessModes...), "has the access modes %s, not %s", pv.Spec.AccessModes, claim.Spec.AccessModes)
	check(mode != wantedMode, "has the volumeMode %s, not %s", mode, wantedMode)
	check(claim.Spec.Selector != nil && err == nil && ref == nil && !selector.Matches(labels.Set(pv.Labels)), "lacks the labels %s", selector)
	check(ptr.Deref(pv.Spec.VolumeAttributesClassName, "") != ptr.Deref(claim.Spec.VolumeAttributesClassName, ""), "has another VolumeAttributesClass")
	check(ref != nil && (ref.Namespace != claim.Namespace || ref.Name != claim.Name || ref.UID != "" && ref.UID != claim.UID),
		"is %s, and reserved for the claim %s", pv.Status.Phase, claimRefOf(pv))
	check(pv.DeletionTimestamp != nil, "is being deleted")
	return reasons
}
