package rules

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

const (
	// manySubjects is the number from which one list of a namespace's Events is cheaper than a request for each subject.
	manySubjects = 20
	// manyPods is the size of a workload from which reading the whole cluster is cheaper than reading each pod's volumes and node.
	manyPods = 200
)

// Sweep finds everything that is stuck in a namespace, or in the cluster if that is empty. selector, if set, selects by labels.
func Sweep(view *cluster.View, namespace, selector string) *report.Stuck {
	s := &survey{diagnoser: diagnoser{view: view}, sweeping: true}
	s.sweepAll(cluster.Query{Namespace: namespace, Labels: selector})
	if selector == "" {
		s.addSettled(s.namespaces(cluster.ListIfReadable(view, cluster.Namespaces, cluster.Query{Name: namespace})...)...)
	}
	return s.report()
}

func (s *survey) sweepAll(query cluster.Query) {
	whole := query == cluster.Query{}
	if whole {
		s.readEverything()
	}
	var volumes []*corev1.PersistentVolume
	if query.Namespace == "" {
		volumes = list(s, cluster.Volumes, query)
	}
	pods := list(s, cluster.Pods, query)
	s.sweep(pods, list(s, cluster.Claims, query), volumes)
	s.addSettled(s.statefulSets(list(s, cluster.StatefulSets, query)...)...)
	s.sweepSnapshots(query)
	if whole {
		s.addSettled(s.attachments(list(s, cluster.VolumeAttachments, query))...)
		s.faultyDrivers(s.everywhere.Drivers(), false)
		s.absentDrivers(pods, "")
	}
}

// survey collects the findings on many subjects.
type survey struct {
	diagnoser
	answers []answer
	users   []report.Ref
	// sweeping is false if the user has named the subjects.
	sweeping bool
	// incomplete is true if a subject may have been missed, or a pod that was named still waits.
	incomplete bool
}

func (s *survey) mayMiss(err error) { s.incomplete = s.incomplete || err != nil }

func list[T any](s *survey, resource cluster.Resource[T], query cluster.Query) []*T {
	objects, err := cluster.List(s.view, resource, query)
	s.mayMiss(err)
	return objects
}

func (s *survey) readEverything(wanted ...string) {
	s.view.Preload(metav1.NamespaceAll, cluster.Pods.Kind, cluster.Claims.Kind, cluster.Volumes.Kind, cluster.VolumeAttachments.Kind,
		cluster.StorageClasses.Kind, cluster.Nodes.Kind, cluster.CSINodes.Kind)
	s.everywhere = plugins.InCluster(s.view, wanted...)
}

// failedMounts finds the Ready pods that a sweep has to look at, with one request in place of one for each.
func (a diagnoser) failedMounts(pods []*corev1.Pod) sets.Set[types.UID] {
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

// isHistory is true for a pod that has ended, and is kept only as a record. Whatever its fault was, its controller has replaced it.
func isHistory(pod *corev1.Pod) bool { return plugins.Ended(pod) && pod.DeletionTimestamp == nil }

func deletedOrCreated[T metav1.Object](object T) time.Time {
	if deleted := object.GetDeletionTimestamp(); deleted != nil {
		return deleted.Time
	}
	return object.GetCreationTimestamp().Time
}

func (s *survey) sweep(pods []*corev1.Pod, claims []*corev1.PersistentVolumeClaim, volumes []*corev1.PersistentVolume) {
	s.addSettled(s.pods(pods...)...)
	s.addSettled(s.claims(slices.DeleteFunc(claims, isAsRequested)...)...)
	s.addSettled(s.volumes(slices.DeleteFunc(volumes, func(pv *corev1.PersistentVolume) bool { return !isLeaving(pv) })...)...)
}

func isAsRequested(c *corev1.PersistentVolumeClaim) bool {
	return c.DeletionTimestamp == nil && c.Status.Phase == corev1.ClaimBound && !isResizing(c) && !isModifying(c) && claimHealth(c).State == report.Fine
}

// answer is a finding about a subject that has waited since then.
type answer struct {
	report.Finding
	waiting time.Time
}

// pods leaves out those that can have no finding, which saves a request for each.
func (s *survey) pods(pods ...*corev1.Pod) []answer {
	failing := s.failedMounts(pods)
	return judge(s, cluster.Pods, slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
		return isHistory(pod) || pod.DeletionTimestamp == nil && isReady(pod) && !failing.Has(pod.UID) && pod.Status.VolumeHealth == nil && !s.isOnSilentNode(pod)
	}), s.pod, waitingSince)
}

// isOnSilentNode makes no request, so it is false unless every node has been read.
// Kubernetes leaves pods Ready on a node that was not Ready already when it fell silent.
func (s *survey) isOnSilentNode(pod *corev1.Pod) bool {
	if s.everywhere == nil {
		return false
	}
	node := s.everywhere.Node(pod.Spec.NodeName)
	return node != nil && node.Silent()
}

func (s *survey) claims(claims ...*corev1.PersistentVolumeClaim) []answer {
	return sinceFault(judge(s, cluster.Claims, claims, one(s.claim), deletedOrCreated))
}

func (s *survey) statefulSets(all ...*appsv1.StatefulSet) []answer {
	short := slices.DeleteFunc(all, func(set *appsv1.StatefulSet) bool { return set.Status.Replicas >= ptr.Deref(set.Spec.Replicas, 0) })
	return sinceFault(judge(s, cluster.StatefulSets, short, one(s.uncreatedClaim), deletedOrCreated))
}

// sinceFault is for subjects that can be old when they begin to wait, such as a claim that gets its first pod or a new size.
func sinceFault(answers []answer) []answer {
	for i, a := range answers {
		answers[i].waiting = latest(a.waiting, a.Since)
	}
	return answers
}

func (s *survey) volumes(volumes ...*corev1.PersistentVolume) []answer {
	return judge(s, cluster.Volumes, volumes, one(s.volume), leavingSince)
}

func (s *survey) attachments(attachments []*storagev1.VolumeAttachment) []answer {
	attachments = slices.DeleteFunc(attachments, func(attachment *storagev1.VolumeAttachment) bool { return !s.isLeftOver(attachment) })
	return judge(s, cluster.VolumeAttachments, attachments, one(s.attachment), deletedOrCreated)
}

// one adapts a question that has a single finding.
func one[T any](ask func(*T) report.Finding) func(*T) []report.Finding {
	return func(subject *T) []report.Finding { return []report.Finding{ask(subject)} }
}

// judge asks one question about many subjects. since says when a subject began to wait.
func judge[T any](s *survey, resource cluster.Resource[T], subjects []*T, ask func(*T) []report.Finding, since func(*T) time.Time) []answer {
	counts := map[string]int{}
	for _, subject := range subjects {
		namespace := any(subject).(metav1.Object).GetNamespace()
		if counts[namespace]++; counts[namespace] == manySubjects && namespace != "" {
			s.view.Preload(namespace, cluster.CoreEvents.Kind)
		}
	}
	var answers []answer
	for i, findings := range cluster.Map(subjects, ask) {
		for _, f := range findings {
			answers = append(answers, answer{f.On(refOf(resource.Kind, any(subjects[i]).(metav1.Object))), since(subjects[i])})
		}
	}
	return answers
}

// add takes findings as they are.
func (s *survey) add(findings ...report.Finding) {
	for _, f := range findings {
		s.addNamed(answer{Finding: f})
	}
}

// addNamed takes the answers about subjects that the user has asked for.
func (s *survey) addNamed(answers ...answer) {
	s.answers = append(s.answers, slices.DeleteFunc(answers, func(a answer) bool { return a.State == report.Fine })...)
}

// addSettled takes the answers about subjects that a sweep has come across. It is the one place where a sweep differs
// from a question: it leaves out what may be intended, and gives a fault time to pass.
func (s *survey) addSettled(answers ...answer) {
	for _, a := range answers {
		young := s.view.Age(a.waiting) < retryTime && (a.Since.IsZero() || s.view.Age(a.Since) < retryTime)
		switch {
		case a.OnRequest || a.State == report.Fine:
			continue
		case a.State == report.Waiting, a.State == report.Blocked && (young || s.view.Now.Before(a.NormalUntil) || a.Undated && !a.Explained()):
			a.State, a.Message = report.Waiting, ""
		case a.Undated:
			a.State = report.Warning
		}
		s.addNamed(a)
	}
}

func (s *survey) report() *report.Stuck {
	r := &report.Stuck{Result: report.OK, Users: s.users}
	var shown []report.Finding
	seen := sets.New[report.Place]() // several questions can lead to one subject
	for _, a := range s.answers {
		if a.Code == report.CauseUnknown {
			a.Finding = a.GroupedBy(report.GroupingKey(a.Message, a.Subject.Name))
		}
		if a.State != report.Waiting {
			shown = append(shown, a.Finding)
		}
		switch {
		case a.State == report.Warning || seen.Has(a.Place()):
			continue
		case a.State == report.Waiting:
			if a.Message != "" && s.view.Age(a.waiting) >= retryTime && len(r.Waiting) < report.MaxInvestigated {
				a.Finding = a.Investigated()
			}
			r.Waiting = append(r.Waiting, report.Waiter{Ref: a.Subject, Message: a.Message, Evidence: a.Evidence})
		default:
			a.Investigate = nil
			r.Objects = append(r.Objects, a.From(cmp.Or(a.Since, a.waiting)))
		}
		seen.Insert(a.Place())
	}
	r.Findings = s.merge(shown)
	r.Incomplete = append([]cluster.Gap{}, s.view.Gaps()...)
	if slices.ContainsFunc(shown, report.Finding.Explained) {
		r.Result = report.Failed
	} else if s.incomplete || len(r.Objects) > 0 {
		r.Result = report.Unknown
	}
	return r
}
