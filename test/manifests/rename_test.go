package manifests

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// It is not parallel: every copy of the policy limits every sidecar, so another test's copy would hide a fault of this one.
func TestTaintPolicySurvivesRenaming(t *testing.T) {
	const set = daemonSet("sample")
	set.taintNode(t, "PreferNoSchedule")
	removeTaint := []string{"taint", "node", node.Name, set.taintKey() + "-", "--dry-run=server"}
	addLabel := []string{"label", "node", node.Name, "a=b", "--dry-run=server"}
	node.Apply(t, `{kind: ClusterRoleBinding, apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: other},
  roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: admin, namespace: default}]}`)

	for _, rename := range []string{"namespace: default", "namePrefix: my-", "nameSuffix: -two"} {
		t.Run(rename, func(t *testing.T) {
			dir := copyManifests(t) + "/migrate"
			write(t, dir+"/kustomization.yaml", "resources: [../variants/startup-taint]\n"+rename)
			objects := strings.Split(node.Kubectl(t, "kustomize", dir), "\n---\n")
			find := func(kind string) int {
				return slices.IndexFunc(objects, func(object string) bool { return strings.Contains(object, "\nkind: "+kind+"\n") })
			}
			var account, policy struct {
				Metadata struct{ Name, Namespace string }
			}
			testutil.Check(t, yaml.Unmarshal([]byte(objects[find("ServiceAccount")]), &account))
			testutil.Check(t, yaml.Unmarshal([]byte(objects[find("ValidatingAdmissionPolicy")]), &policy))
			name, ns := account.Metadata.Name, account.Metadata.Namespace
			// A token needs only a pod object that names the node, so this one never starts.
			objects[find("DaemonSet")] = fmt.Sprintf(`{kind: Pod, apiVersion: v1, metadata: {name: %s, namespace: %s}, spec: {nodeName: %s,
  serviceAccountName: %[1]s, terminationGracePeriodSeconds: 0, containers: [{name: a, image: none, imagePullPolicy: Never}]}}`,
				name, ns, node.Name)
			node.Apply(t, strings.Join(objects, "\n---\n"))
			token := node.Kubectl(t, "create", "token", name, "-n", ns, "--bound-object-kind=Pod", "--bound-object-name="+name)
			asSidecar := "--token=" + strings.TrimSpace(token)

			testutil.Await(t, node.Timeout, func() error {
				err := pipe("", "kubectl", append(addLabel, asSidecar)...)
				if !strings.Contains(fmt.Sprint(err), "ValidatingAdmissionPolicy '"+policy.Metadata.Name+"'") {
					return fmt.Errorf("adding a label gives %v, want a refusal by the policy", err) //nolint:errorlint // it may be nil
				}
				return nil
			})
			node.Kubectl(t, append(removeTaint, asSidecar)...)
			node.Kubectl(t, append(addLabel, "--as=system:serviceaccount:default:admin")...)
			node.Kubectl(t, append(addLabel, "--as=system:serviceaccount:kube-system:node-controller")...)
		})
	}
}
