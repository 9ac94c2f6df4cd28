package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// tokenOn returns a token of the plugin's account, as a pod on that node gets it.
func (p *plugin) tokenOn(nodeName string) string {
	pod := p.ID + "-" + nodeName
	node.Apply(p.t, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q}, "spec": {"nodeName": %q, "serviceAccountName": %q,
		"containers": [{"name": "pause", "image": "localhost/pause:local"}]}}`, pod, nodeName, p.ID))
	return strings.TrimSpace(node.Kubectl(p.t, "create", "token", p.ID, "--bound-object-kind=Pod", "--bound-object-name="+pod))
}

// tryPatch sends a JSON patch as a dry run, which goes through admission and leaves the shared Node unchanged.
// In the patch, <KEY> stands for the position of the taint with that key.
func tryPatch(t *testing.T, token, patch string, flags ...string) (out string, allowed bool) {
	for {
		taints, filledIn := nodeTaints(t), patch
		for i, key := range taints {
			filledIn = strings.ReplaceAll(filledIn, "<"+key+">", fmt.Sprint("/spec/taints/", i))
		}
		args := append([]string{"--token", token, "patch", "node", node.Name, "--dry-run=server", "--type=json", "-p", "[" + filledIn + "]"}, flags...)
		text, err := exec.Command("kubectl", args...).CombinedOutput()
		if slices.Equal(taints, nodeTaints(t)) { // or else another test has moved them
			return string(text), err == nil
		}
	}
}

func TestPolicyAllowsOnlyTheRemovalOfOwnTaints(t *testing.T) {
	t.Parallel()
	p := newPlugin(t)
	first, foreign := p.taintKey(), p.Name+"/foreign"
	// Six are as many as one request may remove.
	own, taints := []string{first}, []string{first + harmless}
	for i := range 5 {
		own = append(own, fmt.Sprint(p.Name, "/own-", i))
		taints = append(taints, own[i+1]+"=value"+harmless)
	}
	rbac, err := os.ReadFile(shippedManifests + "/" + taintRBAC)
	testutil.Check(t, err)
	p.applyShipped(taintAccount, taintPolicy)
	node.Apply(t, strings.Replace(p.rename(string(rbac)), first, strings.Join(own, ", "), 1))
	addTaints(t, append(taints, foreign+harmless)...)
	token := p.tokenOn(node.Name)

	remove := func(key string) string { return `{"op": "remove", "path": "<` + key + `>"}` }
	add := func(path, value string) string {
		return `{"op": "add", "path": "` + path + `", "value": ` + value + `}`
	}
	cordon := add("/spec/unschedulable", "true")
	testutil.Await(t, node.Timeout, func() error {
		out, _ := tryPatch(t, token, cordon)
		return expect(strings.Contains(out, "ValidatingAdmissionPolicy"), "the policy is not in force: %s", out)
	})

	// It goes from the last position to the first, so that no removal moves a later one's taint.
	removeAll := func(keys ...string) string {
		var operations []string
		for _, key := range slices.Backward(nodeTaints(t)) {
			if slices.Contains(keys, key) {
				operations = append(operations, remove(key))
			}
		}
		return strings.Join(operations, ",")
	}
	for _, patch := range []string{remove(first), remove(own[1]), removeAll(own...)} {
		if out, allowed := tryPatch(t, token, patch); !allowed {
			t.Errorf("%s: %s", patch, out)
		}
	}
	expectRefusal := func(token, patch, want string, flags ...string) {
		t.Helper()
		if out, allowed := tryPatch(t, token, patch, flags...); allowed || !strings.Contains(out, want) {
			t.Errorf("%s %s: got %s, want a refusal with %q", patch, flags, out, want)
		}
	}
	for count := range len(own) + 1 {
		expectRefusal(token, removeAll(append([]string{foreign}, own[:count]...)...), "only remove its own")
	}
	for want, patches := range map[string][]string{
		"only remove its own": {
			`{"op": "remove", "path": "/spec/taints"}`,
			add("/spec/taints/-", `{"key": "new", "effect": "NoExecute"}`),
			add("/spec/taints/-", `{"key": "`+first+`", "effect": "NoExecute"}`),
			add("<"+first+">/effect", `"NoExecute"`),
			add("<"+foreign+">/value", `"changed"`),
		},
		"nothing in the spec": {cordon, remove(first) + "," + cordon, add("/spec/providerID", `"x://y"`), add("/spec/podCIDR", `"10.0.0.0/24"`)},
		"not change the metadata": {
			add("/metadata/labels/new", `"x"`),
			`{"op": "remove", "path": "/metadata/labels"}`,
			add("/metadata/annotations/new", `"x"`),
			add("/metadata/finalizers", `["example.com/x"]`),
			add("/metadata/generateName", `"x"`),
			add("/metadata/ownerReferences", `[{"apiVersion": "v1", "kind": "Namespace", "name": "x", "uid": "x"}]`),
		},
	} {
		for _, patch := range patches {
			expectRefusal(token, patch, want)
		}
	}
	expectRefusal(token, add("/status/capacity/pods", `"1"`), "forbidden", "--subresource=status")
	expectRefusal(p.tokenOn("elsewhere"), remove(first), "only the Node that its pod runs on")
	expectRefusal(strings.TrimSpace(node.Kubectl(t, "create", "token", p.ID)), remove(first), "only the Node that its pod runs on")

	testutil.Await(t, node.Timeout, func() error {
		var object struct {
			Status struct{ TypeChecking json.RawMessage }
		}
		testutil.Check(t, node.Get("/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/"+p.ID+"-startup-taint", &object))
		return expect(string(object.Status.TypeChecking) == "{}", "the result of type checking is %q, want no warning", object.Status.TypeChecking)
	})
}
