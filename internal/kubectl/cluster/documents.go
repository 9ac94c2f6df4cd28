package cluster

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// The YAML parser needs about 30 times the size of its input, so a long List is parsed a batch of items at a time.
const (
	batchBytes   = 1 << 20
	maxYAMLBytes = 16 << 20
)

// document is one object or List.
type document struct {
	metav1.TypeMeta
	Items []json.RawMessage
	raw   json.RawMessage
}

func parseDocument(raw json.RawMessage) (document, error) {
	d := document{raw: raw}
	if json.Unmarshal(raw, &d) != nil {
		return d, errors.New("it holds text that is not a Kubernetes object")
	}
	return d, nil
}

// eachDocument calls do for each document of a YAML or JSON file.
func eachDocument(in io.Reader, do func(document) error) error {
	const lookAhead = 4096
	in, _, isJSON := utilyaml.GuessJSONStream(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), lookAhead)
	if isJSON {
		return decodeAll(utilyaml.NewYAMLOrJSONDecoder(in, lookAhead), do) // YAML can start with a brace too
	}
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(in)); ; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, output := range splitJoined(text) {
			d, err := parseYAML(output)
			if err == nil && string(d.raw) != "null" {
				err = do(d)
			}
			if err != nil {
				return err
			}
		}
	}
}

func decodeAll(decoder *utilyaml.YAMLOrJSONDecoder, do func(document) error) error {
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(raw) == 0 || string(raw) == "null" {
			continue
		}
		d, err := parseDocument(raw)
		if err == nil {
			err = do(d)
		}
		if err != nil {
			return err
		}
	}
}

var topLevelKey = regexp.MustCompile(`^[a-zA-Z]+:`)

// splitJoined separates outputs of kubectl that were joined with ">>", which puts no "---" between them.
// kubectl sorts the keys, so an output starts with apiVersion or with the few keys that sort before it.
func splitJoined(text []byte) [][]byte {
	var outputs [][]byte
	var start, offset, afterLastKey int
	var hasVersion, inLeadingKeys bool
	for line := range bytes.Lines(text) {
		if key := string(topLevelKey.Find(line)); key != "" {
			if !inLeadingKeys {
				afterLastKey = offset
			}
			inLeadingKeys = key < "apiVersion:"
			if key == "apiVersion:" && hasVersion {
				outputs, start = append(outputs, text[start:afterLastKey]), afterLastKey
			}
			hasVersion = hasVersion || key == "apiVersion:"
		}
		offset += len(line)
	}
	return append(outputs, text[start:])
}

// parseYAML takes the items of a long List out in batches, and then parses the rest.
func parseYAML(text []byte) (document, error) {
	var items []json.RawMessage
	var rest []byte
	listStart := -1 // where in rest the items start, while they are being read
	for line := range bytes.Lines(text) {
		switch {
		case string(bytes.TrimRight(line, " \r\n")) == "items:":
			listStart = len(rest) + len(line)
		case topLevelKey.Match(line):
			listStart = -1
		case listStart >= 0 && len(rest)-listStart > batchBytes && bytes.HasPrefix(line, []byte("- ")):
			var batch []json.RawMessage
			raw, err := yamlToJSON(rest[listStart:])
			if err == nil {
				err = json.Unmarshal(raw, &batch)
			}
			if err != nil {
				return document{}, fmt.Errorf("after item %d: %w", len(items), err)
			}
			items, rest = append(items, batch...), rest[:listStart]
		}
		rest = append(rest, line...)
	}
	raw, err := yamlToJSON(rest)
	if err != nil {
		return document{}, err
	}
	d, err := parseDocument(raw)
	d.Items = slices.Concat(items, d.Items)
	return d, err
}

// yamlToJSON refuses a repeated key, because one of its values would be lost.
func yamlToJSON(text []byte) ([]byte, error) {
	if len(text) > maxYAMLBytes {
		return nil, fmt.Errorf("YAML that is not laid out as kubectl prints it is limited to %d MiB. Use JSON", maxYAMLBytes>>20)
	}
	return yaml.YAMLToJSONStrict(text)
}
