package migrate_test

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/kubectl/migrate"
)

const image = "registry.example/registrar:v1"

var update = flag.Bool("update", false, "write the results to testdata/migrated")

func execute(in io.Reader, args ...string) (stdout, stderr string, err error) {
	var out, errOut bytes.Buffer
	cmd := migrate.NewCommand(in, &out, &errOut)
	cmd.SilenceErrors = true
	cmd.SetArgs(append([]string{}, args...))
	err = cmd.Execute()
	return out.String(), errOut.String(), err
}

// convert migrates the input, and checks that a second pass changes nothing.
func convert(t *testing.T, input string, flags ...string) (output, report string) {
	t.Helper()
	flags = append([]string{"--image", image}, flags...)
	output, report, err := execute(strings.NewReader(input), flags...)
	if err != nil {
		t.Fatal(err)
	}
	if again, report, err := execute(strings.NewReader(output), flags...); again != output || strings.Contains(report, "\n  ") {
		t.Errorf("a second pass gives %v\n%s\n%s\nwant no change to:\n%s", err, report, again, output)
	}
	return output, report
}

// expectError checks that the command fails with every one of the texts, and prints no manifests.
func expectError(t *testing.T, input string, args []string, texts ...string) {
	t.Helper()
	output, _, err := execute(strings.NewReader(input), args...)
	if err == nil || output != "" {
		t.Fatalf("got the error %v and the output:\n%.2000s", err, output)
	}
	expectContains(t, err.Error(), texts...)
}

func expectContains(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func layouts(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.yaml")
	if len(paths) == 0 {
		t.Fatal("testdata has no layouts")
	}
	return paths
}

// Each file in testdata is laid out as some published driver is. The expected result ends with the
// report, as comments. test/manifests checks the same files against the API server and kustomize.
func TestLayouts(t *testing.T) {
	for _, path := range layouts(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got, report := convert(t, read(t, path))
			got += "---\n"
			for line := range strings.Lines(report) {
				got += "# " + line
			}
			expected := filepath.Join("testdata", "migrated", filepath.Base(path))
			if *update {
				if err := os.WriteFile(expected, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if got != read(t, expected) {
				t.Errorf("the result differs from %s; run with -update and read the diff:\n%s", expected, got)
			}
		})
	}
}

func TestExampleManifestsNeedNoChange(t *testing.T) {
	for _, dir := range []string{"csi-driver", "device-plugin", "dra-driver", "variants/windows", "variants/windows-hostprocess"} {
		input := strings.ReplaceAll(read(t, "../../../manifests/"+dir+"/daemonset.yaml"), "localhost/registrar:local", image)
		if output, report := convert(t, input); output != input || !strings.Contains(report, "already migrated") {
			t.Errorf("%s: %s", dir, report)
		}
	}
}

// Any input gives an error and no output, or output that a second pass leaves as it is.
func FuzzMigrate(f *testing.F) {
	for _, path := range layouts(f) {
		f.Add(read(f, path))
	}
	f.Fuzz(func(t *testing.T, input string) {
		if output, _, err := execute(strings.NewReader(input), "--image", image, "-o", "kustomize"); err != nil && output != "" {
			t.Errorf("got both %v and:\n%s", err, output)
		}
		if _, _, err := execute(strings.NewReader(input), "--image", image); err == nil {
			convert(t, input)
		}
		if _, _, err := execute(strings.NewReader(input), append([]string{"--image", image}, allFeatures...)...); err == nil {
			convert(t, input, allFeatures...)
		}
		if _, _, err := execute(strings.NewReader(input), "--image", image, surge); err == nil {
			convert(t, input, surge)
		}
	})
}
