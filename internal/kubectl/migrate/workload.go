package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// templatePaths lead to the metadata and spec of an object's pods: in a DaemonSet and every kind
// that is modeled on it, in a CronJob, in a PodTemplate and in a Pod.
var templatePaths = [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}, {"template"}, {}}

// containerLists are the keys of a pod's spec that hold containers, in the order that they start.
var containerLists = []string{"initContainers", "containers"}

// workload is an object that describes pods.
type workload struct {
	manifest.Object
	template, spec manifest.Node
	containers     []*container
	sidecars       []*sidecar

	changes, notes, warnings []string
	hasNewObjects            bool
}

func templatePath(object manifest.Node) (path []string, found bool) {
	for _, path := range templatePaths {
		if len(object.Get(path...).Items("spec", "containers")) > 0 {
			return path, true
		}
	}
	return nil, false
}

// newWorkload returns nil for an object that describes no pods.
func newWorkload(object manifest.Object) *workload {
	path, found := templatePath(object.Node)
	if !found {
		return nil
	}
	w := &workload{Object: object, template: object.Get(path...), spec: object.Get(path...).Get("spec")}
	for _, list := range containerLists {
		for _, node := range w.spec.Items(list) {
			w.containers = append(w.containers, &container{Node: node, list: list, pod: w})
		}
	}
	return w
}

func (w *workload) usesHostNetwork() bool { return w.spec.IsTrue("hostNetwork") }

// removeContainer also removes the annotations that name the container. The API server rejects a
// pod with an AppArmor profile for a container that it does not have.
func (w *workload) removeContainer(c *container) error {
	w.spec.Remove(c.list, c.Node)
	w.containers = slices.DeleteFunc(w.containers, func(other *container) bool { return other == c })
	for _, reference := range w.spec.Find("resourceFieldRef") {
		if reference.Text("containerName") == c.name() {
			return fmt.Errorf("a resourceFieldRef names the container %s, which would be removed; remove that reference first", c.name())
		}
	}
	w.changed("removed the container %s", c.name())

	annotations := w.template.Get("metadata", "annotations")
	for _, key := range annotations.Keys() {
		if key == "container.apparmor.security.beta.kubernetes.io/"+c.name() ||
			key == "container.seccomp.security.alpha.kubernetes.io/"+c.name() ||
			key == "kubectl.kubernetes.io/default-container" && annotations.Text(key) == c.name() {
			annotations.Delete(key)
			w.changed("removed the annotation %s", key)
		}
	}
	return nil
}

func (w *workload) changed(format string, args ...any) {
	w.changes = append(w.changes, fmt.Sprintf(format, args...))
}

// retract drops the changes that start with a text from the report, because a later change replaces them.
func (w *workload) retract(prefix string) {
	w.changes = slices.DeleteFunc(w.changes, func(change string) bool { return strings.HasPrefix(change, prefix) })
}

func (w *workload) note(format string, args ...any) {
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
}

func (w *workload) warn(format string, args ...any) {
	w.warnings = append(w.warnings, fmt.Sprintf(format, args...))
}

func (w *workload) report() (lines []string) {
	switch {
	case len(w.changes) > 0:
		lines = append(lines, w.String()+":")
	case len(w.sidecars) > 0:
		lines = append(lines, w.String()+": already migrated")
	}
	for _, change := range w.changes {
		lines = append(lines, "  "+change)
	}
	for _, note := range w.notes {
		lines = append(lines, fmt.Sprintf("%s: %s", w, note))
	}
	for _, warning := range w.warnings {
		lines = append(lines, fmt.Sprintf("warning: %s: %s", w, warning))
	}
	return lines
}
