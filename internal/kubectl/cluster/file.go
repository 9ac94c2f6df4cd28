package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// File is a saved view, or the output of "kubectl get".
type File struct {
	capture
	sets map[*Kind]*set
}

// Open reads YAML or JSON. The output of kubectl does not say when it was made, so it is taken to be from the time written.
func Open(in io.Reader, written time.Time) (*File, error) {
	f := &File{sets: map[*Kind]*set{}}
	var inferred []savedRead
	err := eachDocument(in, func(d document) error {
		found := listing{}
		if err := f.add(d, found); err != nil {
			return err
		}
		for kind, objects := range found {
			if f.sets[kind] == nil {
				f.sets[kind] = new(set)
			}
			f.sets[kind].objects = append(f.sets[kind].objects, objects...)
		}
		if len(d.Items) > 0 {
			inferred = append(inferred, found.reads()...)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case f.Kind != "":
	case len(f.sets) == 0:
		return nil, errors.New("it has no object that the plugin reads")
	default:
		f.Time, f.Reads, f.Namespace = written, inferred, f.onlyNamespace(Query{}, Pods.Kind, Claims.Kind)
	}
	for _, s := range f.sets {
		s.objects = lastOfEach(s.objects)
	}
	return f, nil
}

// add adds the objects of a document to found.
func (f *File) add(d document, found listing) error {
	switch gvk := d.GroupVersionKind(); {
	case gvk.Kind == "" || gvk.Version == "":
		return errors.New("an object has no kind or no apiVersion, so the file may have been cut off")
	case gvk.Group == captureGroup && gvk.Version != captureVersion:
		return fmt.Errorf("it was saved in the format %s, and this release reads %s. Update the plugin", gvk.Version, captureVersion)
	case gvk.Group == captureGroup && f.Kind != "":
		return errors.New("it holds two saved reports")
	case gvk.Group == captureGroup:
		return json.Unmarshal(d.raw, &f.capture)
	case kinds[gvk] != nil:
		object, err := kinds[gvk].decode(d.raw)
		found[kinds[gvk]] = append(found[kinds[gvk]], object)
		return err
	}
	for _, raw := range d.Items {
		item, err := parseDocument(raw)
		if item.Kind == "" { // the items of a PodList have no kind
			item.APIVersion, item.Kind = d.APIVersion, strings.TrimSuffix(d.Kind, "List")
		}
		if err == nil {
			err = f.add(item, found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *Kind) decode(raw json.RawMessage) (Object, error) {
	object := k.empty()
	if err := json.Unmarshal(raw, object); err != nil {
		return nil, fmt.Errorf("the %s %s: %w", k.Name, object.GetName(), err)
	}
	if object.GetName() == "" {
		return nil, fmt.Errorf("a %s has no name", k.Name)
	}
	object, _ = k.trim(object)
	return object, nil
}

// lastOfEach keeps the last copy of each object, because outputs that were joined may overlap.
func lastOfEach(objects []Object) []Object {
	key := func(o Object) [2]string { return [2]string{o.GetNamespace(), o.GetName()} }
	last := make(map[[2]string]Object, len(objects))
	for _, object := range objects {
		last[key(object)] = object
	}
	return slices.DeleteFunc(objects, func(o Object) bool { return last[key(o)] != o })
}

// onlyNamespace returns the namespace of the selected objects, or "" if they are in several.
func (f *File) onlyNamespace(query Query, kinds ...*Kind) string {
	namespaces := map[string]bool{}
	for _, kind := range kinds {
		for _, object := range f.find(kind, query) {
			namespaces[object.GetNamespace()] = true
		}
	}
	if len(namespaces) != 1 {
		return ""
	}
	return slices.Collect(maps.Keys(namespaces))[0]
}

// NamespaceOf returns the namespace in which to look for an object, if the user has given none.
func (f *File) NamespaceOf(kind *Kind, name string) string {
	return cmp.Or(f.onlyNamespace(Query{Name: name}, kind), f.Namespace, metav1.NamespaceDefault)
}

// NewView returns a view of the cluster as it was.
func (f *File) NewView(ctx context.Context) *View { return newView(ctx, f, f.Time) }

func (f *File) find(kind *Kind, query Query) []Object {
	if f.sets[kind] == nil {
		return nil
	}
	return f.sets[kind].find(query)
}

func (f *File) read(_ context.Context, kind *Kind, query Query) ([]Object, error) {
	objects, resource, err := f.find(kind, query), kind.String(), errNotSaved
	if query.Name != "" && len(objects) > 0 {
		return objects, nil
	}
	for _, r := range f.Reads {
		switch {
		case r.Resource != resource || !r.covers(query):
		case r.Query == query:
			return objects, r.err()
		case r.err() == nil:
			err = nil
		}
	}
	return objects, err
}

func (f *File) log(_ context.Context, query LogQuery) (string, error) {
	i := slices.IndexFunc(f.Logs, func(log savedLog) bool { return log.LogQuery == query })
	if i < 0 {
		return "", errNotSaved
	}
	return strings.Join(f.Logs[i].Lines, "\n"), f.Logs[i].err()
}
