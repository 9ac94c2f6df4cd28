package cluster

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
)

// repeats lets the pods or the claims of one workload share their equal parts, which are most of their memory once they are trimmed.
// Lists are sorted by name, so it is enough to compare each object with the one before it.
type repeats struct{ last Object }

func (r *repeats) share(object Object) {
	switch object := object.(type) {
	case *corev1.Pod:
		if last, ok := r.last.(*corev1.Pod); ok {
			shareIfEqual(&object.Labels, &last.Labels)
			shareIfEqual(&object.OwnerReferences, &last.OwnerReferences)
			shareIfEqual(&object.Spec.InitContainers, &last.Spec.InitContainers)
			shareIfEqual(&object.Spec.Containers, &last.Spec.Containers)
			shareIfEqual(&object.Spec.Volumes, &last.Spec.Volumes)
		}
	case *corev1.PersistentVolumeClaim:
		if last, ok := r.last.(*corev1.PersistentVolumeClaim); ok {
			shareIfEqual(&object.Labels, &last.Labels)
			shareIfEqual(&object.Annotations, &last.Annotations)
			shareIfEqual(&object.Spec.Resources.Requests, &last.Spec.Resources.Requests)
		}
		shareIfEqual(&object.Status.Capacity, &object.Spec.Resources.Requests)
	}
	r.last = object
}

func shareIfEqual[T any](part, other *T) {
	if reflect.DeepEqual(part, other) {
		*part = *other
	}
}
