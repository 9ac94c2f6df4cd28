// Package cluster gives a diagnosis its view of a cluster, from the API server or from a file.
// No other package of the diagnosis does I/O or reads the clock.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/registrar/registrar/internal/shared/text"
)

// source is the API server or a file.
type source interface {
	// read returns trimmed objects. With an error, it may still return some of them.
	read(ctx context.Context, kind *Kind, query Query) ([]Object, error)
	log(ctx context.Context, query LogQuery) (string, error)
}

// maxReads protects the API server from a sweep by a user who may get each object, but not list them.
const maxReads = 5000

var (
	errDenied   = errors.New("missing permission")
	errNotSaved = errors.New("the file does not have the result")
)

// Gap is something that could not be read.
type Gap struct {
	// Permission is the verb and the resource that the API server denied. It is empty after any other error.
	Permission string `json:"permission,omitempty"`
	Message    string `json:"message"`
}

// View serves one report. It reads each thing once, when it is first asked for, and records the gaps.
// It is safe for concurrent use. Callers must not change the objects that it returns.
type View struct {
	// Now is when the cluster was read.
	Now time.Time

	ctx    context.Context
	source source

	mu    sync.Mutex
	reads map[readKey]*result
	logs  map[LogQuery]*logResult
	gaps  map[string]Gap // by verb and resource
}

type readKey struct {
	kind  *Kind
	query Query
}

// result is the answer to one request.
type result struct {
	once sync.Once
	set
	err error
}

func newView(ctx context.Context, source source, now time.Time) *View {
	return &View{
		Now: now, ctx: ctx, source: source,
		reads: map[readKey]*result{}, logs: map[LogQuery]*logResult{}, gaps: map[string]Gap{},
	}
}

// Get returns nil and no error if the object does not exist. An error means that it may exist.
func Get[T any](v *View, resource Resource[T], namespace, name string) (*T, error) {
	if name == "" {
		return nil, nil
	}
	objects, err := List(v, resource, Query{Namespace: namespace, Name: name})
	if len(objects) == 0 {
		return nil, err
	}
	return objects[0], nil
}

// List returns the objects that the query selects. An error means that there may be more.
func List[T any](v *View, resource Resource[T], query Query) ([]*T, error) {
	objects, err := v.Objects(resource.Kind, query)
	typed := make([]*T, len(objects))
	for i, object := range objects {
		typed[i] = any(object).(*T)
	}
	return typed, err
}

// ListIfReadable is List for objects that may not matter. If they cannot be read, it returns none and records no gap.
func ListIfReadable[T any](v *View, resource Resource[T], query Query) []*T {
	if v.lookUp(resource.Kind, query).err != nil {
		return nil
	}
	objects, _ := List(v, resource, query)
	return objects
}

// Objects is List for any kind. Once a whole namespace or cluster has been listed, narrower queries make no request.
func (v *View) Objects(kind *Kind, query Query) ([]Object, error) {
	if !kind.Namespaced {
		query.Namespace = ""
	}
	r := v.lookUp(kind, query)
	if r.err == nil {
		return r.objects, nil
	}
	verb := "list "
	if query.Name != "" {
		verb = "get "
	}
	return r.objects, v.failed(verb+kind.String(), query.Namespace, r.err)
}

func (v *View) lookUp(kind *Kind, query Query) *result {
	for _, wide := range []Query{{}, {Namespace: query.Namespace}} {
		if wide != query && v.Has(kind, wide) {
			if all := v.read(kind, wide); all.err == nil {
				return &result{set: set{objects: all.find(query)}}
			}
		}
	}
	return v.read(kind, query)
}

// Preload lists whole kinds, where that is cheaper than many small requests. If it fails, those are made after all.
// It says whether every list could be read, and records no gap.
func (v *View) Preload(namespace string, kinds ...*Kind) bool {
	return !slices.Contains(Map(kinds, func(kind *Kind) bool {
		if kind.Namespaced {
			return v.read(kind, Query{Namespace: namespace}).err == nil
		}
		return v.read(kind, Query{}).err == nil
	}), false)
}

// Missed says whether a read of one of the kinds has failed, and records the gap even if that read was optional.
func (v *View) Missed(kinds ...*Kind) (missed bool) {
	v.mu.Lock()
	keys := slices.Collect(maps.Keys(v.reads))
	v.mu.Unlock()
	for _, key := range keys {
		if slices.Contains(kinds, key.kind) && v.read(key.kind, key.query).err != nil {
			_, err := v.Objects(key.kind, key.query) // a wider list may have the answer
			missed = missed || err != nil
		}
	}
	return missed
}

// Has says whether exactly this query has been made.
func (v *View) Has(kind *Kind, query Query) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.reads[readKey{kind, query}] != nil
}

func (v *View) read(kind *Kind, query Query) *result {
	v.mu.Lock()
	r := v.reads[readKey{kind, query}]
	if r == nil && len(v.reads) < maxReads {
		r = new(result)
		v.reads[readKey{kind, query}] = r
	}
	v.mu.Unlock()
	if r == nil {
		return &result{err: fmt.Errorf("one report makes at most %d requests. Ask about fewer objects", maxReads)}
	}
	r.once.Do(func() { r.objects, r.err = v.source.read(v.ctx, kind, query) })
	return r
}

// Age returns how long ago something happened. An unknown time counts as long ago.
func (v *View) Age(since time.Time) time.Duration { return max(v.Now.Sub(since), 0) }

// Gaps lists the first failure of each verb and resource.
func (v *View) Gaps() []Gap {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.SortedFunc(maps.Values(v.gaps), func(a, b Gap) int { return cmp.Compare(a.Message, b.Message) })
}

// Skip records something that was not read on purpose.
func (v *View) Skip(message string) { v.addGap(message, Gap{Message: message}) }

func (v *View) addGap(key string, gap Gap) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, known := v.gaps[key]; !known {
		v.gaps[key] = gap
	}
}

// failed records err, and returns it in the words of its gap.
func (v *View) failed(action, namespace string, err error) error {
	gap := Gap{Message: text.Clip(mask(fmt.Sprintf("could not %s: %v", action, err)), text.MaxLen)}
	if errors.Is(err, errDenied) {
		gap = Gap{Permission: action, Message: "missing permission: " + action}
		if namespace != "" {
			gap.Message += " in namespace " + namespace
		}
	}
	v.addGap(action, gap)
	return errors.New(gap.Message)
}
