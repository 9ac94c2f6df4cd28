package rules

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// manySubjects is the number from which one list of a namespace's Events is cheaper than a request for each subject.
	manySubjects = 20
	// manyPods is the size of a workload from which reading the whole cluster is cheaper than reading each pod's volumes and node.
	manyPods = 200
)

// Sweep finds everything that is stuck in a namespace, or in the cluster if that is empty. selector, if set, selects by labels.
func Sweep(view *cluster.View, namespace, selector string) *report.Stuck {
	s := &survey{asker: asker{view: view}}
	query := cluster.Query{Namespace: namespace, Labels: selector}
	whole := query == cluster.Query{}
	if whole {
		s.readEverything()
	}
	var volumes []*corev1.PersistentVolume
	if namespace == "" {
		volumes = list(s, cluster.Volumes, query)
	}
	pods := list(s, cluster.Pods, query)
	s.sweep(pods, list(s, cluster.Claims, query), volumes)
	if whole {
		s.attachments(s.sweeper(), list(s, cluster.VolumeAttachments, query))
		s.faultyDrivers(s.everywhere.Drivers(), false)
		s.absentDrivers(pods, "")
	}
	return s.report()
}

// survey collects the verdicts on many subjects.
type survey struct {
	asker
	groups         []report.Group
	waiting, users []report.Ref
	// incomplete is true if a subject may have been missed.
	incomplete bool
}

func (s *survey) mayMiss(err error) { s.incomplete = s.incomplete || err != nil }

func list[T any](s *survey, resource cluster.Resource[T], query cluster.Query) []*T {
	objects, err := cluster.List(s.view, resource, query)
	s.mayMiss(err)
	return objects
}

func (a asker) sweeper() asker {
	a.sweeping = true
	return a
}

func (s *survey) readEverything(wanted ...string) {
	s.view.Preload(metav1.NamespaceAll, cluster.Pods.Kind, cluster.Claims.Kind, cluster.Volumes.Kind, cluster.VolumeAttachments.Kind,
		cluster.StorageClasses.Kind, cluster.Nodes.Kind, cluster.CSINodes.Kind)
	s.everywhere = plugins.InCluster(s.view, wanted...)
}

func (s *survey) sweep(pods []*corev1.Pod, claims []*corev1.PersistentVolumeClaim, volumes []*corev1.PersistentVolume) {
	a := s.sweeper()
	s.pods(a, pods...)
	claims = slices.DeleteFunc(claims, func(c *corev1.PersistentVolumeClaim) bool {
		return c.DeletionTimestamp == nil && c.Status.Phase == corev1.ClaimBound && !isResizing(c) && modifyError(c) == ""
	})
	judge(s, a, cluster.Claims, claims, func(claim *corev1.PersistentVolumeClaim) verdict {
		v := a.claim(claim)
		if v.state == stuck && a.view.Age(v.cause.Since) < retryTime { // a claim can be old when it gets its first pod, or a new size
			v.state = waiting
		}
		return v
	}, deletedOrCreated)
	volumes = slices.DeleteFunc(volumes, func(pv *corev1.PersistentVolume) bool { return !isLeaving(pv) })
	judge(s, a, cluster.Volumes, volumes, a.volume, leavingSince)
}

func (s *survey) pods(a asker, pods ...*corev1.Pod) {
	if a.sweeping {
		failing := a.failedMounts(pods)
		pods = slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
			return isHistory(pod) || pod.DeletionTimestamp == nil && isReady(pod) && !failing.Has(pod.UID)
		})
	}
	judge(s, a, cluster.Pods, pods, a.pod, waitingSince)
}

// failedMounts finds the Ready pods that a sweep has to look at, with one request in place of one for each.
func (a asker) failedMounts(pods []*corev1.Pod) sets.Set[types.UID] {
	namespaces, failing := sets.New[string](), sets.New[types.UID]()
	for _, pod := range pods {
		if !namespaces.Has(pod.Namespace) && isReady(pod) && slices.ContainsFunc(volumesOf(pod), (*podVolume).isStorage) {
			namespaces.Insert(pod.Namespace)
		}
	}
	query := cluster.Query{Field: cluster.EventReason, Value: "FailedMount"}
	switch namespaces.Len() {
	case 0:
		return nil
	case 1:
		query.Namespace, _ = namespaces.PopAny()
	}
	events, _ := cluster.List(a.view, cluster.CoreEvents, query) // the view records the gap
	for _, e := range events {
		if a.isRecent(new(cluster.EventOf(e))) {
			failing.Insert(e.InvolvedObject.UID)
		}
	}
	return failing
}

func (s *survey) attachments(a asker, attachments []*storagev1.VolumeAttachment) {
	attachments = slices.DeleteFunc(attachments, func(attachment *storagev1.VolumeAttachment) bool { return !a.isLeftOver(attachment) })
	judge(s, a, cluster.VolumeAttachments, attachments, a.attachment, deletedOrCreated)
}

// isHistory is true for a pod that has ended, and is kept only as a record. Whatever its fault was, its controller has replaced it.
func isHistory(pod *corev1.Pod) bool { return plugins.Ended(pod) && pod.DeletionTimestamp == nil }

func deletedOrCreated[T metav1.Object](object T) time.Time {
	if deleted := object.GetDeletionTimestamp(); deleted != nil {
		return deleted.Time
	}
	return object.GetCreationTimestamp().Time
}

// judge asks one question about many subjects. In a sweep, it leaves those alone that have only just begun to wait.
func judge[T any](s *survey, a asker, resource cluster.Resource[T], subjects []*T, ask func(*T) verdict, since func(*T) time.Time) {
	counts := map[string]int{}
	for _, subject := range subjects {
		namespace := any(subject).(metav1.Object).GetNamespace()
		if counts[namespace]++; counts[namespace] == manySubjects && namespace != "" {
			s.view.Preload(namespace, cluster.CoreEvents.Kind)
		}
	}
	verdicts := cluster.Map(subjects, func(subject *T) verdict {
		if a.sweeping && a.view.Age(since(subject)) < retryTime {
			return verdict{state: waiting}
		}
		return ask(subject)
	})
	for i, v := range verdicts {
		s.add(refOf(resource.Kind, any(subjects[i]).(metav1.Object)), v)
	}
}

func (s *survey) add(subject report.Ref, v verdict) {
	switch v.state {
	case stuck:
		s.groups = append(s.groups, v.cause.on(subject))
	case unclear:
		s.groups = append(s.groups, found(causeUnknown, "%s", v.summary).blaming(gist(v.summary, subject.Name)).on(subject))
	case waiting:
		s.waiting = append(s.waiting, subject)
	case fine:
	}
	for _, warning := range v.warnings {
		group := warning.on(subject)
		group.Severity = api.SeverityWarning
		s.groups = append(s.groups, group)
	}
}

// unique keeps the first mention of a subject that several questions have led to.
func unique(subjects []report.Ref) []report.Ref {
	seen := sets.New[report.Ref]()
	return slices.DeleteFunc(subjects, func(subject report.Ref) bool {
		defer seen.Insert(subject)
		return seen.Has(subject)
	})
}

func (s *survey) report() *report.Stuck {
	r := &report.Stuck{
		Result: report.OK, Findings: report.Merge(s.groups), Waiting: unique(s.waiting), Users: unique(s.users),
		Incomplete: append([]cluster.Gap{}, s.view.Gaps()...),
	}
	if s.incomplete {
		r.Result = report.Unknown
	}
	for _, group := range r.Findings {
		switch {
		case group.Severity == api.SeverityWarning:
		case group.Code != causeUnknown:
			r.Result = report.Failed
		case r.Result == report.OK:
			r.Result = report.Unknown
		}
	}
	return r
}
