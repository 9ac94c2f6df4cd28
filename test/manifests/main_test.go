// Package manifests tests what is in manifests/ on a real cluster.
package manifests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registrar/registrar/test/node"
)

const manifests = "../../manifests"

// livenessprobeImage is the image's second tag.
const livenessprobeImage = node.RegistrarImage + "-livenessprobe"

// pluginImage is the monitor's image. The tests also run its program outside of pods.
var pluginImage = node.Image{Name: node.RegistrarImage + "-monitor", Source: "cmd/kubectl-registrar", Paths: []string{"/kubectl-registrar"}}

// Our own program stands in for the two upstream sidecars, unless the environment names them.
func TestMain(m *testing.M) {
	node.Main(m, pluginImage,
		node.Image{Name: livenessprobeImage, Source: "cmd/registrar", Paths: []string{"/livenessprobe"}},
		node.Image{
			Name: "localhost/livenessprobe:upstream", Paths: []string{"/livenessprobe"},
			Binary: os.Getenv("UPSTREAM_LIVENESSPROBE"), Source: "cmd/registrar",
		},
		node.Image{
			Name: "localhost/csi-node-driver-registrar:upstream", Paths: []string{"/csi-node-driver-registrar"},
			Binary: os.Getenv("UPSTREAM_REGISTRAR"), Source: "cmd/registrar",
		})
}

// render builds one of the kustomizations in manifests/.
func render(t *testing.T, dir string) string {
	t.Helper()
	return node.Kubectl(t, "kustomize", filepath.Join(manifests, dir))
}

// copyManifests returns a copy of manifests/ for a test to edit as a user would.
func copyManifests(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(manifests)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// replace takes pairs of old and new text. It fails if the old text is missing, so that no edit is silently skipped.
func replace(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("there is no %q to replace in:\n%s", pairs[i], text)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func edit(t *testing.T, path string, pairs ...string) {
	t.Helper()
	write(t, path, replace(t, read(t, path), pairs...))
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// pipe runs a program on the given input. Its error holds the program's output.
func pipe(input, program string, args ...string) error {
	_, err := filter(input, program, args...)
	return err
}

// filter is pipe, and returns the standard output.
func filter(input, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s%s", program, err, out, &stderr)
	}
	return string(out), err
}

// installed prefers the build of a program that .ci/install provides to the one on the PATH.
func installed(program string) string {
	for _, dir := range []string{"/opt/*/bin/", "/opt/*/usr/bin/"} {
		if paths, _ := filepath.Glob(dir + program); len(paths) > 0 {
			return paths[0]
		}
	}
	return program
}
