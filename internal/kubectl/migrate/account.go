package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

const (
	tokenVolume = "registrar-token"
	tokenDir    = "/var/run/secrets/kubernetes.io/serviceaccount"
)

// account is the service account of a workload's pods.
type account struct {
	in   *input
	pod  *workload
	name string
	// namespace is empty if neither the workload nor the user has given one.
	namespace string
}

// ownAccount returns the pod's service account. A pod that runs as the namespace's default account gets a new one,
// because every other pod that names no account would share the permissions.
func (w *workload) ownAccount(in *input, namespace string) (account, error) {
	a := account{
		in: in, pod: w,
		name:      cmp.Or(w.spec.Text("serviceAccountName"), w.spec.Text("serviceAccount"), "default"),
		namespace: cmp.Or(w.Text("metadata", "namespace"), namespace),
	}
	if a.name != "default" {
		return a, nil
	}
	if i := slices.IndexFunc(in.bindings, a.isNamedBy); i >= 0 {
		return a, fmt.Errorf("the pod runs as the default account, which must get no more permissions and has some from %s; "+
			"give the pod a service account of its own, and bind that", in.bindings[i])
	}
	if w.Text("metadata", "name") == "" {
		return a, errors.New("it has no metadata.name, after which to name its service account; add one")
	}

	a.name = w.Text("metadata", "name") + "-registrar"
	a.add(a.newObject("v1", "ServiceAccount", a.name))
	// The API server copies each of these fields to the other, so a rollback that removed only one would get it back.
	w.spec.Set("serviceAccountName", manifest.String(a.name)).Set("serviceAccount", manifest.String(a.name))
	// A driver that has permissions through a group keeps them, and so needs a token.
	if !w.spec.Get("automountServiceAccountToken").Exists() && !slices.ContainsFunc(in.bindings, a.isInGroupOf) {
		w.spec.Set("automountServiceAccountToken", manifest.Bool(false))
	}
	w.changed("set the service account to %s; the pod loses any permissions and image pull secrets of the default account", a.name)
	return a, nil
}

// mountToken gives the sidecar a token, whether or not the other containers get one.
func (s *sidecar) mountToken() {
	if slices.ContainsFunc(s.Items("volumeMounts"), func(m manifest.Node) bool { return cleanPath(m.Text("mountPath")) == tokenDir }) {
		return
	}
	if !slices.ContainsFunc(s.pod.spec.Items("volumes"), func(v manifest.Node) bool { return v.Text("name") == tokenVolume }) {
		s.pod.spec.Append("volumes", manifest.MustParse(`
name: `+tokenVolume+`
projected:
  sources:
    - serviceAccountToken: {path: token}
    - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}`))
	}
	s.Append("volumeMounts", manifest.MustParse("{name: "+tokenVolume+", mountPath: "+tokenDir+", readOnly: true}"))
	s.changed("mounted the service account's token")
}

// passNodeName is for Kubernetes before 1.30, whose tokens do not name the Node.
func (s *sidecar) passNodeName() {
	if !s.flags().has("node-name") && !s.variable("NODE_NAME").Exists() && !s.variable("KUBE_NODE_NAME").Exists() {
		s.Append("env", manifest.MustParse("{name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}"))
		s.changed("added the variable NODE_NAME")
	}
}

// newObject starts an object for the account. A namespaced one goes where the workload goes: if only the workload's
// namespace were left to kubectl or Helm, its pods might not find their account.
func (a account) newObject(apiVersion, kind, name string) manifest.Node {
	metadata := manifest.Map().Set("name", manifest.String(name))
	isNamespaced := kind == "ServiceAccount" || strings.HasPrefix(kind, role)
	if namespace := a.pod.Text("metadata", "namespace"); isNamespaced && namespace != "" {
		metadata.Set("namespace", manifest.String(namespace))
	}
	metadata.Set("labels", manifest.Map().Set(createdByLabel, manifest.String(createdBy)))
	return manifest.Map().Set("apiVersion", manifest.String(apiVersion)).Set("kind", manifest.String(kind)).Set("metadata", metadata)
}

// add puts an object in the output and returns it. If an earlier pass or another workload has done that, it returns that one.
func (a account) add(object manifest.Node) manifest.Node {
	for _, existing := range a.in.objects {
		namespace := existing.Text("metadata", "namespace")
		if existing.Text("kind") == object.Text("kind") && existing.Text("metadata", "name") == object.Text("metadata", "name") &&
			(namespace == object.Text("metadata", "namespace") || namespace == a.namespace) {
			return existing.Node
		}
	}
	added := a.pod.Insert(object)
	a.in.objects = append(a.in.objects, added)
	a.pod.changed("added %s", added)
	a.pod.hasNewObjects = true
	return object
}
