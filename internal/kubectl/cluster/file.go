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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// File is a saved view, or the output of "kubectl get".
type File struct {
	capture
	sets map[*Kind]*set
	// listed holds the namespaces in which each kind came as part of a List.
	listed map[*Kind]map[string]bool
}

// Open reads YAML or JSON. The output of kubectl does not say when it was made, so it is taken to be from the time written.
func Open(in io.Reader, written time.Time) (*File, error) {
	f := &File{sets: map[*Kind]*set{}, listed: map[*Kind]map[string]bool{}}
	const lookAhead = 4096
	decoder := yaml.NewYAMLOrJSONDecoder(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), lookAhead)
	for {
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && len(document) > 0 && string(document) != "null" {
			err = f.add(document, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case f.Kind != "":
	case len(f.sets) == 0:
		return nil, errors.New("it has no object that the plugin reads")
	default:
		f.Time = written
		f.inferReads()
	}
	return f, nil
}

// add takes one object or List. list is the List that it is an item of, if any.
func (f *File) add(document json.RawMessage, list *metav1.TypeMeta) error {
	var header struct {
		metav1.TypeMeta
		Items []json.RawMessage
	}
	if json.Unmarshal(document, &header) != nil {
		return errors.New("it holds text that is not a Kubernetes object")
	}
	if header.Kind == "" && list != nil { // the items of a PodList have no kind
		header.APIVersion, header.Kind = list.APIVersion, strings.TrimSuffix(list.Kind, "List")
	}
	switch gvk := header.GroupVersionKind(); {
	case gvk.Kind == "" || gvk.Version == "":
		return errors.New("an object has no kind or no apiVersion, so the file may have been cut off")
	case gvk.Group == captureGroup && gvk.Version != captureVersion:
		return fmt.Errorf("it was saved in the format %s, and this release reads %s. Update the plugin", gvk.Version, captureVersion)
	case gvk.Group == captureGroup && f.Kind != "":
		return errors.New("it holds two saved reports")
	case gvk.Group == captureGroup:
		return json.Unmarshal(document, &f.capture)
	case kinds[gvk] != nil:
		return f.addObject(kinds[gvk], document, list != nil)
	}
	for _, item := range header.Items {
		if err := f.add(item, &header.TypeMeta); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) addObject(kind *Kind, document json.RawMessage, listed bool) error {
	object := kind.empty()
	if err := json.Unmarshal(document, object); err != nil {
		return fmt.Errorf("the %s %s: %w", kind.Name, object.GetName(), err)
	}
	if object.GetName() == "" {
		return fmt.Errorf("a %s has no name", kind.Name)
	}
	object, _ = kind.trim(object)
	if f.sets[kind] == nil {
		f.sets[kind], f.listed[kind] = new(set), map[string]bool{}
	}
	f.sets[kind].objects = append(f.sets[kind].objects, object)
	if listed {
		f.listed[kind][object.GetNamespace()] = true
	}
	return nil
}

// inferReads works out what kubectl was asked for. A kind that is not in the file was not listed, as far as anyone can tell.
func (f *File) inferReads() {
	for kind, namespaces := range f.listed {
		if len(namespaces) > 1 || len(namespaces) > 0 && len(f.listed[Pods.Kind]) > 1 {
			namespaces = map[string]bool{metav1.NamespaceAll: true}
		}
		for namespace := range namespaces {
			f.Reads = append(f.Reads, savedRead{Resource: kind.String(), Query: Query{Namespace: namespace}})
		}
	}
	f.Namespace = f.onlyNamespace(Query{}, Pods.Kind, Claims.Kind)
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
