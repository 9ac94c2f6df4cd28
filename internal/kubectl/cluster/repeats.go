package cluster

import (
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
)

// repeats lets the pods of one workload share their equal parts, which are most of a trimmed pod's memory.
// Lists are sorted by name, so it is enough to compare each pod with the one before it.
type repeats struct{ last *corev1.Pod }

func (r *repeats) share(object Object) {
	pod, isPod := object.(*corev1.Pod)
	if !isPod {
		return
	}
	if last := r.last; last != nil {
		if maps.Equal(pod.Labels, last.Labels) {
			pod.Labels = last.Labels
		}
		shareIfEqual(&pod.OwnerReferences, last.OwnerReferences)
		shareIfEqual(&pod.Spec.InitContainers, last.Spec.InitContainers)
		shareIfEqual(&pod.Spec.Containers, last.Spec.Containers)
		shareIfEqual(&pod.Spec.Volumes, last.Spec.Volumes)
	}
	r.last = pod
}

func shareIfEqual[T any](list *[]T, other []T) {
	if reflect.DeepEqual(*list, other) {
		*list = other
	}
}
