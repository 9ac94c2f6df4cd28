package manifest

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const (
	// maxDepth is far beyond any real object. It stops an alias that contains itself.
	maxDepth = 500
	// minNodeSize makes many tiny values count, since each takes memory.
	minNodeSize = 8
	maxValues   = MaxSize / minNodeSize
)

var errTooDeep = fmt.Errorf("values are nested more than %d levels deep, or an alias contains itself", maxDepth)

// budget is the number of bytes that the rest of the input may expand to.
type budget struct{ left int }

func newBudget() *budget { return &budget{MaxSize} }

func (b *budget) spend(size int) error {
	if b.left -= max(size, minNodeSize); b.left < 0 {
		return errTooLarge
	}
	return nil
}

// expander copies a value with its aliases and merge keys resolved, so that an edit changes one
// place only. Unlike kyaml's DeAnchor, it has a size limit.
type expander struct {
	limit    *budget
	indirect map[*yaml.Node]bool
}

func (e expander) expand(y *yaml.Node, depth int) (*yaml.Node, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if err := e.limit.spend(len(y.Value) + len(y.HeadComment) + len(y.LineComment) + len(y.FootComment)); err != nil {
		return nil, err
	}
	if y.Kind == yaml.AliasNode {
		c, err := e.expand(y.Alias, depth+1)
		if err != nil {
			return nil, err
		}
		c.Line, c.Column, c.HeadComment, c.LineComment, c.FootComment = y.Line, y.Column, y.HeadComment, y.LineComment, y.FootComment
		e.indirect[c] = true
		return c, nil
	}

	c := *y
	c.Anchor, c.Content = "", make([]*yaml.Node, len(y.Content))
	if c.Style == yaml.FoldedStyle { // the encoder adds line breaks to some folded text
		c.Style = yaml.LiteralStyle
	}
	for i, child := range y.Content {
		var err error
		if c.Content[i], err = e.expand(child, depth+1); err != nil {
			return nil, err
		}
	}
	if c.Kind == yaml.MappingNode {
		return &c, e.merge(&c)
	}
	return &c, nil
}

// merge leaves each key of a mapping once. As in kubectl, a later key replaces an earlier one, even
// when it comes from a merge key, and of several merged mappings the first one wins.
func (e expander) merge(mapping *yaml.Node) error {
	var all []entry
	for _, field := range entries(mapping) {
		if field[0].Kind != yaml.ScalarNode {
			return errors.New("a key is not a string")
		}
		if field[0].Tag != yaml.MergeTag {
			all = append(all, field)
			continue
		}
		e.indirect[mapping] = true
		sources := []*yaml.Node{field.value()}
		if field.value().Kind == yaml.SequenceNode {
			sources = field.value().Content
		}
		for i := len(sources) - 1; i >= 0; i-- {
			if sources[i].Kind != yaml.MappingNode {
				return errors.New("the value of a merge key (<<) is not a mapping")
			}
			all = append(all, entries(sources[i])...)
		}
	}

	last := make(map[string]int, len(all))
	for i, field := range all {
		last[field[0].Value] = i
	}
	mapping.Content = make([]*yaml.Node, 0, 2*len(last))
	for i, field := range all {
		if last[field[0].Value] == i {
			mapping.Content = append(mapping.Content, field...)
		} else {
			e.indirect[mapping] = true
		}
	}
	return nil
}
