package manifest

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// lineEditor rewrites only the lines of the entries that changed. Encoding the whole document
// would lose its blank lines, indentation and anchors, and bury the edits in a large diff.
type lineEditor struct {
	lines    []string
	indirect map[*yaml.Node]bool
	indent   yaml.SequenceIndentStyle
	newline  string
}

// collection returns what replaces lines[from:to], which hold a block mapping or sequence.
// It fails if the entries do not have lines of their own; the caller then encodes the value.
func (e lineEditor) collection(before, after *yaml.Node, from, to int) (out []string, ok bool) {
	if before.Kind != after.Kind || len(before.Content) == 0 || len(after.Content) == 0 ||
		before.Style&yaml.FlowStyle != 0 || e.indirect[before] {
		return nil, false
	}
	pairs, margin := align(before, after), ""
	if pairs[0].before == nil { // a new first entry goes above the old one's comment
		start := before.Content[0].Line - 1
		if margin, ok = e.prefix(entries(before)[0], start); !ok || !isBlank(margin) || start < from {
			return nil, false
		}
		for start > from && e.isSpacing(start-1, pairs[0].after, len(margin)) {
			start--
		}
		out, from = append(out, e.lines[from:start]...), start
	}
	for i, p := range pairs {
		if p.before == nil {
			out = e.appendEntry(out, p.after, margin, margin)
			continue
		}
		start, end := p.before[0].Line-1, to
		if i+1 < len(pairs) && pairs[i+1].before != nil {
			end = pairs[i+1].before[0].Line - 1
		}
		prefix, ok := e.prefix(p.before, start)
		if !ok || start < from || end <= start || end > to {
			return nil, false
		}
		margin = strings.Repeat(" ", len(prefix))
		for end > start+1 && e.isSpacing(end-1, p.before, len(margin)) {
			end--
		}

		above := e.lines[from:start]
		from = end
		if p.after == nil {
			if prefix != margin { // the line also starts the parent's item
				return nil, false
			}
			// The comment directly above describes what is removed.
			for len(above) > 0 && strings.HasPrefix(above[len(above)-1], margin+"#") {
				above = above[:len(above)-1]
			}
			if len(above) > 0 && end < len(e.lines) && isBlank(above[len(above)-1]) && isBlank(e.lines[end]) {
				above = above[:len(above)-1]
			}
			out = append(out, above...)
			continue
		}
		out = append(out, above...)
		if equal(p.before.value(), p.after.value()) {
			out = append(out, e.lines[start:end]...)
		} else if lines, ok := e.collection(p.before.value(), p.after.value(), start, end); ok {
			out = append(out, lines...)
		} else {
			out = e.appendEntry(out, p.after, prefix, margin)
		}
	}
	return append(out, e.lines[from:to]...), true
}

// prefix returns the text before an entry's key or dash: spaces, and the dashes of its parents.
func (e lineEditor) prefix(en entry, line int) (prefix string, ok bool) {
	if line < 0 || line >= len(e.lines) || en[0].Column > len(e.lines[line]) {
		return "", false
	}
	prefix, ok = e.lines[line][:en[0].Column-1], true
	if len(en) == 1 {
		prefix, ok = strings.CutSuffix(strings.TrimRight(prefix, " "), "-")
	}
	return prefix, ok && strings.Trim(prefix, " -") == ""
}

// isSpacing reports whether a line after an entry is blank or a comment. Inside a block of text,
// a line that starts with # is no comment.
func (e lineEditor) isSpacing(line int, en entry, margin int) bool {
	text := strings.TrimLeft(e.lines[line], " \t")
	isInText := en.value().Style&yaml.LiteralStyle != 0 && len(e.lines[line])-len(text) > margin
	return isBlank(text) || strings.HasPrefix(text, "#") && !isInText
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// appendEntry encodes an entry, without the comments around it: those stay where they are.
func (e lineEditor) appendEntry(out []string, en entry, prefix, margin string) []string {
	parent := List().y
	if len(en) == 2 {
		parent = Map().y
	}
	for _, y := range en {
		parent.Content = append(parent.Content, clone(y))
	}
	parent.Content[0].HeadComment = ""
	for y := parent; len(y.Content) > 0; y = y.Content[len(y.Content)-1] {
		for _, last := range entries(y)[len(entries(y))-1] {
			last.FootComment = ""
		}
	}

	if n := len(out); n > 0 && !strings.HasSuffix(out[n-1], "\n") {
		out[n-1] += e.newline
	}
	text, _ := encode(parent, e.indent) // the caller reads the result back, and so finds any error
	for line := range strings.Lines(text) {
		out = append(out, prefix+strings.TrimSuffix(line, "\n")+e.newline)
		prefix = margin
	}
	return out
}
