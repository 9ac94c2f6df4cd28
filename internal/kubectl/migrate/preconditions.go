package migrate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// preconditions returns tests of what the edits rely on, beyond the values that they overwrite.
func preconditions(object manifest.Object) (operations []manifest.Node) {
	before, after := versions(object)
	if before == nil {
		if ports := object.Original.Get("spec", "ports"); ports.Exists() {
			return []manifest.Node{manifest.Expect("/spec/ports", ports)}
		}
		return nil
	}
	keys, _ := templatePath(object.Original)
	spec := path.Join("/", path.Join(keys...), "spec")
	fields := []string{"hostNetwork", "terminationGracePeriodSeconds"}
	if !after.spec.Get("volumes").Equal(before.spec.Get("volumes")) { // it has got a token, and its account permissions
		fields = append(fields, "serviceAccountName", "serviceAccount")
	}
	for _, key := range fields {
		operations = append(operations, manifest.Expect(spec+"/"+key, before.spec.Get(key)))
	}
	if before.Text("kind") == "DaemonSet" {
		operations = append(operations, expectAt("/spec", before.Get("spec"), "updateStrategy", "rollingUpdate", "maxSurge"))
	}
	for i, c := range listedContainers(object) {
		// The merge patch has made up any container that is gone, and that one has no image to move.
		if image := fmt.Sprintf("%s/containers/%d/image", spec, i); c.Get("image").Exists() {
			operations = append(operations, manifest.Operation("move", image, manifest.Node{}).Set("from", manifest.String(image)))
		}
	}
	_ = before.findSidecars() // the migration has reported any error
	for _, c := range before.containers {
		if after.isEdited(c) {
			pointer := fmt.Sprintf("%s/%s/%d", spec, c.list, slices.Index(before.spec.Items(c.list), c.Node))
			operations = append(operations, c.preconditions(pointer)...)
		}
	}
	return operations
}

// preconditions cover the flags of upstream's sidecars, and what each probe and hook calls. A probe that a
// chart adds later would be left on /healthz.
func (c *container) preconditions(pointer string) (operations []manifest.Node) {
	for _, kind := range slices.Concat(probeKinds, hookKinds) {
		keys := []string{kind}
		if slices.Contains(hookKinds, kind) {
			keys = []string{"lifecycle", kind}
		}
		for _, action := range []string{"exec", "httpGet", "tcpSocket", "grpc", "sleep"} {
			if c.Get(keys...).Get(action).Exists() {
				keys = append(keys, action)
			}
		}
		operations = append(operations, expectAt(pointer, c.Node, keys...))
	}
	operations = slices.CompactFunc(operations, manifest.Node.Equal)

	if !slices.ContainsFunc(c.pod.sidecars, func(s *sidecar) bool { return s.container == c || s.livenessprobe == c }) {
		return operations
	}
	operations = append(operations, expectAt(pointer, c.Node, "command"), expectAt(pointer, c.Node, "args"))
	used := references(strings.Join(c.settings(), " "))
	for i, variable := range c.Items("env") {
		if slices.Contains(used, variable.Text("name")) {
			operations = append(operations, manifest.Expect(fmt.Sprintf("%s/env/%d", pointer, i), variable))
		}
	}
	return operations
}

// expectAt tests the value at a path of keys. If a key is missing, it tests that, since a test cannot go further.
func expectAt(pointer string, value manifest.Node, keys ...string) manifest.Node {
	for _, key := range keys {
		if pointer, value = pointer+"/"+key, value.Get(key); !value.Exists() {
			break
		}
	}
	return manifest.Expect(pointer, value)
}
