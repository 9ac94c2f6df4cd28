package rules

// Two programs work on a snapshot. The cluster's snapshot controller binds it to a content and copies the content's status.
// The snapshotter, a sidecar of the driver's controller, asks the driver to create and delete what the content stands for.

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

// uploadTime is for a snapshot that has been taken to become ready. A cloud copies a large disk for hours.
const uploadTime = 12 * time.Hour

func isUsable(s *cluster.Snapshot) bool { return s.Status != nil && s.Status.ReadyToUse }

// snapshots leaves out those that can have no finding.
func (s *survey) snapshots(snapshots ...*cluster.Snapshot) []answer {
	snapshots = slices.DeleteFunc(snapshots, func(o *cluster.Snapshot) bool { return isUsable(o) && o.DeletionTimestamp == nil })
	if len(snapshots) >= manySubjects {
		s.view.Preload("", cluster.SnapshotContents.Kind)
	}
	return judge(s, cluster.Snapshots, snapshots, one(s.snapshot), deletedOrCreated)
}

// sweepSnapshots records no gap if it may not list snapshots: most clusters have none. Whatever waits for one does record it.
func (s *survey) sweepSnapshots(query cluster.Query) {
	s.addSettled(s.snapshots(cluster.ListIfReadable(s.view, cluster.Snapshots, query)...)...)
	if query.Namespace == "" {
		contents := slices.DeleteFunc(cluster.ListIfReadable(s.view, cluster.SnapshotContents, query),
			func(c *cluster.SnapshotContent) bool { return c.DeletionTimestamp == nil })
		s.addSettled(judge(s, cluster.SnapshotContents, contents, one(s.contentDeletion), deletedOrCreated)...)
	}
}

func (a diagnoser) contentOf(s *cluster.Snapshot) (*cluster.SnapshotContent, error) {
	name := s.Spec.Source.Content
	if s.Status != nil {
		name = cmp.Or(s.Status.Content, name)
	}
	return cluster.Get(a.view, cluster.SnapshotContents, "", name)
}

func errorIn(status *cluster.SnapshotStatus) string {
	if status == nil || status.Error == nil {
		return ""
	}
	return status.Error.Message
}

// snapshot asks why a VolumeSnapshot is not ready, or not deleted.
func (a diagnoser) snapshot(s *cluster.Snapshot) report.Finding {
	if s.DeletionTimestamp != nil {
		return a.snapshotDeletion(s)
	} else if isUsable(s) {
		return report.Finding{}
	}
	return a.unready(s)
}

func (a diagnoser) unready(s *cluster.Snapshot) report.Finding {
	const subject = "the VolumeSnapshot %s is not ready"
	since := s.CreationTimestamp.Time
	content, err := a.contentOf(s)
	if content == nil || content.Status == nil || errorIn(content.Status) != "" { // the source matters until the snapshot is taken
		if f := a.snapshotSource(s, content == nil && err == nil); f.State != report.Fine {
			return f.As(report.SnapshotNotReady).AsCauseOf(subject, s.Name)
		}
	}
	f := found(report.SnapshotNotReady, subject, s.Name).From(since)
	switch {
	case content != nil && errorIn(content.Status) != "":
		return a.controllerError(f, a.contentTrail(content), errorIn(content.Status))
	case errorIn(s.Status) != "":
		f.Message += "; the snapshot controller reports"
		return f.Quoting(errorIn(s.Status)).GroupedBy(report.GroupingKey(errorIn(s.Status), s.Name, s.Spec.Source.Claim))
	case err != nil:
		return a.stuckAfter(backendTime, since, noCause(subject+", and its content could not be read", s.Name))
	case content == nil || content.Status != nil && content.Status.ReadyToUse:
		f = a.awaitSnapshotController(s, since)
	case content.Status == nil:
		f = a.awaitController(a.contentTrail(content), content.CreationTimestamp.Time, true)
	default:
		f = found(report.SnapshotNotReady, "the driver %s has taken it, and says that the storage backend still processes it", content.Spec.Driver).
			WithFix("A large volume can take hours. Look up the snapshot in the backend, by the handle in its content.").
			Run(report.Kubectl("describe volumesnapshotcontent %s", content.Name))
		f = a.stuckAfter(uploadTime, since, a.investigate(f, a.contentTrail(content)))
	}
	return f.As(report.SnapshotNotReady).AsCauseOf(subject, s.Name)
}

func (a diagnoser) contentTrail(c *cluster.SnapshotContent) trail {
	return a.trailOf(c, c.Spec.Driver, plugins.Snapshotter, "snapshot-"+string(c.Spec.Snapshot.UID))
}

// snapshotSource checks what a snapshot names. unbound is true if it has no content, and so still needs its claim.
func (a diagnoser) snapshotSource(s *cluster.Snapshot, unbound bool) report.Finding {
	fault := func(fix, format string, args ...any) report.Finding {
		return a.stuckAfter(reactTime, s.CreationTimestamp.Time, found(report.SnapshotNotReady, format, args...).WithFix("%s", fix))
	}
	source := &podVolume{ClaimName: s.Spec.Source.Claim}
	if source.ClaimName == "" {
		if unbound {
			return fault("Create that content, with this snapshot as its volumeSnapshotRef.", "its VolumeSnapshotContent %s does not exist", s.Spec.Source.Content)
		}
		return report.Finding{}
	}
	source.resolve(a.view, s.Namespace)
	class, classErr := cluster.Get(a.view, cluster.SnapshotClasses, "", s.Spec.Class)
	switch {
	case unbound && source.Claim == nil && source.ClaimErr == nil:
		return fault("Create the snapshot again, with the name of a claim in its namespace.", "its claim %s does not exist", source.ClaimName)
	case unbound && source.Claim != nil && source.Claim.Status.Phase != corev1.ClaimBound:
		return a.unboundSource(source.Claim)
	case source.PV != nil && source.PV.Spec.CSI == nil:
		return fault("Only a CSI volume can have snapshots. Copy the data in another way.", "its claim has the volume %s, which is not a CSI volume", source.PV.Name)
	case s.Spec.Class != "" && class == nil && classErr == nil:
		return fault("Create the class, or set another volumeSnapshotClassName.", "its VolumeSnapshotClass %s does not exist", s.Spec.Class)
	case class != nil && source.Driver != "" && class.Driver != source.Driver: // the snapshot controller does not check this
		return fault("Create the snapshot again, with a class of the volume's driver.",
			"its VolumeSnapshotClass %s is for the driver %s, but its volume belongs to %s", class.Name, class.Driver, source.Driver)
	}
	return report.Finding{}
}

// awaitSnapshotController explains a step that the snapshot controller has not taken, and for which it has written no error.
func (a diagnoser) awaitSnapshotController(s *cluster.Snapshot, since time.Time) report.Finding {
	return a.awaitController(a.trailOf(s, "", plugins.SnapshotController), since, false)
}

// snapshotDeletion finds what holds a snapshot that is being deleted.
func (a diagnoser) snapshotDeletion(s *cluster.Snapshot) report.Finding {
	const subject = "the VolumeSnapshot %s is being deleted, and waits for the finalizer %s"
	since := s.DeletionTimestamp.Time
	own := slices.DeleteFunc(slices.Clone(s.Finalizers), func(name string) bool { return !strings.HasPrefix(name, snapshotFinalizers) })
	content, err := a.contentOf(s)
	var f report.Finding
	switch copies := a.pendingCopies(cluster.Snapshots.Kind, s); {
	case len(copies) > 0:
		f = a.stuckAfter(backendTime, since, found(report.SnapshotNotDeleted, "the claim %s is to be restored from it, and has no volume yet", copies[0].Name).
			WithFix("Delete that claim, or find out why it has no volume.").Run(describeClaim(copies[0])))
	case len(own) == 0:
		return a.heldByFinalizer("VolumeSnapshot", s)
	case err != nil:
		f = a.stuckAfter(backendTime, since, noCause("its content could not be read"))
	case content != nil && content.DeletionTimestamp != nil:
		f = a.contentDeletion(content)
	default:
		f = a.awaitSnapshotController(s, since)
		f.Message = "no claim is being restored from it now; " + f.Message
	}
	return f.As(report.SnapshotNotDeleted).AsCauseOf(subject, s.Name, strings.Join(s.Finalizers, ", "))
}

// contentDeletion explains a content whose snapshot should have been deleted in the backend.
func (a diagnoser) contentDeletion(c *cluster.SnapshotContent) report.Finding {
	const subject = "the deletion of the VolumeSnapshotContent %s has not finished"
	since, ref := c.DeletionTimestamp.Time, c.Spec.Snapshot
	f := found(report.SnapshotNotDeleted, subject, c.Name).From(since)
	owner, _ := cluster.Get(a.view, cluster.Snapshots, ref.Namespace, ref.Name) // the view records the gap
	switch event := a.eventsOf(c).LatestWarning(); {
	case !slices.Contains(c.Finalizers, contentProtection):
		return a.heldByFinalizer("VolumeSnapshotContent", c)
	case owner != nil && owner.UID == ref.UID && owner.DeletionTimestamp == nil:
		f.Message += ", because it is still bound to the VolumeSnapshot " + ref.Namespace + "/" + ref.Name
		return a.stuckAfter(reactTime, since, f.WithFix("It goes once that snapshot is deleted."))
	case event != nil && (a.isRecent(event) || event.Last.After(since)):
		return a.controllerError(f, a.contentTrail(c), event.Message)
	}
	return a.awaitController(a.contentTrail(c), since, true).As(report.SnapshotNotDeleted).AsCauseOf(subject, c.Name)
}
