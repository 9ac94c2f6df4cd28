package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/sidecar/control"
	"github.com/registrar/registrar/internal/sidecar/doctor"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/admin"
	"github.com/registrar/registrar/pkg/api"
)

// section returns what docs/reference.md has under a heading.
func section(t *testing.T, heading string) string {
	page, err := os.ReadFile("../../docs/reference.md")
	testutil.Check(t, err)
	_, rest, _ := strings.Cut(strings.ReplaceAll(string(page), "\r", ""), "\n## "+heading+"\n")
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}

// matches returns the first group of every match.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// table maps each name in the first column of a section's tables to the second column.
func table(t *testing.T, heading string) map[string]string {
	rows := map[string]string{}
	for _, row := range matches("(?m)^\\| (`.*)", section(t, heading)) {
		columns := strings.Split(row, "|")
		for _, name := range matches("`(.+?)`", columns[0]) {
			rows[name] = strings.TrimSpace(strings.ReplaceAll(columns[1], "`", ""))
		}
	}
	return rows
}

func expectSameSet(t *testing.T, documented, actual []string) {
	t.Helper()
	for _, name := range documented {
		if !slices.Contains(actual, name) {
			t.Errorf("the reference has %q, and the program does not", name)
		}
	}
	for _, name := range actual {
		if !slices.Contains(documented, name) {
			t.Errorf("the reference lacks %q", name)
		}
	}
	if len(actual) == 0 {
		t.Error("there is nothing to compare")
	}
}

func TestReferenceHasEachFlagWithItsDefault(t *testing.T) {
	var documented, actual []string
	for name, value := range table(t, "Flags") {
		documented = append(documented, name+"="+value)
	}
	for _, group := range config.Groups() {
		for _, f := range group.Flags {
			actual = append(actual, "--"+f.Name+"="+f.DefValue)
		}
	}
	expectSameSet(t, documented, actual)
}

func TestReferenceHasEachFlagOfLivenessProbe(t *testing.T) {
	const heading = "Started as livenessprobe"
	var documented, actual []string
	for name, value := range table(t, heading) {
		documented = append(documented, strings.TrimPrefix(name, "livenessprobe ")+"="+value)
	}
	_, sharedText, _ := strings.Cut(section(t, heading), "It also takes")
	shared := matches("`(--[\\w*-]+)`", sharedText)
	for name, value := range table(t, "Flags") {
		if slices.ContainsFunc(shared, func(pattern string) bool { matched, _ := path.Match(pattern, name); return matched }) {
			documented = append(documented, name+"="+value)
		}
	}
	for _, group := range config.LivenessProbeGroups() {
		for _, f := range group.Flags {
			actual = append(actual, "--"+f.Name+"="+f.DefValue)
		}
	}
	expectSameSet(t, documented, actual)
}

func TestReferenceHasEachCommandOfTheHelp(t *testing.T) {
	help, err := program(t, "help").Output()
	testutil.Check(t, err)
	documented := strings.Join(slices.Collect(maps.Keys(table(t, "Commands"))), "\n")
	const command = `(\w+(?: \[[^]]+\])*)`
	expectSameSet(t, matches("(?m)^"+command, documented), matches("(?m)^  registrar "+command, string(help)))
}

func TestReferenceHasEachStateAndReasonOfTheSchema(t *testing.T) {
	for heading, first := range map[string]string{"States": "WaitingForDriver", "History": "StateChanged"} {
		values := matches(`enum: \[(`+first+`.*)\]`, api.OpenAPI())
		expectSameSet(t, slices.Collect(maps.Keys(table(t, heading))), strings.Split(strings.Join(values, ""), ", "))
	}
}

func TestReferenceMatchesARunningSidecar(t *testing.T) {
	t.Parallel()
	running := testnode.New(t).Start()
	served := admin.Config{Registrar: running.Registrar, Driver: running.Monitor}

	t.Run("routes", func(t *testing.T) {
		var documented []string
		for route, clients := range table(t, "Routes") {
			documented = append(documented, fmt.Sprint(route, ", control socket only: ", clients == "control socket"))
		}
		actual := []string{"GET /debug/pprof/, control socket only: false"} // which the sidecar adds, and tests
		for controlOnly, handler := range map[bool]http.Handler{false: admin.Handler(served), true: control.Handler(&doctor.Doctor{Registrar: running.Registrar}, nil)} {
			testutil.Check(t, chi.Walk(handler.(chi.Routes), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
				if method != http.MethodHead {
					actual = append(actual, fmt.Sprint(method, " ", route, ", control socket only: ", controlOnly))
				}
				return nil
			}))
		}
		expectSameSet(t, documented, actual)
	})

	t.Run("metrics", func(t *testing.T) {
		var documented, actual []string
		for name, labels := range table(t, "Metrics") {
			for label := range strings.SplitSeq(labels, ", ") {
				documented = append(documented, name+" by "+label)
			}
		}
		// The descriptions also cover the metrics that have no series now.
		descriptions := make(chan *prometheus.Desc, 100)
		admin.Collector(served).Describe(descriptions)
		close(descriptions)
		for description := range descriptions {
			name := matches(`fqName: "(\w+)"`, description.String())[0]
			for label := range strings.SplitSeq(matches(`variableLabels: \{(.*?)\}`, description.String())[0], ",") {
				actual = append(actual, name+" by "+label)
			}
		}
		expectSameSet(t, documented, actual)
	})
}

func TestReferenceHasEachJSONField(t *testing.T) {
	var output struct {
		Items  []api.Status `json:"items"`
		Events []api.Event  `json:"events"`
	}
	example, _, _ := strings.Cut(strings.SplitN(section(t, "JSON"), "```json", 2)[1], "```")
	testutil.Check(t, json.Unmarshal([]byte(example), &output))
	const topologyKey = "zone"
	expectSameSet(t, matches(`"(\w+)":`, example), append(jsonFields(reflect.TypeOf(output)), topologyKey))
}

// jsonFields lists the keys that a type can have at any depth.
func jsonFields(typ reflect.Type) (keys []string) {
	if typ.Kind() == reflect.Slice {
		return jsonFields(typ.Elem())
	}
	if typ.Kind() != reflect.Struct {
		return nil
	}
	for field := range typ.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "-" || !field.IsExported() {
			continue
		}
		if !field.Anonymous {
			keys = append(keys, key)
		}
		keys = append(keys, jsonFields(field.Type)...)
	}
	return keys
}
