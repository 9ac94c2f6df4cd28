package manifest

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// Operation returns one operation of a JSON patch (RFC 6902). The value may be the zero Node.
func Operation(op, path string, value Node) Node {
	operation := Map().Set("op", String(op)).Set("path", String(path))
	if value.y != nil {
		operation.Set("value", Node{plain(value.y)})
	}
	return operation
}

// plain copies a value without its comments.
func plain(y *yaml.Node) *yaml.Node {
	c := &yaml.Node{Kind: y.Kind, Tag: y.Tag, Value: y.Value, Style: y.Style &^ yaml.FlowStyle}
	if c.Style == yaml.FoldedStyle { // the encoder adds line breaks to some folded text
		c.Style = yaml.LiteralStyle
	}
	if c.Tag == yaml.NodeTagNull {
		c.Value = "null"
	}
	for _, child := range y.Content {
		c.Content = append(c.Content, plain(child))
	}
	return c
}

// Patch returns the operations that turn the original object into the edited one.
func (o Object) Patch() []Node { return diff("", o.Original.y, o.y) }

func diff(path string, before, after *yaml.Node) (operations []Node) {
	if equal(before, after) {
		return nil
	}
	if before.Kind != after.Kind || before.Kind == yaml.ScalarNode {
		return []Node{Operation("replace", path, Node{after})}
	}
	index := 0
	for _, p := range align(before, after) {
		child := path + "/" + strconv.Itoa(index)
		if before.Kind == yaml.MappingNode {
			child = path + "/" + escapePointer.Replace(slices.Concat(p.before, p.after)[0].Value)
		}
		switch {
		case p.after == nil:
			operations = append(operations, Operation("remove", child, Node{}))
			continue
		case p.before == nil:
			operations = append(operations, Operation("add", child, Node{p.after.value()}))
		default:
			operations = append(operations, diff(child, p.before.value(), p.after.value())...)
		}
		index++
	}
	return operations
}
