//go:build linux

package compat

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// reference maps each name in the first column of a table in docs/reference.md to the second column,
// if the name matches the pattern. The tests of cmd/registrar keep that page complete in each version.
func (v version) reference(t *testing.T, pattern string) map[string]string {
	page, err := os.ReadFile(filepath.Join(v.source, "docs/reference.md"))
	testutil.Check(t, err)
	rows, name := map[string]string{}, regexp.MustCompile("`("+pattern+")`")
	for line := range strings.Lines(string(page)) {
		if columns := strings.Split(line, "|"); strings.HasPrefix(line, "| `") {
			for _, match := range name.FindAllStringSubmatch(columns[1], -1) {
				if _, seen := rows[match[1]]; !seen {
					rows[match[1]] = strings.Trim(columns[2], " `")
				}
			}
		}
	}
	return rows
}

func TestFlagsAndDefaults(t *testing.T) {
	t.Parallel()
	flags := func(t *testing.T, v version) names {
		found := names{}
		for flag, value := range v.reference(t, `--[\w-]+`) {
			found[flag+"="+value] = true
		}
		return found
	}
	released := flags(t, release)
	expectKept(t, released, flags(t, current))
	for flag := range released {
		if output, err := exec.Command(current.binary, flag, "--version").CombinedOutput(); err != nil {
			t.Errorf("%s is not accepted: %v\n%s", flag, err, output)
		}
	}
}

// docs returns the text of the version's manual.
func (v version) docs(t *testing.T) string {
	var text []byte
	for _, pattern := range []string{"README.md", "docs/*.md", "manifests/README.md"} {
		pages, err := filepath.Glob(filepath.Join(v.source, pattern))
		testutil.Check(t, err)
		for _, page := range pages {
			content, err := os.ReadFile(page)
			testutil.Check(t, err)
			text = append(text, content...)
		}
	}
	return string(text)
}

func TestManifestPaths(t *testing.T) {
	t.Parallel()
	docs, documented, kept := release.docs(t), names{}, names{}
	testutil.Check(t, fs.WalkDir(os.DirFS(filepath.Join(release.source, "manifests")), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(docs, path) { // manifests/README.md leaves out its own folder
			documented[path] = true
			_, missing := os.Stat(filepath.Join(current.source, "manifests", path))
			kept[path] = missing == nil
		}
		return err
	}))
	expectKept(t, documented, kept)
}

// Each version's own tests keep its codes equal to those in its docs, where a code starts a heading or a table's row.
func TestProblemCodes(t *testing.T) {
	t.Parallel()
	codes := func(v version) names {
		found := names{}
		for _, match := range regexp.MustCompile("(?m)^(?:### |`)((?:[A-Z]+[a-z]+){2,})(?:$|` [|])").FindAllStringSubmatch(v.docs(t), -1) {
			found[match[1]] = true
		}
		return found
	}
	expectKept(t, codes(release), codes(current))
}

// Both binaries get the same requests in the same situation. Whatever the release shows, we must show.
func TestCommandsRoutesJSONAndMetrics(t *testing.T) {
	t.Parallel()
	var routes []string
	for route := range release.reference(t, `[A-Z]+ /[^`+"`"+`]*`) {
		routes = append(routes, route)
	}
	if !slices.Contains(routes, "GET /metrics") {
		t.Fatalf("the release's reference was not understood: %q", routes)
	}
	slices.Sort(routes)
	routes = append(routes, "GET /no-such-route", "GET /readyz?verbose")
	for name, rejected := range map[string]bool{"registered": false, "rejected": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectKept(t, release.observe(t, routes, rejected), current.observe(t, routes, rejected))
		})
	}
}

// commands ends with the one that changes the sidecar's state.
var commands = []string{
	"version", "check live", "check ready", "status", "status -o json", "plugins", "plugins -o json", "doctor", "doctor -o json", "reregister",
}

// observe runs a sidecar, and describes its answers without the values that differ between runs.
func (v version) observe(t *testing.T, routes []string, rejected bool) names {
	node, steady := testnode.New(t), testnode.Settled
	if rejected {
		node.Collide()
		steady = func(s api.Status) bool {
			return s.State == api.Rejected && s.Driver.Ready && s.Driver.NodeID != "" && testnode.Has(api.TopologyCollision)(s)
		}
	}
	s, seen := v.start(t, node), names{}
	defer s.stop()
	for _, route := range routes {
		for _, network := range []string{"tcp", "unix"} {
			s.await("in a steady state", steady)
			status, body := s.request(network, route)
			where := fmt.Sprintf("%s over %s answers %d", route, network, status)
			seen[where] = true
			seen.addJSON(where, body)
			if route == "GET /metrics" {
				seen.addMetrics(string(body))
			}
		}
	}
	for _, command := range commands {
		s.await("in a steady state", steady)
		exitCode, stdout := s.command(command)
		where := fmt.Sprintf("%q exits with %d", command, exitCode)
		seen[where] = true
		seen.addJSON(where, stdout)
	}
	return seen
}

// addJSON adds the path and type of each field, if the text is JSON. For the keys in exact it adds the value too.
func (n names) addJSON(where string, text []byte, exact ...string) {
	var add func(path string, value any)
	add = func(path string, value any) {
		n[fmt.Sprintf("%s with %s of type %T", where, path, value)] = true
		switch value := value.(type) {
		case map[string]any:
			for key, field := range value {
				add(path+"."+key, field)
				if slices.Contains(exact, key) {
					n[fmt.Sprintf("%s with %s.%s = %v", where, path, key, field)] = true
				}
			}
		case []any:
			for _, item := range value {
				add(path+"[]", item)
			}
		}
	}
	var document any
	if json.Unmarshal(text, &document) == nil {
		add("$", document)
	}
}

var (
	// varyingLabel matches the labels whose values depend on the build or on timing.
	varyingLabel = regexp.MustCompile(`\b(version|commit|go_version|grpc_status_code|code)="[^"]*"`)
	metricLine   = regexp.MustCompile(`(?m)^# TYPE .*|^\w+(\{.*\})?`)
)

// addMetrics adds the type of each metric, and each series with its labels and buckets.
func (n names) addMetrics(text string) {
	for _, line := range metricLine.FindAllString(text, -1) {
		if !strings.Contains(line, `"unknown-driver"`) {
			n["metric "+varyingLabel.ReplaceAllString(line, "$1")] = true
		}
	}
}
