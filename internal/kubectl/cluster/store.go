package cluster

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// store is where a reflector puts the objects of one kind. It keeps them in the order of the API server's lists,
// so that a sweep gives the same report as on the cluster itself, with no sorting each time.
type store struct {
	mu      sync.Mutex
	objects []Object
	// confirmed is when the objects were last known to be complete. It is zero before the first list.
	confirmed time.Time
	// err is why the objects are not being watched.
	err error
}

// compareKeys orders objects as etcd orders their keys, which are namespace/name.
func compareKeys(a, b Object) int {
	if a.GetNamespace() == b.GetNamespace() {
		return strings.Compare(a.GetName(), b.GetName())
	}
	return strings.Compare(a.GetNamespace()+"/", b.GetNamespace()+"/")
}

func (s *store) Add(object any) error { return s.Update(object) }

func (s *store) Update(object any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := slices.BinarySearchFunc(s.objects, object.(Object), compareKeys); found {
		s.objects[i] = object.(Object)
	} else {
		s.objects = slices.Insert(s.objects, i, object.(Object))
	}
	return nil
}

func (s *store) Delete(object any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i, found := slices.BinarySearchFunc(s.objects, object.(Object), compareKeys); found {
		s.objects = slices.Delete(s.objects, i, i+1)
	}
	return nil
}

func (s *store) Replace(items []any, _ string) error {
	objects := make([]Object, len(items))
	for i, item := range items {
		objects[i] = item.(Object)
	}
	slices.SortFunc(objects, compareKeys)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects, s.confirmed = objects, time.Now()
	return nil
}

func (s *store) Resync() error { return nil }

func (s *store) confirm() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.confirmed = time.Now()
}

func (s *store) setError(err error) {
	if apierrors.IsForbidden(err) || errors.Is(err, errDenied) {
		err = errDenied
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
}

// state returns when the objects were last known to be complete, and an error if they may be out of date.
func (s *store) state() (time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.confirmed.IsZero():
		return s.confirmed, cmp.Or(s.err, errNotListed)
	case time.Since(s.confirmed) > staleAfter:
		return s.confirmed, cmp.Or(s.err, errStale)
	}
	return s.confirmed, s.err
}

func (s *store) snapshot() []Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.objects)
}
