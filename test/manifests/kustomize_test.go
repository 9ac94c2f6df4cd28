package manifests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// These tests are not parallel: they mostly compute, and would slow down the pods of the others.

// validatePods checks each workload's pod, also on the host network. The API server accepts a
// DaemonSet with a duplicate host port, and rejects only its pods.
func validatePods(t *testing.T, manifest string) {
	t.Helper()
	var pods strings.Builder
	for i, document := range strings.Split(manifest, "\n---\n") {
		var workload struct {
			Spec struct {
				Template struct{ Metadata, Spec map[string]any }
			}
		}
		testutil.Check(t, yaml.Unmarshal([]byte(document), &workload))
		pod := workload.Spec.Template
		for j := 0; pod.Spec != nil && j < 2; j++ {
			pod.Metadata["name"] = fmt.Sprintf("dry-run-%d-%d", i, j)
			testutil.Check(t, json.NewEncoder(&pods).Encode(map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": pod.Metadata, "spec": pod.Spec}))
			pod.Spec["hostNetwork"] = true
		}
	}
	testutil.Check(t, pipe(pods.String(), "kubectl", "create", "--dry-run=server", "--validate=strict", "-f", "-"))
}

func TestLayoutsGiveValidPodsAndEqualPatches(t *testing.T) {
	paths, _ := filepath.Glob("../../internal/kubectl/migrate/testdata/*.yaml")
	if len(paths) == 0 {
		t.Fatal("found no layouts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			input := read(t, path)
			build := func(flags ...string) string {
				want := mustKustomize(t, migrate(t, input, flags...), "")
				if got := mustKustomize(t, input, migrate(t, input, append(flags, "-o", "kustomize")...)); got != want {
					t.Errorf("with %q, the patches give:\n%s\nwant:\n%s", flags, got, want)
				}
				return want
			}
			validatePods(t, build())
			if filepath.Base(path) == "windows.yaml" { // it has three workloads
				build(append(daemonSet("any").features(), "-n", namespace)...)
			}
		})
	}
}

func TestPatchesFailWhenTheChartChanges(t *testing.T) {
	manifest := upstreamChart(t, "changing", "port=9808")
	patches := migrate(t, manifest, "-o", "kustomize")

	for name, edits := range map[string][]string{
		"another name":      {"{name: changing, namespace", "{name: renamed, namespace"},
		"another kind":      {"kind: DaemonSet", "kind: StatefulSet"},
		"another namespace": {"namespace: kube-system", "namespace: storage"},
		"another port":      {"--health-port=9808", "--health-port=9900"},
		"another network":   {"hostNetwork: false", "hostNetwork: true"},
		"a new hook":        {"securityContext: {privileged: true}", "lifecycle: {postStart: {httpGet: {path: /healthz, port: healthz}}}\n          securityContext: {privileged: true}"},
		"a grace period":    {"hostNetwork: false", "hostNetwork: false\n      terminationGracePeriodSeconds: 5"},
		"a surge update":    {"  template:", "  updateStrategy: {rollingUpdate: {maxSurge: 1}}\n  template:"},
		"a new driver name": {"name: csi-driver", "name: plugin"},
		"a new probe name":  {"name: liveness-probe", "name: probe"},
		"another socket":    {"value: /csi/csi.sock", "value: /csi/other.sock"},
	} {
		if out, err := kustomize(t, replace(t, manifest, edits...), patches); err == nil {
			t.Errorf("with %s, the patches still apply:\n%s", name, out)
		}
	}

	withFeatures := migrate(t, manifest, append(daemonSet("changing").features(), "-o", "kustomize")...)
	for _, field := range []string{"serviceAccountName: own", "tolerations: [{key: new}]"} {
		if out, err := kustomize(t, replace(t, manifest, "      containers:", "      "+field+"\n      containers:"), withFeatures); err == nil {
			t.Errorf("the patches overwrite %s:\n%s", field, out)
		}
	}
}

func TestPatchesOutlastOtherChanges(t *testing.T) {
	manifest := upstreamChart(t, "changing", "port=9808")
	updated := replace(t, manifest,
		":upstream", ":newer", "sample-plugin:local", "sample-plugin:newer",
		"$(CSI_ENDPOINT)]", "$(CSI_ENDPOINT), --max-volumes=9]",
		"securityContext: {privileged: true}", "securityContext: {privileged: true}\n          resources: {limits: {memory: 1Gi}}",
		"failureThreshold: 20", "failureThreshold: 5")
	const added = "        - {name: added, image: added}\n"
	for _, flags := range [][]string{nil, {"--surge"}} {
		patches := migrate(t, manifest, append(flags, "-o", "kustomize")...)
		got := mustKustomize(t, replace(t, updated, "      containers:\n", "      containers:\n"+added), patches)
		// The containers that the patches name come first.
		if want := mustKustomize(t, migrate(t, replace(t, updated, "      volumes:", added+"      volumes:"), flags...), ""); got != want {
			t.Errorf("with %q, the patches give:\n%s\nwant:\n%s", flags, got, want)
		}
	}
}

func TestAddedObjectsFollowARenaming(t *testing.T) {
	const rename = "namePrefix: my-\nnameSuffix: -two\nnamespace: other\n"
	chart := upstreamChart(t, "renamed", "port=9808")
	withAccount := replace(t, chart, "      containers:", "      serviceAccountName: own\n      containers:")
	for name, c := range map[string]struct{ manifest, base, overlay string }{
		"a new account":             {chart, rename, ""},
		"a new one, in an overlay":  {chart, "", rename},
		"the chart's account":       {withAccount + "\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: own, namespace: kube-system}}", rename, ""},
		"an account from elsewhere": {withAccount, rename, ""},
		"a chart with no namespace": {replace(t, chart, ", namespace: kube-system", ""), rename, ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			testutil.Check(t, os.Mkdir(dir+"/base", 0o700))
			patches := migrate(t, c.manifest, append(daemonSet("renamed").features(), "-n", namespace, "-o", "kustomize")...)
			write(t, dir+"/base/input.yaml", c.manifest)
			write(t, dir+"/base/kustomization.yaml", "resources: [input.yaml]\n"+c.base+patches)
			write(t, dir+"/kustomization.yaml", "resources: [base]\n"+c.overlay)
			built := node.Kubectl(t, "kustomize", dir)
			if strings.Contains(built, "kind: ConfigMap") || strings.Contains(built, "config.kubernetes.io") {
				t.Errorf("the build has leftovers:\n%s", built)
			}
			expectBindingsToHold(t, built)
		})
	}
}

// expectBindingsToHold checks that the three role bindings join a role of the build to the DaemonSet's account.
func expectBindingsToHold(t *testing.T, built string) {
	t.Helper()
	type reference struct{ Kind, Name, Namespace string }
	var account reference
	var roles, subjects []reference
	exists := map[reference]bool{}
	for document := range strings.SplitSeq(built, "\n---\n") {
		var o struct {
			Kind              string
			Metadata, RoleRef reference
			Subjects          []reference
			Spec              struct {
				Template struct {
					Spec struct{ ServiceAccountName string }
				}
			}
		}
		testutil.Check(t, yaml.Unmarshal([]byte(document), &o))
		exists[reference{Kind: o.Kind, Name: o.Metadata.Name}] = true
		if o.Kind == "DaemonSet" {
			account = reference{"ServiceAccount", o.Spec.Template.Spec.ServiceAccountName, o.Metadata.Namespace}
		}
		for _, subject := range o.Subjects {
			subject.Namespace = cmp.Or(subject.Namespace, o.Metadata.Namespace)
			roles, subjects = append(roles, o.RoleRef), append(subjects, subject)
		}
	}
	if !slices.Equal(subjects, []reference{account, account, account}) || slices.ContainsFunc(roles, func(r reference) bool { return !exists[r] }) {
		t.Errorf("the bindings give %v to %v, and the pods run as %v:\n%s", roles, subjects, account, built)
	}
}

func TestPatchesAddATaintKeyToAMigratedDriver(t *testing.T) {
	manifest := migrate(t, upstreamChart(t, "keys", "port=9808"), "--startup-taint=first")
	got := mustKustomize(t, manifest, migrate(t, manifest, "--startup-taint=second", "-o", "kustomize"))
	if want := mustKustomize(t, migrate(t, manifest, "--startup-taint=second"), ""); got != want {
		t.Errorf("the patches give:\n%s\nwant:\n%s", got, want)
	}
}

func TestSwapImageChangesOnlyTheImage(t *testing.T) {
	manifest := upstreamChart(t, "any", "registrarImage=registry.example/csi-node-driver-registrar:v2@sha256:00")
	want := mustKustomize(t, upstreamChart(t, "any", "registrarImage="+node.RegistrarImage), "")
	if got := mustKustomize(t, manifest, "components: [swap-image]"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
