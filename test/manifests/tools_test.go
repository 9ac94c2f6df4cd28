package manifests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// Where .ci/install puts the two major versions of Helm.
const (
	helm3 = "/opt/helm3/bin/helm"
	helm4 = "/opt/lint/bin/helm"
)

func pluginPath() string {
	return filepath.Join(os.Getenv("NODE_IMAGES"), strings.ReplaceAll(pluginImage.Name, "/", "_"), pluginImage.Paths[0])
}

// migrate runs kubectl registrar migrate.
func migrate(t *testing.T, input string, args ...string) string {
	t.Helper()
	out, err := filter(input, pluginPath(), append([]string{"migrate", "--image", node.RegistrarImage}, args...)...)
	testutil.Check(t, err)
	return out
}

// kustomize builds a manifest with more fields for its kustomization, next to the components in manifests/migrate.
func kustomize(t *testing.T, manifest, fields string) (string, error) {
	t.Helper()
	dir := copyManifests(t) + "/migrate"
	write(t, dir+"/input.yaml", manifest)
	write(t, dir+"/kustomization.yaml", "resources: [input.yaml]\n"+fields)
	return filter("", "kubectl", "kustomize", dir)
}

// nullField matches a key with no value, which a merge patch drops and the API server ignores.
var nullField = regexp.MustCompile(`(?m)^ *\w+: null\n`)

func mustKustomize(t *testing.T, manifest, fields string) string {
	t.Helper()
	out, err := kustomize(t, manifest, fields)
	testutil.Check(t, err)
	return nullField.ReplaceAllString(out, "")
}

// newHelm returns a function that runs Helm with plugins of its own, and kubectl-registrar on its PATH.
func newHelm(t *testing.T, program string) func(args ...string) string {
	t.Helper()
	home := t.TempDir()
	testutil.Check(t, os.Symlink(pluginPath(), home+"/kubectl-registrar"))
	return func(args ...string) string {
		t.Helper()
		return node.Run(t, "env", append([]string{"HOME=" + home, "HELM_DATA_HOME=" + home, "PATH=" + home + ":" + os.Getenv("PATH"), program}, args...)...)
	}
}

// upstreamChart renders a driver that has node-driver-registrar and livenessprobe.
func upstreamChart(t *testing.T, name daemonSet, values string) string {
	t.Helper()
	return node.Run(t, helm4, "template", string(name), "testdata/upstream-chart", "--set", values)
}
