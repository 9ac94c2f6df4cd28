package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// Target is one object, or those of a kind that the query selects.
type Target struct {
	Kind  *cluster.Kind
	Query cluster.Query
}

// Why answers a question about objects of any kind. It returns an error if one that was named does not exist or cannot be read.
func Why(view *cluster.View, targets []Target) (*report.Stuck, error) {
	s := &survey{diagnoser: diagnoser{view: view}}
	for _, target := range targets {
		if err := s.target(target); err != nil {
			return nil, err
		}
	}
	return s.report(), nil
}

func notFound(kind *cluster.Kind, namespace, name string) error {
	if !kind.Namespaced {
		return fmt.Errorf("there is no %s %s", strings.ToLower(kind.Name), name)
	}
	return fmt.Errorf("there is no %s %s in the namespace %s. Give another namespace with -n", strings.ToLower(kind.Name), name, namespace)
}

func (s *survey) target(t Target) error {
	// What a node or a driver has left behind is of most interest when the object itself is gone.
	if name := t.Query.Name; name != "" && t.Kind == cluster.Nodes.Kind {
		return s.node(name)
	} else if name != "" && t.Kind == cluster.CSIDrivers.Kind {
		return s.driver(name)
	}
	objects, err := s.view.Objects(t.Kind, t.Query)
	if t.Query.Name != "" && len(objects) == 0 {
		return cmp.Or(err, notFound(t.Kind, t.Query.Namespace, t.Query.Name))
	}
	s.mayMiss(err)
	for _, object := range objects {
		switch o := object.(type) {
		case *corev1.Pod:
			answers := s.namedPods(o)
			// As for one pod, 0 means that it does not wait for its volumes.
			s.incomplete = s.incomplete || answers[0].State == report.Waiting && answers[0].Code != ""
			s.addNamed(answers...)
		case *corev1.PersistentVolumeClaim:
			s.claimAndUsers(o)
		case *corev1.PersistentVolume:
			s.volumeAndUsers(o)
		case *cluster.Snapshot:
			s.addNamed(s.snapshots(o)...)
		case *corev1.Namespace:
			s.sweepAll(cluster.Query{Namespace: o.Name})
			s.addNamed(s.namespaces(o)...)
		case *appsv1.Deployment:
			s.workload(t.Kind, o, o.Spec.Selector, ptr.Deref(o.Spec.Replicas, 0))
		case *batchv1.Job:
			s.workload(t.Kind, o, o.Spec.Selector, 0)
		case *appsv1.StatefulSet:
			s.addNamed(s.statefulSets(o)...)
			s.workload(t.Kind, o, o.Spec.Selector, ptr.Deref(o.Spec.Replicas, 0))
		case *appsv1.DaemonSet:
			s.workload(t.Kind, o, o.Spec.Selector, o.Status.DesiredNumberScheduled)
			s.nodePlugin(o)
		default:
			if err := s.target(Target{t.Kind, cluster.Query{Name: o.GetName()}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *survey) workload(kind *cluster.Kind, owner metav1.Object, selector *metav1.LabelSelector, replicas int32) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || selector == nil {
		return
	}
	pods := list(s, cluster.Pods, cluster.Query{Namespace: owner.GetNamespace(), Labels: parsed.String()})
	if pods = slices.DeleteFunc(pods, isHistory); len(pods) < int(replicas) {
		f := waits("it has %d of its %d pods", len(pods), replicas).On(refOf(kind, owner))
		if warning := s.eventsOf(owner).LatestWarning(); s.isRecent(warning) {
			f = f.Quoting(warning.Message)
		}
		s.add(f)
	}
	if len(pods) >= manyPods && slices.ContainsFunc(volumesOf(pods[0]), (*podVolume).isStorage) {
		s.readEverything()
	}
	s.addNamed(s.namedPods(pods...)...)
}

// namedPods also asks about pods that look well, which can have warnings. A pod that is not Ready is told with what it waits for.
func (s *survey) namedPods(pods ...*corev1.Pod) []answer {
	return judge(s, cluster.Pods, pods, func(pod *corev1.Pod) []report.Finding {
		findings := s.pod(pod)
		if findings[0].State == report.Fine && (!isReady(pod) && !plugins.Ended(pod) || pod.DeletionTimestamp != nil) {
			findings[0].State = report.Waiting
		}
		return findings
	}, waitingSince)
}

// nodePlugin adds the faults of the drivers that a DaemonSet runs, if it runs any.
func (s *survey) nodePlugin(set *appsv1.DaemonSet) {
	if !plugins.Registers(&set.Spec.Template.Spec) {
		return
	}
	s.everywhere = s.inCluster()
	s.faultyDrivers(slices.DeleteFunc(s.everywhere.Drivers(), func(d *plugins.Driver) bool {
		return !slices.ContainsFunc(d.Workloads, func(w *plugins.Workload) bool { return w.Namespace == set.Namespace && w.Name == set.Name })
	}), true)
}

// claimAndUsers also asks about the claim's pods: a claim that is Bound can still be of no use to them.
func (s *survey) claimAndUsers(claim *corev1.PersistentVolumeClaim) {
	answers := s.claims(claim)
	explained := answers[0].Explained()
	if s.addNamed(answers...); explained {
		return
	}
	users, err := s.usersOf(claim.Namespace, claim.Name, cluster.Query{})
	s.mayMiss(err)
	s.addNamed(s.namedPods(slices.DeleteFunc(users, isHistory)...)...)
}

func (s *survey) volumeAndUsers(pv *corev1.PersistentVolume) {
	if isLeaving(pv) {
		s.addNamed(s.volumes(pv)...)
		if ref := pv.Spec.ClaimRef; ref != nil && pv.Status.Phase == corev1.VolumeBound {
			users, _ := s.usersOf(ref.Namespace, ref.Name, cluster.Query{}) // the view records the gap
			s.addSettled(s.pods(users...)...)
		}
		return
	}
	if ref := pv.Spec.ClaimRef; ref != nil {
		for _, claim := range list(s, cluster.Claims, cluster.Query{Namespace: ref.Namespace, Name: ref.Name}) {
			s.claimAndUsers(claim)
		}
	}
	if pv.Status.Phase == corev1.VolumeAvailable {
		s.add(waits("the volume is Available, and waits for a claim that matches it").On(refOf(cluster.Volumes.Kind, pv)))
	}
	if v := volumeOf(pv); v.Driver != "" {
		attachments, err := s.attachmentsOf(v)
		s.mayMiss(err)
		s.addNamed(s.attachments(attachments)...)
	}
}

// node finds what would keep a drain from ending: pods that cannot go, volumes that stay, and drivers that cannot unmount.
func (s *survey) node(name string) error {
	node, err := cluster.Get(s.view, cluster.Nodes, "", name)
	s.mayMiss(err)
	pods := list(s, cluster.Pods, plugins.PodsOn(name))
	attachments := slices.DeleteFunc(list(s, cluster.VolumeAttachments, cluster.Query{}), func(a *storagev1.VolumeAttachment) bool {
		return a.Spec.NodeName != name
	})
	if node == nil && len(pods)+len(attachments) == 0 {
		return cmp.Or(err, notFound(cluster.Nodes.Kind, "", name))
	}
	// A user who asks about a drain wants to hear at once of a pod that does not go.
	s.addNamed(s.namedPods(slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil })...)...)
	s.addSettled(s.pods(slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })...)...)
	s.addNamed(s.attachments(attachments)...)
	if isCordoned(node) { // a budget means nothing on a node that nobody drains
		s.evictions(pods)
	}

	used := slices.Concat(cluster.Map(slices.DeleteFunc(pods, hasUnmounted), s.driversOf)...)
	inventory := s.onNode(name, used...)
	s.mayMiss(inventory.Err())
	if node := inventory.Node(name); node != nil {
		for _, driver := range inventory.Drivers() {
			if state := inventory.Check(driver, node); state.Pod != nil || slices.Contains(used, driver.Name) {
				s.driverOnNode(inventory.Explain(state))
			}
		}
	}
	return nil
}

// driversOf returns the drivers of a pod's volumes, or the provisioners of those that do not exist yet.
func (a diagnoser) driversOf(pod *corev1.Pod) (names []string) {
	for _, v := range volumesOf(pod) {
		if v.resolve(a.view, pod.Namespace); v.Driver != "" {
			names = append(names, v.Driver)
		} else if v.Claim != nil && v.Claim.Spec.VolumeName == "" && provisionerOf(v.Claim) != "" {
			names = append(names, provisionerOf(v.Claim))
		}
	}
	return names
}

// driver finds who still uses a CSI driver, and what is stuck on it.
func (s *survey) driver(name string) error {
	s.readEverything(name)
	known := len(s.users)
	pods := usersAmong(s, cluster.Pods, func(pod *corev1.Pod) bool {
		return !hasUnmounted(pod) && slices.Contains(s.driversOf(pod), name)
	})
	claims := usersAmong(s, cluster.Claims, func(claim *corev1.PersistentVolumeClaim) bool {
		return cmp.Or(s.volumeOfClaim(claim).Driver, provisionerOf(claim)) == name
	})
	volumes := usersAmong(s, cluster.Volumes, func(pv *corev1.PersistentVolume) bool { return volumeOf(pv).Driver == name })
	attachments := usersAmong(s, cluster.VolumeAttachments, func(a *storagev1.VolumeAttachment) bool { return a.Spec.Attacher == name })
	usersAmong(s, cluster.StorageClasses, func(class *storagev1.StorageClass) bool { return class.Provisioner == name })

	driver := s.everywhere.Driver(name)
	if len(s.users) == known && !s.everywhere.Installed(driver) && !s.incomplete {
		return notFound(cluster.CSIDrivers.Kind, "", name)
	}
	s.sweep(pods, claims, volumes)
	s.addSettled(s.attachments(attachments)...)
	s.faultyDrivers([]*plugins.Driver{driver}, false)
	s.absentDrivers(pods, name)
	return nil
}

// usersAmong returns the objects of a kind that use a driver, and records them.
func usersAmong[T any](s *survey, resource cluster.Resource[T], uses func(*T) bool) []*T {
	users := slices.DeleteFunc(list(s, resource, cluster.Query{}), func(object *T) bool { return !uses(object) })
	for _, user := range users {
		s.users = append(s.users, refOf(resource.Kind, any(user).(metav1.Object)))
	}
	return users
}
