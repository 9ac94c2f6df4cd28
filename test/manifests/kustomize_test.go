package manifests

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// These tests are not parallel: they mostly compute, and would slow down the pods of the others.

const bothComponents = "components: [swap-image, drop-livenessprobe]"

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
		"a new container":   {"      volumes:", "        - {name: last, image: last}\n      volumes:"},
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

	updated := replace(t, manifest, ":upstream", ":newer", "sample-plugin:local", "sample-plugin:newer")
	if got, want := mustKustomize(t, updated, patches), mustKustomize(t, migrate(t, updated), ""); got != want {
		t.Errorf("with newer images, the patches give:\n%s\nwant:\n%s", got, want)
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

func TestDropLivenessprobeConvertsOrFails(t *testing.T) {
	manifest := upstreamChart(t, "csi-node", "port=9808")
	for name, edits := range map[string][]string{
		"a port with a protocol":  {},
		"a port with none":        {", protocol: TCP}", "}"},
		"ports with and without":  {", protocol: TCP}", "}, {containerPort: 8080, protocol: TCP}"},
		"a port that is implicit": {"{name: healthz, containerPort: 9808, protocol: TCP}", ""},
		"a StatefulSet":           {"kind: DaemonSet", "kind: StatefulSet"},
	} {
		t.Run(name, func(t *testing.T) {
			out := mustKustomize(t, replace(t, manifest, edits...), bothComponents)
			if strings.Contains(out, "liveness-probe") || strings.Count(out, "containerPort: 9808") != 1 || strings.Count(out, "/healthz/driver") != 3 {
				t.Errorf("it is not converted:\n%s", out)
			}
			validatePods(t, out)
		})
	}

	for _, edits := range [][]string{{"name: liveness-probe", "name: other"}, {"{name: csi-node, namespace", "{name: other, namespace"}} {
		if out, err := kustomize(t, replace(t, manifest, edits...), bothComponents); err == nil {
			t.Errorf("with %q, the component still applies:\n%s", edits[1], out)
		}
	}
}
