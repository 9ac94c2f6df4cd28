package cluster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

// The format of a saved file. Every later release must open it, so fields may be added but not changed.
const (
	captureKind    = "Capture"
	captureGroup   = "kubectl-registrar"
	captureVersion = "v1"
)

// capture is the first item of a saved List. It holds what is not an object.
type capture struct {
	metav1.TypeMeta
	Time time.Time `json:"time"`
	// Namespace is the one that was asked about. It is empty for all of them.
	Namespace string `json:"namespace,omitempty"`
	// Reads tell an object that did not exist from one that was not asked for.
	Reads []savedRead `json:"reads"`
	Logs  []savedLog  `json:"logs,omitempty"`
}

type savedRead struct {
	Resource string `json:"resource"`
	Query
	savedError
}

type savedLog struct {
	LogQuery
	Lines []string `json:"lines,omitempty"`
	savedError
}

type savedError struct {
	Denied bool   `json:"denied,omitempty"`
	Error  string `json:"error,omitempty"`
}

func saveError(err error) savedError {
	if err == nil || errors.Is(err, errDenied) {
		return savedError{Denied: err != nil}
	}
	return savedError{Error: mask(err.Error())}
}

func (e savedError) err() error {
	switch {
	case e.Denied:
		return errDenied
	case e.Error != "":
		return errors.New(e.Error)
	}
	return nil
}

// SaveOptions say how a view is saved.
type SaveOptions struct {
	// Namespace is the default for questions to the file.
	Namespace string
	// JSON selects JSON in place of YAML.
	JSON bool
	// Redact removes the arguments and variables that no rule reads. It gets a copy, and the names of all drivers.
	Redact func(spec *corev1.PodSpec, drivers sets.Set[string])
	// RedactExits removes the termination messages that no rule reads. It gets a copy.
	RedactExits func(pod *corev1.Pod)
}

// Save returns everything that was read, as a List. No read may be in progress.
func (v *View) Save(options SaveOptions) ([]byte, error) {
	items := []any{v.capture(options.Namespace)}
	objects := v.savedObjects()
	drivers := driverNames(objects)
	for _, object := range objects {
		switch o := object.(type) {
		case *corev1.Pod:
			options.RedactExits(o)
			options.Redact(&o.Spec, drivers)
		case *appsv1.Deployment:
			options.Redact(&o.Spec.Template.Spec, drivers)
		case *appsv1.DaemonSet:
			options.Redact(&o.Spec.Template.Spec, drivers)
		case *appsv1.StatefulSet:
			options.Redact(&o.Spec.Template.Spec, drivers)
		}
		items = append(items, object)
	}
	if options.JSON {
		return json.MarshalIndent(map[string]any{"apiVersion": "v1", "items": items, "kind": "List"}, "", "  ")
	}
	// One item at a time, which needs far less memory. As in kubectl's output the kind is last, so a file that was cut off lacks it.
	file := bytes.NewBufferString("apiVersion: v1\nitems:\n")
	for _, item := range items {
		encoded, err := yaml.Marshal([]any{item})
		if err != nil {
			return nil, err
		}
		file.Write(encoded)
	}
	return append(file.Bytes(), "kind: List\n"...), nil
}

func (v *View) capture(namespace string) capture {
	c := capture{Time: v.Now.UTC(), Namespace: namespace}
	c.APIVersion, c.Kind = captureGroup+"/"+captureVersion, captureKind
	for key, r := range v.reads {
		c.Reads = append(c.Reads, savedRead{key.kind.String(), key.query, saveError(r.err)})
	}
	for query, r := range v.logs {
		log := savedLog{LogQuery: query, savedError: saveError(r.err)}
		for _, i := range slices.Sorted(maps.Keys(r.used)) {
			log.Lines = append(log.Lines, r.lines[i])
		}
		c.Logs = append(c.Logs, log)
	}
	slices.SortFunc(c.Reads, func(a, b savedRead) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	slices.SortFunc(c.Logs, func(a, b savedLog) int { return cmp.Compare(fmt.Sprint(a.LogQuery), fmt.Sprint(b.LogQuery)) })
	return c
}

// savedObjects returns a copy of each object, with its kind, in the order of kinds and names.
func (v *View) savedObjects() []Object {
	byName := map[string]Object{}
	for key, r := range v.reads {
		for _, object := range r.objects {
			if event, isEvent := object.(*corev1.Event); isEvent && !isKnownKind(event.InvolvedObject.Kind) {
				continue // it came with the others of its namespace, and no rule reads it
			}
			object = object.DeepCopyObject().(Object)
			object.GetObjectKind().SetGroupVersionKind(key.kind.GroupVersionKind())
			byName[key.kind.Name+"/"+object.GetNamespace()+"/"+object.GetName()] = object
		}
	}
	var objects []Object
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		objects = append(objects, byName[name])
	}
	return objects
}

func isKnownKind(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(kinds)), func(kind *Kind) bool { return kind.Name == cmp.Or(name, kind.Name) })
}

func driverNames(objects []Object) sets.Set[string] {
	names := sets.New[string]()
	for _, object := range objects {
		switch o := object.(type) {
		case *storagev1.CSIDriver:
			names.Insert(o.Name)
		case *storagev1.StorageClass:
			names.Insert(o.Provisioner)
		case *storagev1.CSINode:
			for _, entry := range o.Spec.Drivers {
				names.Insert(entry.Name)
			}
		case *corev1.PersistentVolume:
			if o.Spec.CSI != nil {
				names.Insert(o.Spec.CSI.Driver)
			}
		}
	}
	return names
}
