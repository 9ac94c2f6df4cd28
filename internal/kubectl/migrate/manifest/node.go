package manifest

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Node is a value in a document. The zero Node stands for a missing value: it can be read, and
// is empty.
type Node struct{ y *yaml.Node }

// String returns a new string value.
func String(value string) Node {
	y := yaml.NewStringRNode(value).YNode()
	if yaml.IsValueNonString(value) { // Kubernetes reads YAML 1.1, where "on" is a boolean
		y.Style = yaml.DoubleQuotedStyle
	}
	return Node{y}
}

// Int returns a new integer value.
func Int(value int) Node {
	return Node{&yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagInt, Value: strconv.Itoa(value)}}
}

// Bool returns a new boolean value.
func Bool(value bool) Node {
	return Node{&yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagBool, Value: strconv.FormatBool(value)}}
}

// Strings returns a new sequence of strings, which is written on one line.
func Strings(values ...string) Node {
	list := List()
	list.y.Style = yaml.FlowStyle
	for _, value := range values {
		list.y.Content = append(list.y.Content, String(value).y)
	}
	return list
}

// MustParse returns a new value from YAML that is part of the program. It is written in block style, with no comments.
func MustParse(text string) Node { return Node{plain(yaml.MustParse(text).YNode())} }

// Map returns a new, empty mapping.
func Map() Node { return Node{&yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}} }

// List returns a new sequence.
func List(items ...Node) Node {
	list := Node{&yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}}
	for _, item := range items {
		list.y.Content = append(list.y.Content, item.y)
	}
	return list
}

// Exists reports whether the value is present and not null.
func (n Node) Exists() bool { return n.y != nil && n.y.Tag != yaml.NodeTagNull }

// IsMap reports whether the value is a mapping.
func (n Node) IsMap() bool { return n.is(yaml.MappingNode) }

func (n Node) is(kind yaml.Kind) bool { return n.Exists() && n.y.Kind == kind }

// Get follows a path of keys.
func (n Node) Get(path ...string) Node {
	for _, key := range path {
		i := n.index(key)
		if i < 0 {
			return Node{}
		}
		n = Node{n.y.Content[i+1]}
	}
	return n
}

func (n Node) index(key string) int {
	for i := 0; n.IsMap() && i < len(n.y.Content); i += 2 {
		if n.y.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// Text returns the scalar at a path of keys, or "" if there is none.
func (n Node) Text(path ...string) string {
	if n = n.Get(path...); !n.is(yaml.ScalarNode) {
		return ""
	}
	if number, err := strconv.ParseFloat(n.y.Value, 64); err == nil && n.y.Tag == yaml.NodeTagFloat {
		return strconv.FormatFloat(number, 'f', -1, 64) // kubectl reads 9808.0 as 9808
	}
	return n.y.Value
}

// IsTrue reports whether Kubernetes reads the scalar at a path of keys as true.
func (n Node) IsTrue(path ...string) bool {
	var value bool
	n = n.Get(path...)
	return n.is(yaml.ScalarNode) && n.y.Decode(&value) == nil && value
}

// Items returns the elements of the sequence at a path of keys.
func (n Node) Items(path ...string) (items []Node) {
	if n = n.Get(path...); n.is(yaml.SequenceNode) {
		for _, y := range n.y.Content {
			items = append(items, Node{y})
		}
	}
	return items
}

// Keys returns the keys of a mapping.
func (n Node) Keys() (keys []string) {
	for i := 0; n.IsMap() && i < len(n.y.Content); i += 2 {
		keys = append(keys, n.y.Content[i].Value)
	}
	return keys
}

// Find returns every value of the key, at any depth.
func (n Node) Find(key string) (found []Node) {
	if value := n.Get(key); value.Exists() {
		found = append(found, value)
	}
	for i := 0; n.Exists() && i < len(n.y.Content); i++ {
		found = append(found, Node{n.y.Content[i]}.Find(key)...)
	}
	return found
}

// Set adds or replaces a key of a mapping, and returns the mapping.
func (n Node) Set(key string, value Node) Node {
	if i := n.index(key); i >= 0 {
		Node{n.y.Content[i+1]}.Replace(value)
	} else {
		n.y.Content = append(n.y.Content, String(key).y, value.y)
	}
	return n
}

// Replace changes the value, and keeps its comments and its place in the document.
func (n Node) Replace(value Node) {
	isQuoted := n.y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	if !isQuoted || value.y.Tag != yaml.NodeTagString {
		n.y.Style = value.y.Style
	}
	n.y.Kind, n.y.Tag, n.y.Value, n.y.Content = value.y.Kind, value.y.Tag, value.y.Value, value.y.Content
}

// Delete removes a key of a mapping, if it is there.
func (n Node) Delete(key string) {
	if i := n.index(key); i >= 0 {
		n.y.Content = slices.Delete(n.y.Content, i, i+2)
	}
}

// Append adds an item to the sequence under a key of a mapping, and creates the sequence if needed.
func (n Node) Append(key string, item Node) {
	if list := n.Get(key); list.is(yaml.SequenceNode) {
		list.y.Content = append(list.y.Content, item.y)
	} else {
		n.Set(key, List(item))
	}
}

// Prepend is Append for the start of the sequence.
func (n Node) Prepend(key string, item Node) {
	if list := n.Get(key); list.is(yaml.SequenceNode) {
		list.y.Content = slices.Insert(list.y.Content, 0, item.y)
	} else {
		n.Set(key, List(item))
	}
}

// Remove takes an item out of the sequence under a key of a mapping. The last item takes the key with it.
func (n Node) Remove(key string, item Node) {
	if list := n.Get(key); list.is(yaml.SequenceNode) {
		list.y.Content = slices.DeleteFunc(list.y.Content, func(y *yaml.Node) bool { return y == item.y })
		if len(list.y.Content) == 0 {
			n.Delete(key)
		}
	}
}

// Equal reports whether two values hold the same data in the same order, however they are written.
func (n Node) Equal(other Node) bool { return equal(n.y, other.y) }

func equal(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Tag == b.Tag && (a.Value == b.Value || a.Tag == yaml.NodeTagNull) &&
		slices.EqualFunc(a.Content, b.Content, equal)
}

func clone(y *yaml.Node) *yaml.Node {
	c := *y
	c.Content = make([]*yaml.Node, len(y.Content))
	for i, child := range y.Content {
		c.Content[i] = clone(child)
	}
	return &c
}

// An entry is a key with its value, or one item of a sequence.
type entry []*yaml.Node

func (e entry) value() *yaml.Node { return e[len(e)-1] }

func entries(collection *yaml.Node) (all []entry) {
	size := 1
	if collection.Kind == yaml.MappingNode {
		size = 2
	}
	for e := range slices.Chunk(collection.Content, size) {
		all = append(all, e)
	}
	return all
}

// A pair is an entry before and after the edits. One side is nil if it was added or removed.
type pair struct{ before, after entry }

// align pairs the entries of a collection with those of its edited copy, by their place in the
// input. Edits remove entries and add new ones at either end, but never reorder them.
func align(before, after *yaml.Node) (pairs []pair) {
	rest := entries(after)
	if first := slices.IndexFunc(rest, func(a entry) bool { return a[0].Line != 0 }); first > 0 {
		for _, a := range rest[:first] {
			pairs = append(pairs, pair{after: a})
		}
		rest = rest[first:]
	}
	for _, b := range entries(before) {
		if len(rest) > 0 && rest[0][0].Line == b[0].Line && rest[0][0].Column == b[0].Column {
			pairs, rest = append(pairs, pair{b, rest[0]}), rest[1:]
		} else {
			pairs = append(pairs, pair{before: b})
		}
	}
	for _, a := range rest {
		pairs = append(pairs, pair{after: a})
	}
	return pairs
}
