package cmd

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/registrar/registrar/internal/testing/testutil"
)

var update = flag.Bool("update", false, "write the reports in testdata")

// Each YAML file in testdata/v1 was saved from a really broken object on a real kubelet, and has lost only the objects of other tests.
// They are in version 1 of the format, which every later release must open: add files, but never change one.
// The first line of the report beside it has the question.
func TestSavedFiles(t *testing.T) {
	files, _ := filepath.Glob("testdata/v1/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no saved files")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			path := strings.TrimSuffix(file, ".yaml") + ".txt"
			want := strings.ReplaceAll(read(t, path), "\r\n", "\n")
			question, _, _ := strings.Cut(want, "\n")
			result := run(t, append(strings.Fields(strings.TrimPrefix(question, "$ kubectl registrar ")), "--from", file)...)
			if got := fmt.Sprintf("%s\n%s[exit status %d]\n", question, result.output, result.status); *update {
				testutil.Check(t, os.WriteFile(path, []byte(got), 0o644))
			} else if got != want {
				t.Errorf("got:\n%s\nwant:\n%s\nIf the change is right, run this test with -update.", got, want)
			}
		})
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	testutil.Check(t, err)
	return string(content)
}

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	testutil.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// dump returns what "kubectl get -o json" prints for these resources.
func (s *apiServer) dump(resources ...string) string {
	var items []string
	for _, resource := range resources {
		for _, object := range s.objects[resource] {
			encoded, err := object.MarshalJSON()
			testutil.Check(s.t, err)
			items = append(items, string(encoded))
		}
	}
	return `{"apiVersion": "v1", "items": [` + strings.Join(items, ",") + `], "kind": "List"}`
}

func TestOutputOfKubectl(t *testing.T) {
	s := newAPIServer(t, append(healthy("a"), boundClaim, diskVolume, appPod("a", usesClaim, creating), mountEvent("rpc error: wrong fs type", 0))...)
	whole := s.dump("pods", "persistentvolumeclaims", "persistentvolumes", "events", "nodes", "csinodes", "csidrivers", "daemonsets")
	fromPowerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(whole, "\n", "\r\n"))
	testutil.Check(t, err)
	for _, content := range []string{whole, fromPowerShell, "\ufeff" + whole} {
		run(t, "why", "db", "--from", write(t, content)).expect(1, "pass registration", "wrong fs type")
	}

	// A kind that the file lacks may exist all the same.
	run(t, "why", "db", "--from", write(t, s.dump("pods"))).expect(2, "unknown claim", "the file does not have", "!ClaimMissing")
	run(t, "why", "--from", write(t, s.dump("pods", "persistentvolumeclaims", "persistentvolumes"))).expect(2, "!DriverNot", "!KubeletSilent")
	run(t, "nodes", "--from", write(t, s.dump("nodes"))).expect(2, "list csinodes")

	// So may the driver's pod, if the file has only the pods of another namespace.
	s.objects["pods"] = s.objects["pods"][1:]
	run(t, "why", "db", "--from", write(t, s.dump("pods", "persistentvolumeclaims", "persistentvolumes", "nodes", "csinodes")+s.dump("daemonsets"))).
		expect(2, "unknown driver-pod", "!DriverPodMissing")
}

func TestFilesThatCannotBeRead(t *testing.T) {
	for content, text := range map[string]string{
		"":                                 "no object that the plugin reads",
		"NAME READY\ndb 0/1":               "not a Kubernetes object",
		"apiVersion: v1\nitems:\n- a: b\n": "may have been cut off",
		"apiVersion: v1\nkind: Pod\nmetadata: {name: db}\nspec: 3": "the Pod db",
		"apiVersion: v1\nkind: Pod\nspec: {}\nspec: {}":            `key "spec" already set`,
		"apiVersion: storage.k8s.io/v1\nkind: CSIDriver":           "a CSIDriver has no name",
		"apiVersion: kubectl-registrar/v2\nkind: Capture":          "format v2, and this release reads v1. Update the plugin",
	} {
		run(t, "why", "--from", write(t, content)).expect(2, "error: cannot read", text)
	}
	file := write(t, "kind: Pod")
	if run(t, "why", "--from", file, "--save", file).expect(2, "would overwrite"); read(t, file) != "kind: Pod" {
		t.Error("the file was changed")
	}
}

func TestSavedFileHasNoSecrets(t *testing.T) {
	const settings = `name: %s, command: [run, --password=SECRET.1], env: [{name: TOKEN, value: SECRET.2}, {name: DRIVER_NAME, value: %s}]`
	driver := strings.Replace(diskContainers, "name: driver", fmt.Sprintf(settings, "driver", disk), 1)
	const annotated = "annotations: {note: SECRET}"
	s := newAPIServer(t, append(healthy("a"), daemonSet("disk", driver, ""), daemonPod("disk", "a", driver, notReady), csiNode("a"),
		with(nodeObject("a", "linux", ""), annotated), with(boundClaim, annotated),
		strings.Replace(diskVolume, "volumeHandle:", "volumeAttributes: {key: SECRET}, volumeHandle:", 1),
		"kind: StorageClass\nmetadata: {name: fast}\nparameters: {key: SECRET}",
		with(strings.Replace(appPod("a", usesClaim, creating), "name: app", fmt.Sprintf(settings, "app", "SECRET"), 1), annotated))...)
	s.logs["disk-a/sidecar"] = "token is SECRET\n" + problemLine("NodeInfoFailed", "no credentials")
	for _, name := range []string{"saved.yaml", "saved.json"} {
		file := filepath.Join(t.TempDir(), name)
		s.run("why", "-A", "--save", file).expect(1, "NodeInfoFailed")
		if content := read(t, file); strings.Contains(content, "SECRET") || strings.HasPrefix(content, "{") != (name == "saved.json") {
			t.Errorf("%s is:\n%s", name, content)
		}
		// The file answers narrower questions too.
		run(t, "why", "db", "--from", file).expect(1, "Cause: NodeInfoFailed", "!incomplete")
	}
}

func TestCompletion(t *testing.T) {
	s := newAPIServer(t, append(healthy("a"), boundClaim, appPod("a", usesClaim, creating))...)
	t.Setenv("KUBECONFIG", s.kubeconfig)
	for line, want := range map[string]string{
		"w":                     "why",
		"why d":                 "db deployment/ daemonset/ :4",
		"why stat":              "statefulset/ :6",
		"why vol":               "volumesnapshot/ :6",
		"why pvc/":              "pvc/data :4",
		"why nodes ":            "a :4",
		"why -n kube-system di": "disk-a :4",
		"why --context ":        "test :4",
		"nodes --driver ":       disk + " :4",
		"nodes -o j":            "json :4",
	} {
		got := run(t, Args(append([]string{"/bin/kubectl_complete-registrar"}, strings.Split(line, " ")...))...)
		if !strings.HasPrefix(strings.Join(strings.Fields(got.output), " "), want) {
			t.Errorf("%q is completed with %q, want %q", line, got.output, want)
		}
	}
}
