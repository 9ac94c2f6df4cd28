package cluster

import (
	"cmp"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Query selects objects of one kind. The zero Query selects all of them, in every namespace.
type Query struct {
	Namespace string `json:"namespace,omitempty"`
	// Name, if set, selects one object.
	Name   string `json:"name,omitempty"`
	Labels string `json:"labels,omitempty"`
	// Field, if set, must be equal to Value.
	Field Field  `json:"field,omitempty"`
	Value string `json:"value,omitempty"`
	// Limit, if set, ends the list after that many objects.
	Limit int `json:"limit,omitempty"`
}

// Field is a field that the API server can select by.
type Field string

// The fields of pods, and those of Events.
const (
	PodNode     Field = "spec.nodeName"
	PodPhase    Field = "status.phase"
	EventReason Field = "reason"
	eventObject Field = "involvedObject.uid"

	objectName      Field = "metadata.name"
	objectNamespace Field = "metadata.namespace"
)

func (f Field) of(object Object) string {
	switch f {
	case PodNode:
		return object.(*corev1.Pod).Spec.NodeName
	case PodPhase:
		return string(object.(*corev1.Pod).Status.Phase)
	case EventReason:
		return object.(*corev1.Event).Reason
	case eventObject:
		return string(object.(*corev1.Event).InvolvedObject.UID)
	case objectName:
		return object.GetName()
	default:
		return object.GetNamespace()
	}
}

// covers says whether the answer to q holds the whole answer to other.
func (q Query) covers(other Query) bool {
	within := func(wide, narrow string) bool { return wide == "" || wide == narrow }
	return q == other || q.Limit == 0 && within(q.Namespace, other.Namespace) && within(q.Name, other.Name) &&
		within(q.Labels, other.Labels) && (q.Field == "" || q.Field == other.Field && q.Value == other.Value)
}

// set holds objects of one kind, and answers queries as the API server would. It is safe for concurrent use.
type set struct {
	objects []Object

	mu      sync.Mutex
	indexes map[Field]map[string][]Object
}

func (s *set) find(q Query) []Object {
	candidates := s.objects
	switch {
	case q.Name != "":
		candidates = s.index(objectName)[q.Name]
	case q.Field != "":
		candidates = s.index(q.Field)[q.Value]
	case q.Namespace != "":
		candidates = s.index(objectNamespace)[q.Namespace]
	}
	selector := labels.Everything()
	if q.Labels != "" { // a sweep makes several queries for each pod, and parsing even nothing allocates
		var err error
		if selector, err = labels.Parse(q.Labels); err != nil {
			return nil
		}
	}
	var found []Object
	for _, object := range candidates {
		if cmp.Or(q.Namespace, object.GetNamespace()) == object.GetNamespace() && selector.Matches(labels.Set(object.GetLabels())) {
			if found = append(found, object); len(found) == q.Limit {
				break
			}
		}
	}
	return found
}

func (s *set) index(field Field) map[string][]Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.indexes == nil {
		s.indexes = map[Field]map[string][]Object{}
	}
	if s.indexes[field] == nil {
		index := map[string][]Object{}
		for _, object := range s.objects {
			index[field.of(object)] = append(index[field.of(object)], object)
		}
		s.indexes[field] = index
	}
	return s.indexes[field]
}
