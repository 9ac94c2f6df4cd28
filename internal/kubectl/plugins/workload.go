package plugins

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/registrar/registrar/internal/kubectl/report"
)

// Workload runs the pods of a node plugin.
type Workload struct {
	Kind, Namespace, Name string
	rollout

	meta *metav1.ObjectMeta
	// images are those of the driver, without its sidecars, and roles are what it does beside being a node plugin.
	images []string
	roles  map[Role]string
	// selector is nil for a workload that is known from its pods only.
	selector labels.Selector
	// placement is the pod template of a DaemonSet, which alone says where pods should be.
	placement *corev1.PodSpec
	plugins   []*Plugin
}

// String returns namespace/name.
func (w *Workload) String() string { return w.Namespace + "/" + w.Name }

// Plugin is one driver of a workload. A few workloads run several.
type Plugin struct {
	Workload *Workload
	// Driver is empty if the name could not be found out.
	Driver string

	registration
	clues clues
	pods  []*Pod
	// logRead is true once its logs have been searched for the name.
	logRead bool
}

// newWorkload returns nil if the pods register no plugin.
func newWorkload(kind string, meta metav1.ObjectMeta, spec *corev1.PodSpec) *Workload {
	found := registrations(spec)
	if len(found) == 0 {
		return nil
	}
	w := &Workload{Kind: kind, Namespace: meta.Namespace, Name: meta.Name, meta: &meta, images: driverImages(spec),
		roles: controllerRoles(spec)}
	for _, r := range found {
		w.plugins = append(w.plugins,
			&Plugin{Workload: w, Driver: r.name, registration: r, clues: findClues(meta.Name, spec, r, len(found) == 1)})
	}
	return w
}

func fromDaemonSet(set *appsv1.DaemonSet) *Workload {
	w := newWorkload("DaemonSet", set.ObjectMeta, &set.Spec.Template.Spec)
	if w != nil {
		w.selector, w.placement = selectorOf(set.Spec.Selector), &set.Spec.Template.Spec
		w.rollout = daemonSetRollout(set)
	}
	return w
}

func fromStatefulSet(set *appsv1.StatefulSet) *Workload {
	w := newWorkload("StatefulSet", set.ObjectMeta, &set.Spec.Template.Spec)
	if w != nil {
		w.selector, w.rollout = selectorOf(set.Spec.Selector), statefulSetRollout(set)
	}
	return w
}

// fromPod describes the owner of a pod that belongs to no known workload, or the pod itself.
func fromPod(pod *corev1.Pod) *Workload {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || owner.Kind == "Node" { // a static pod belongs to its Node
		return newWorkload("Pod", pod.ObjectMeta, &pod.Spec)
	}
	meta, kind := metav1.ObjectMeta{Namespace: pod.Namespace, Name: owner.Name, UID: owner.UID}, owner.Kind
	if name, found := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); found && kind == "ReplicaSet" {
		meta.Name, kind = name, "Deployment"
	}
	return newWorkload(kind, meta, &pod.Spec)
}

func selectorOf(selector *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

// owns needs the owner reference, because some drivers give their controller's pods the same labels.
func (w *Workload) owns(pod *corev1.Pod) bool {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return owner.UID == w.meta.UID
	}
	return w.selector != nil && pod.Namespace == w.Namespace && w.selector.Matches(labels.Set(pod.Labels))
}

// addPod reads the pod's own spec, which differs from the workload's during an update.
func (w *Workload) addPod(pod *corev1.Pod) {
	if w.created(pod) {
		w.revision = pod.Labels[appsv1.ControllerRevisionHashLabelKey]
	}
	found := registrations(&pod.Spec)
	for i, plugin := range w.plugins {
		r := plugin.registration
		if len(found) == len(w.plugins) {
			r = found[i]
		}
		plugin.pods = append(plugin.pods, newPod(pod, plugin, r))
	}
}

func sortWorkloads(workloads []*Workload) {
	slices.SortFunc(workloads, func(a, b *Workload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
}

func (w *Workload) describeCommand() report.Command {
	return report.Kubectl("describe %s -n %s %s", strings.ToLower(w.Kind), w.Namespace, w.Name)
}
