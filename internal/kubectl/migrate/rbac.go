package migrate

import (
	"cmp"
	"slices"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

const (
	rbacGroup   = "rbac.authorization.k8s.io"
	role        = "Role"
	clusterRole = "ClusterRole"

	// The label on every object that a migration adds.
	createdByLabel, createdBy = "app.kubernetes.io/created-by", "kubectl-registrar"
)

func rule(group, resource string, verbs ...string) manifest.Node {
	return manifest.Map().Set("apiGroups", manifest.Strings(group)).Set("resources", manifest.Strings(resource)).
		Set("verbs", manifest.Strings(verbs...))
}

func withNames(rule manifest.Node, names []string) manifest.Node {
	if len(names) > 0 {
		rule.Set("resourceNames", manifest.Strings(names...))
	}
	return rule
}

// clusterName names a cluster-scoped object of the account. A namespace has no dots, so no two accounts share a name.
func (a account) clusterName(feature string) string {
	return "registrar-" + feature + "." + a.namespace + "." + a.name
}

// grant adds a Role or ClusterRole and its binding, and returns the role.
func (a account) grant(kind, feature string, rules ...manifest.Node) manifest.Node {
	name := "registrar-" + feature + "." + a.name
	subject := manifest.Map().Set("kind", manifest.String("ServiceAccount")).Set("name", manifest.String(a.name))
	if kind == clusterRole { // a RoleBinding's subject is in the binding's namespace by default
		name = a.clusterName(feature)
		subject.Set("namespace", manifest.String(a.namespace))
	}
	granted := a.add(a.newObject(rbacGroup+"/v1", kind, name).Set("rules", manifest.List(rules...)))
	reference := manifest.Map().Set("apiGroup", manifest.String(rbacGroup)).Set("kind", manifest.String(kind)).Set("name", manifest.String(name))
	a.add(a.newObject(rbacGroup+"/v1", kind+"Binding", name).Set("roleRef", reference).Set("subjects", manifest.List(subject)))
	return granted
}

// isNamedBy reports whether a binding has the account itself as a subject. A namespace that is left out may be any.
func (a account) isNamedBy(binding manifest.Object) bool {
	return slices.ContainsFunc(binding.Items("subjects"), func(subject manifest.Node) bool {
		if subject.Text("kind") == "User" {
			return subject.Text("name") == a.String()
		}
		namespace := cmp.Or(subject.Text("namespace"), binding.Text("metadata", "namespace"))
		return subject.Text("kind") == "ServiceAccount" && subject.Text("name") == a.name &&
			(namespace == a.namespace || namespace == "" || a.namespace == "")
	})
}

func (a account) isInGroupOf(binding manifest.Object) bool {
	groups := []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + a.namespace}
	return slices.ContainsFunc(binding.Items("subjects"), func(subject manifest.Node) bool {
		return subject.Text("kind") == "Group" && slices.Contains(groups, subject.Text("name"))
	})
}

// String returns the account's user name.
func (a account) String() string { return "system:serviceaccount:" + a.namespace + ":" + a.name }

// nodeRules returns the input's rules that give the account access to Nodes, apart from those that our policy limits.
// isComplete is false if the account or one of its roles is defined elsewhere.
func (a account) nodeRules() (rules []manifest.Node, isComplete bool) {
	isComplete = a.in.find("ServiceAccount", a.name).Exists()
	for _, binding := range a.in.bindings {
		if binding.Text("kind") != "ClusterRoleBinding" || !a.isNamedBy(binding) && !a.isInGroupOf(binding) {
			continue
		}
		bound := a.in.find(clusterRole, binding.Text("roleRef", "name"))
		if !bound.Exists() && binding.Text("roleRef", "name") == "cluster-admin" {
			rules = append(rules, rule("*", "*", "*"))
		}
		isComplete = isComplete && bound.Exists() && !bound.Get("aggregationRule").Exists()
		for _, r := range bound.Items("rules") {
			if covers(r, "apiGroups", "") && covers(r, "resources", "nodes") && !slices.Contains(texts(r.Items("verbs")), confinedVerb) {
				rules = append(rules, r)
			}
		}
	}
	return rules, isComplete
}

// covers reports whether one of a rule's lists has a value or the wildcard.
func covers(rule manifest.Node, list, value string) bool {
	values := texts(rule.Items(list))
	return slices.Contains(values, value) || slices.Contains(values, "*")
}
