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

// Expect returns an operation that fails unless a path has a value, or has none if the value is missing.
func Expect(path string, value Node) Node {
	if !value.Exists() {
		value = Node{&yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull}}
	}
	return Operation("test", path, value)
}

// Patch returns the operations that turn the original object into the edited one. Each edit
// first tests the value that it overwrites, and the name of each list item on its path.
func (o Object) Patch() []Node { return diff("", o.Original.y, o.y) }

func diff(path string, before, after *yaml.Node) (operations []Node) {
	isList, index := before.Kind == yaml.SequenceNode, 0
	pairs := align(before, after)
	for i, p := range pairs {
		child := path + "/" + strconv.Itoa(index)
		if !isList {
			child = path + "/" + escapePointer.Replace(slices.Concat(p.before, p.after)[0].Value)
		}
		if p.after != nil {
			index++
		}
		switch {
		case p.before != nil:
			operations = append(operations, diffEntry(child, p, isList)...)
		case !isList:
			operations = append(operations, Expect(child, Node{}), Operation("add", child, Node{p.after.value()}))
		case slices.ContainsFunc(pairs[i:], func(later pair) bool { return later.before != nil }):
			operations = append(operations, Operation("add", child, Node{p.after.value()}))
		default:
			operations = append(operations, Operation("add", path+"/-", Node{p.after.value()}))
		}
	}
	return operations
}

// diffEntry returns the operations for an entry that the original has.
func diffEntry(path string, p pair, isItem bool) []Node {
	old := Node{p.before.value()}
	var named []Node
	if name := old.Get("name"); isItem && name.Exists() {
		named = []Node{Expect(path+"/name", name)}
	}
	switch {
	case p.after == nil && named != nil:
		return append(named, Operation("remove", path, Node{}))
	case p.after == nil:
		return []Node{Expect(path, old), Operation("remove", path, Node{})}
	case equal(old.y, p.after.value()):
		return nil
	case old.y.Kind == p.after.value().Kind && old.y.Kind != yaml.ScalarNode:
		return append(named, diff(path, old.y, p.after.value())...)
	case isItem:
		return []Node{Expect(path, old), Operation("replace", path, Node{p.after.value()})}
	}
	// Unlike replace, add also works where kustomize has dropped a key that had no value.
	return []Node{Expect(path, old), Operation("add", path, Node{p.after.value()})}
}
