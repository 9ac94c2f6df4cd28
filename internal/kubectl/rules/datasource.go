package rules

// A claim can be restored from a snapshot, or cloned from another claim. It then waits for its source, and holds it.

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
)

const (
	// snapshotFinalizers is the prefix of those that the snapshot controller and the snapshotter remove.
	snapshotFinalizers = "snapshot.storage.kubernetes.io/"
	contentProtection  = snapshotFinalizers + "volumesnapshotcontent-bound-protection"
	snapshotProtection = snapshotFinalizers + "pvc-as-source-protection"
	cloneProtection    = "provisioner.storage.kubernetes.io/cloning-protection"

	// maxSources ends a chain of sources, which can be a loop.
	maxSources = 5
)

// sourceOf returns the zero Ref for a claim that starts empty.
func sourceOf(claim *corev1.PersistentVolumeClaim) report.Ref {
	if ref := claim.Spec.DataSourceRef; ref != nil {
		return report.Ref{Kind: ref.Kind, Namespace: ptr.Deref(ref.Namespace, claim.Namespace), Name: ref.Name}
	} else if ref := claim.Spec.DataSource; ref != nil {
		return report.Ref{Kind: ref.Kind, Namespace: claim.Namespace, Name: ref.Name}
	}
	return report.Ref{}
}

// dataSource is Fine unless its source keeps a claim from getting a volume. The provisioner's own errors hide which of these it is.
func (a diagnoser) dataSource(claim *corev1.PersistentVolumeClaim, since time.Time) (f report.Finding) {
	const fixSource = "Create the claim again with another dataSource, or with a StorageClass of the source's driver."
	source, driver, missing := sourceOf(claim), "", false
	switch source.Kind {
	case cluster.Snapshots.Name:
		s, err := cluster.Get(a.view, cluster.Snapshots, source.Namespace, source.Name)
		if missing = s == nil && err == nil; s != nil && !isUsable(s) {
			f = a.unready(s)
		} else if s != nil {
			if content, _ := a.contentOf(s); content != nil { // the view records the gap
				driver = content.Spec.Driver
			}
		}
	case cluster.Claims.Name:
		v := &podVolume{ClaimName: source.Name}
		v.resolve(a.view, source.Namespace)
		if missing, driver = v.Claim == nil && v.ClaimErr == nil, v.Driver; v.Claim != nil && v.Claim.Status.Phase != corev1.ClaimBound {
			f = a.unboundSource(v.Claim)
		} else if v.PV != nil && v.PV.Spec.CSI == nil {
			f = found(report.ClaimUnbound, "its source %s has the volume %s, and only a CSI volume can be cloned", source.Name, v.PV.Name).WithFix(fixSource)
		}
	}
	switch {
	case missing:
		f = a.stuckAfter(reactTime, since, found(report.ClaimUnbound, "its source, the %s %s, does not exist", source.Kind, source).
			WithFix("Create the source, or create the claim again with another dataSource."))
	case f.State == report.Waiting && a.view.Age(since) >= backendTime: // what is normal for the source is too long for a pod
		f.State = report.Blocked
	case f.State == report.Fine && driver != "" && driver != provisionerOf(claim):
		f = found(report.ClaimUnbound, "its source %s belongs to the driver %s, but its StorageClass to %s", source.Name, driver, provisionerOf(claim)).WithFix(fixSource)
	}
	if f.State == report.Fine {
		return f
	}
	return f.From(latest(f.Since, since)).AsCauseOf("the claim %s has no volume", claim.Name)
}

// unboundSource explains a claim that has no volume to be copied.
func (a diagnoser) unboundSource(source *corev1.PersistentVolumeClaim) report.Finding {
	if a.sources++; a.sources > maxSources {
		return found(report.ClaimUnbound, "these sources form a loop").WithFix("Create one of the claims again with no dataSource.")
	}
	f := a.unbound(source)
	if f.OnRequest { // a claim may wait for its first pod forever, but its copy must not
		f = a.stuckAfter(retryTime, source.CreationTimestamp.Time,
			found(report.ClaimUnbound, "%s", f.Message).WithFix("Start a pod that uses the claim %s.", source.Name))
	}
	return f.AsCauseOf("its source is not bound")
}

// pendingCopies returns the claims that still need a source.
func (a diagnoser) pendingCopies(kind *cluster.Kind, source metav1.Object) []*corev1.PersistentVolumeClaim {
	claims, _ := cluster.List(a.view, cluster.Claims, cluster.Query{Namespace: source.GetNamespace()}) // the view records the gap
	return slices.DeleteFunc(claims, func(c *corev1.PersistentVolumeClaim) bool {
		return c.Status.Phase != corev1.ClaimPending || sourceOf(c) != refOf(kind, source)
	})
}

// heldClaim explains a claim that is being deleted, and that no pod holds.
func (a diagnoser) heldClaim(claim *corev1.PersistentVolumeClaim) report.Finding {
	const subject = "the claim %s is being deleted, and the finalizer %s keeps it until its copy is made"
	since := claim.DeletionTimestamp.Time
	if slices.Contains(claim.Finalizers, snapshotProtection) {
		snapshots, _ := cluster.List(a.view, cluster.Snapshots, cluster.Query{Namespace: claim.Namespace}) // the view records the gap
		for _, s := range snapshots {
			if s.Spec.Source.Claim == claim.Name && !isUsable(s) {
				return a.snapshot(s).AsCauseOf(subject, claim.Name, snapshotProtection)
			}
		}
	}
	if slices.Contains(claim.Finalizers, cloneProtection) {
		if clones := a.pendingCopies(cluster.Claims.Kind, claim); len(clones) > 0 {
			f := found(report.ClaimInUse, "its clone %s has no volume yet", clones[0].Name).Run(describeClaim(clones[0])).
				WithFix("Delete the clone, or find out why it has no volume.")
			return a.stuckAfter(backendTime, since, f).AsCauseOf(subject, claim.Name, cloneProtection)
		}
	}
	return a.heldByFinalizer("claim", claim)
}
