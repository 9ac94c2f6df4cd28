package migrate

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// The names by which the admission policy finds out, from RBAC, whom it limits and which taints they may remove.
const (
	confinedVerb  = "only-remove-taints"
	taintResource = "nodes/taints"
)

// maxTaintKeys is how many taints the policy lets one request remove.
const maxTaintKeys = 6

// taintPolicy is the spec of the policy in manifests/components/startup-taint.
//
//go:embed taintpolicy.yaml
var taintPolicy string

// enableStartupTaint adds the keys to those that the sidecar has already.
func (s *sidecar) enableStartupTaint(a account, added []string) error {
	var values []string
	for _, f := range s.flags().flags {
		if f.name == "startup-taint" {
			values = append(values, s.expand(f.value))
		}
	}
	had, err := parseTaintKeys(values)
	if err != nil {
		return fmt.Errorf("the role needs the keys that the sidecar has already: %w", err)
	}
	added = slices.DeleteFunc(slices.Clone(added), func(key string) bool { return slices.Contains(had, key) })
	keys := slices.Concat(had, added)
	if len(keys) > maxTaintKeys {
		return fmt.Errorf("it would have %d taint keys, and the admission policy allows %d; use fewer", len(keys), maxTaintKeys)
	}
	if len(added) > 0 {
		last := s.flags().value("startup-taint")
		s.setFlag("startup-taint", strings.TrimPrefix(last+","+strings.Join(added, ","), ","))
	}
	for _, key := range keys {
		s.pod.tolerate(key)
	}
	return a.grantTaintRemoval(keys, len(added) > 0)
}

// tolerate lets the pod run on a node with the taint, whatever its value and effect.
func (w *workload) tolerate(key string) {
	tolerates := func(effect string) bool {
		return slices.ContainsFunc(w.spec.Items("tolerations"), func(t manifest.Node) bool {
			return t.Text("operator") == "Exists" && !t.Get("tolerationSeconds").Exists() &&
				slices.Contains([]string{"", key}, t.Text("key")) && slices.Contains([]string{"", effect}, t.Text("effect"))
		})
	}
	if !tolerates("NoSchedule") || !tolerates("NoExecute") {
		w.spec.Append("tolerations", manifest.Map().Set("key", manifest.String(key)).Set("operator", manifest.String("Exists")))
		w.changed("added a toleration for %s", key)
	}
}

// grantTaintRemoval lets the account patch Nodes, and limits that with the policy unless the driver needs more.
func (a account) grantTaintRemoval(keys []string, isNew bool) error {
	const feature, apiVersion, kind = "startup-taint", "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"
	name := a.clusterName(feature)
	hasPolicy := a.in.find(kind, name).Exists()
	verbs := []string{"get", "list", "watch", "patch"}
	rules, isComplete := a.nodeRules()
	writes := slices.DeleteFunc(slices.Clone(rules), func(r manifest.Node) bool {
		return !covers(r, "verbs", "patch") && !covers(r, "verbs", "update")
	})
	if len(writes) > 0 {
		isLimited := func(r manifest.Node) bool { return len(r.Items("resourceNames")) > 0 }
		if !slices.ContainsFunc(writes, func(r manifest.Node) bool { return !isLimited(r) }) {
			return errors.New("its account may change some Nodes by name, which the admission policy would block; leave out --startup-taint")
		}
		verbs = slices.DeleteFunc(verbs, func(verb string) bool {
			return slices.ContainsFunc(rules, func(r manifest.Node) bool { return covers(r, "verbs", verb) && !isLimited(r) })
		})
		if len(verbs) > 0 {
			a.grant(clusterRole, "nodes", rule("", "nodes", verbs...))
		}
		if hasPolicy {
			a.pod.warn("the account %s may change every Node, so the admission policy blocks the driver; "+
				"remove every object with the name %s, and migrate again", a.name, name)
		} else if isNew {
			a.pod.warn("the account %s may already change every Node, so it gets no admission policy, which would block the driver; "+
				"if the driver removes a startup taint itself, use another key", a.name)
		}
		return nil
	}
	if !hasPolicy && !isComplete {
		a.pod.warn("the input lacks the account %s or some of its roles, and the admission policy would block a driver that patches Nodes; "+
			"before you apply this, check that kubectl auth can-i patch nodes --as=%s says no, "+
			"or else add its roles and bindings to the input", a.name, a)
	}

	// The policy comes first, so that kubectl applies it before the permission.
	a.add(a.newObject(apiVersion, kind, name).Set("spec", manifest.MustParse(taintPolicy)))
	binding := manifest.Map().Set("policyName", manifest.String(name)).Set("validationActions", manifest.Strings("Deny"))
	a.add(a.newObject(apiVersion, kind+"Binding", name).Set("spec", binding))

	granted := a.grant(clusterRole, feature, rule("", "nodes", append(verbs, confinedVerb)...))
	missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return slices.ContainsFunc(granted.Items("rules"), func(r manifest.Node) bool { return covers(r, "resourceNames", key) })
	})
	if len(missing) > 0 {
		granted.Append("rules", withNames(rule("", taintResource, "remove"), missing))
		a.pod.changed("allowed the account to remove %s", strings.Join(missing, " and "))
	}
	return nil
}
