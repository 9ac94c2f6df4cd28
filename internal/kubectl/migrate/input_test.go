package migrate_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

func TestEveryWayToSaveAManifestGivesTheSameResult(t *testing.T) {
	// Kubernetes reads a plain on as true, and the YAML parser rejects some escapes of JSON.
	plain := edit(t, "{app: disk}}", `{app: disk}, annotations: {a: "on", b: "1.0", c: "😀/"}}`)
	output, _ := convert(t, plain)
	want := asKubernetesReads(t, output)

	compact := asKubernetesReads(t, plain)
	indented, _ := json.MarshalIndent(json.RawMessage(compact), "", "\t")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, input := range map[string]string{
		"CRLF":                  strings.ReplaceAll(plain, "\n", "\r\n"),
		"BOM":                   "\uFEFF" + plain,
		"BOM in a second file":  "# first\n---\n\uFEFF" + plain,
		"UTF-16":                utf16,
		"empty documents":       "---\n\n--- # nothing\nnull\n---\n" + plain + "---",
		"no final newline":      strings.Split(plain, "\n            #probe-flag")[0],
		"end marker":            strings.Replace(plain, "\n---\n", "\n...\n---\n", 1),
		"dash on its own line":  strings.ReplaceAll(plain, "- name:", "-\n          name:"),
		"duplicate key":         strings.Replace(plain, "- name: registrar\n", "- name: registrar\n          image: overridden\n", 1),
		"merge keys":            strings.Replace(plain, "image: registry.example/disk:v1", "image: a\n          <<: [{image: registry.example/disk:v1}, {image: b}]", 1),
		"a number with a point": strings.Replace(plain, "containerPort: 9808", "containerPort: 9808.0", 1),
		"JSON":                  compact,
		"JSON with tabs":        string(indented),
		"JSON with escapes":     strings.Replace(compact, "😀/", `\ud83d\ude00\/`, 1),
		"JSON after a comment":  "# saved\n" + compact,
	} {
		t.Run(name, func(t *testing.T) {
			output, _ := convert(t, input)
			if got := asKubernetesReads(t, output); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if name == "CRLF" && strings.Count(output, "\n") != strings.Count(output, "\r\n") {
				t.Errorf("the line endings are mixed: %q", output)
			}
		})
	}

	if output, _ := convert(t, compact+"\n"+compact); asKubernetesReads(t, output) != want+want {
		t.Errorf("two JSON objects give:\n%s", output)
	}
}

func TestAnchorsStayWhereTheyCan(t *testing.T) {
	output, _ := convert(t, edit(t, "#driver", "resources: &small {limits: {memory: 1Gi}}", "#registrar-field", "resources: *small"))
	expectContains(t, output, "resources: &small", "resources: *small")

	// Here the edit must not reach the other user of the anchor.
	output, _ = convert(t, edit(t, "ports: [", "ports: &ports [", "#container", "- {name: other, example: *ports}"))
	expectContains(t, asKubernetesReads(t, output), `"example":[{"containerPort":9808,"name":"healthz"}]`)
}

func TestInputWithNoSidecarPassesThroughWithAWarning(t *testing.T) {
	for _, input := range []string{
		"",
		"# only a comment\n",
		"\uFEFFkind:   ConfigMap\r\ndata: {rule: '{{ $labels.node }}'}\r\n",
		`{"kind": "List", "items": []}`,
		edit(t, "csi-node-driver-registrar", "csi-attacher", "--kubelet-registration-path", "--csi-address"),
	} {
		output, report := convert(t, input)
		if output != input {
			t.Errorf("got %q, want %q", output, input)
		}
		expectContains(t, report, "warning: found no node-driver-registrar")

		patches, _, err := execute(strings.NewReader(input), "--image", image, "-o", "kustomize")
		if err != nil || asKubernetesReads(t, patches) != `{"patches":[]}` {
			t.Errorf("got %v and the patches:\n%s", err, patches)
		}
	}
}

func TestUnreadableInputIsRejected(t *testing.T) {
	aliases := "a0: &a0 [x, x]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct{ input, want string }{
		"Helm condition":    {"a: b\n---\n{{- if .Values.enabled }}\n" + base, "line 3: this is an unrendered template"},
		"Helm value":        {edit(t, "registry.example/disk:v1", "{{ .Values.image }}"), "line 12: this is an unrendered template"},
		"syntax":            {"a: b\n---\nc: '{{'\nd: e\n f: g\n", "invalid YAML near line 5"},
		"Markdown fence":    {"```yaml\n" + base, "invalid YAML in the document that starts at line 1"},
		"CR alone":          {strings.ReplaceAll(base+base, "\n", "\r"), "end lines with LF or CRLF"},
		"truncated JSON":    {`{"kind": "Pod", "spec": {`, "invalid YAML"},
		"text":              {"Error: chart not found\n---\nNOTES\n", "line 3: this is not a Kubernetes object"},
		"inline separator":  {"a: b\n--- {c: d}\n", "on a line of its own"},
		"joined files":      {"a: b\n---\n" + strings.Repeat(read(t, "testdata/from-cluster.yaml"), 2), `line 3: the key "kind" is repeated`},
		"size":              {strings.Repeat("#", manifest.MaxSize+1), "larger than 16 MiB"},
		"tiny values":       {"a: [" + strings.Repeat("a,", 3<<20), "2 million values"},
		"nested aliases":    {aliases, "larger than 16 MiB"},
		"aliases of a text": {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 20) + "]", "larger than 16 MiB"},
		"recursive alias":   {"a: &a [*a]", "an alias contains itself"},
	} {
		t.Run(name, func(t *testing.T) { expectError(t, c.input, []string{"--image", image}, c.want) })
	}
}

func TestBadCommandLinesAreRejected(t *testing.T) {
	for want, args := range map[string][]string{
		"--image is required":         {},
		"not an image reference":      {"--image", "https://registry.example/registrar"},
		"runs only livenessprobe":     {"--image", image + "-livenessprobe"},
		"use yaml or kustomize":       {"--image", image, "-o", "json"},
		"use -f FILE":                 {"--image", image, "driver.yaml"},
		"0 is not a port":             {"--image", image, "--metrics-port=0"},
		"give only the key":           {"--image", image, "--startup-taint=a:NoSchedule"},
		"a key is empty":              {"--image", image, "--startup-taint="},
		"managed by Kubernetes":       {"--image", image, "--startup-taint=node.kubernetes.io/not-ready"},
		"not the name of a namespace": {"--image", image, "-n", "a:b"},
		"-f takes one file":           {"--image", image, "-f", "a.yaml", "-f", "b.yaml"},
		"testdata is a directory":     {"--image", image, "-f", "testdata"},
		"open testdata/absent.yaml":   {"--image", image, "-f", "testdata/absent.yaml"},
	} {
		expectError(t, base, args, want)
	}
}

func TestFileIsReadInPlaceOfStandardInput(t *testing.T) {
	const digest = "registry.example:5000/registrar@sha256:0123456789abcdef"
	output, _, err := execute(strings.NewReader(base), "--image", digest, "-f", "testdata/loopback.yaml")
	if err != nil {
		t.Fatal(err)
	}
	expectContains(t, output, "name: loopback", "image: "+digest)
}
