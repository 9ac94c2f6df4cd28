package manifest

import (
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Bytes returns the stream with its edits, as YAML. With no edits it returns the input itself.
func (s *Stream) Bytes() ([]byte, error) {
	if !slices.ContainsFunc(s.Objects(), Object.Changed) {
		return s.input, nil
	}
	var out []byte
	for _, d := range s.documents {
		text, err := d.render()
		if err != nil {
			return nil, err
		}
		out = append(out, d.separator...)
		for _, object := range d.inserted {
			inserted, err := object.YAML()
			if err != nil {
				return nil, err
			}
			out = append(out, strings.ReplaceAll(inserted+"---\n", "\n", d.newline())...)
		}
		out = append(out, text...)
	}
	return out, nil
}

func (d *document) changed() bool { return !equal(d.before, d.after) }

func (d *document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// render returns the text that is closest to the input and reads back as the edited content.
// Editing lines is not enough if, for example, they define an anchor that is used elsewhere.
func (d *document) render() (string, error) {
	if !d.isJSON && !d.changed() {
		return d.text, nil
	}
	newline := d.newline()
	indent := yaml.SequenceIndentStyle(yaml.DeriveSeqIndentStyle(d.text))

	editor := lineEditor{lines: slices.Collect(strings.Lines(d.text)), indirect: d.indirect, indent: indent, newline: newline}
	if !d.isJSON {
		if lines, ok := editor.collection(d.before, d.after, 0, len(editor.lines)); ok {
			if text := strings.Join(lines, ""); d.isWrittenBy(text) {
				return text, nil
			}
		}
	}

	root := *d.after
	root.Style &^= yaml.FlowStyle // kubectl reads text that starts with a brace as JSON
	text, err := encode(&root, indent)
	if text = strings.ReplaceAll(text, "\n", newline); err == nil && !d.isWrittenBy(text) {
		err = errors.New("cannot write " + Object{Node: Node{d.after}}.String() + " as YAML without changing a value")
	}
	return text, err
}

func (d *document) isWrittenBy(text string) bool {
	written := document{text: text}
	return written.parse(&budget{2 * MaxSize}) == nil && equal(written.before, d.after)
}

func encode(y *yaml.Node, indent yaml.SequenceIndentStyle) (string, error) {
	text, err := yaml.MarshalWithOptions(y, &yaml.EncoderOptions{SeqIndent: indent})
	return string(text), err
}

// YAML returns the value as a document.
func (n Node) YAML() (string, error) { return encode(n.y, yaml.WideSequenceStyle) }
