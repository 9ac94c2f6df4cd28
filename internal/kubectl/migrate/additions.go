package migrate

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// kustomizeAdditions returns the fields of a kustomization that create objects, without a second file.
func kustomizeAdditions(objects []manifest.Object) (string, error) {
	result := manifest.Map()
	for _, object := range objects {
		var operations []manifest.Node
		for _, key := range object.Keys() {
			operations = append(operations, manifest.Operation("add", "/"+key, object.Get(key)))
		}
		patch, err := manifest.List(operations...).YAML()
		if err != nil {
			return "", err
		}
		name := strings.ToLower(strings.NewReplacer(" ", ".", "/", ".").Replace(object.String()))
		result.Append("patches", manifest.Map().Set("target", selector("ConfigMap", regexp.QuoteMeta(name))).Set("patch", manifest.String(patch)))
		result.Append("configMapGenerator", generator(name, origin(object)))

		switch object.Text("kind") {
		case "ClusterRoleBinding":
			// Kustomize moves a subject only with a ServiceAccount that is in the build, and has named its namespace.
			// So a ConfigMap, which the build leaves out, is moved in its place.
			marker := generator(name+".namespace", manifest.MustParse(`config.kubernetes.io/local-config: "true"`))
			result.Append("configMapGenerator", marker.Set("namespace", object.Items("subjects")[0].Get("namespace")))
			result.Append("replacements", replacement(selector("ConfigMap", marker.Text("name")), "metadata.namespace", object, "subjects.0.namespace"))
		case "ValidatingAdmissionPolicyBinding": // kustomize 5.0 does not know this reference
			policy := selector("ValidatingAdmissionPolicy", object.Text("spec", "policyName"))
			result.Append("replacements", replacement(policy, "metadata.name", object, "spec.policyName"))
		}
	}
	return result.YAML()
}

// origin returns the annotations in which kustomize records what an object first was. Without them a binding would
// count as a ConfigMap, and would not follow its role and its account to a new name.
func origin(object manifest.Object) manifest.Node {
	const prefix = "internal.config.kubernetes.io/previous"
	return manifest.Map().Set(prefix+"Kinds", object.Get("kind")).Set(prefix+"Names", object.Get("metadata", "name")).
		Set(prefix+"Namespaces", manifest.String(cmp.Or(object.Text("metadata", "namespace"), "default")))
}

func generator(name string, annotations manifest.Node) manifest.Node {
	options := manifest.Map().Set("disableNameSuffixHash", manifest.Bool(true)).Set("annotations", annotations)
	return manifest.Map().Set("name", manifest.String(name)).Set("options", options)
}

func selector(kind, name string) manifest.Node {
	return manifest.Map().Set("kind", manifest.String(kind)).Set("name", manifest.String(name))
}

// replacement copies a field into an object, after the kustomization has renamed and moved its objects.
func replacement(source manifest.Node, from string, object manifest.Object, to string) manifest.Node {
	target := manifest.Map().Set("select", selector(object.Text("kind"), object.Text("metadata", "name"))).Set("fieldPaths", manifest.Strings(to))
	return manifest.Map().Set("source", source.Set("fieldPath", manifest.String(from))).Set("targets", manifest.List(target))
}
