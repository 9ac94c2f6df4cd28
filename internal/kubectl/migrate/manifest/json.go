package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// isJSON reports whether the text is one or more JSON objects. The YAML parser rejects some valid
// JSON: the escape \/, surrogate pairs, and objects with no separator between them.
func isJSON(text string) bool {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return false
	}
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		if err := decoder.Decode(&struct{}{}); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

func parseJSON(text string, limit *budget) (values []*yaml.Node, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for decoder.More() {
		value, err := nextJSON(decoder, limit)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// nextJSON reads one value token by token, which keeps the order of keys.
func nextJSON(decoder *json.Decoder, limit *budget) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	y := &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
	switch token := token.(type) {
	case nil:
		y.Value = "null"
	case string:
		y = String(token).y
	case json.Delim:
		if y = List().y; token == '{' {
			y = Map().y
		}
	}
	y.Tag, y.Line = y.ShortTag(), int(decoder.InputOffset()) // align needs only a unique place
	if err := limit.spend(len(y.Value)); err != nil || y.Kind == yaml.ScalarNode {
		return y, err
	}
	for decoder.More() {
		child, err := nextJSON(decoder, limit)
		if err != nil {
			return nil, err
		}
		y.Content = append(y.Content, child)
	}
	if _, err = decoder.Token(); err == nil && y.Kind == yaml.MappingNode {
		err = expander{indirect: map[*yaml.Node]bool{}}.merge(y)
	}
	return y, err
}
