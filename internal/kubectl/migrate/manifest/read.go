// Package manifest reads a stream of Kubernetes manifests for editing. It writes the edits back
// as the same text with only the edited lines changed, or as JSON patches.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// MaxSize limits the input, in bytes. Aliases count with the size of what they stand for.
const MaxSize = 16 << 20

var (
	errTooLarge = fmt.Errorf("the input is larger than %d MiB or %d million values, with its aliases expanded; pass only the driver's manifests", MaxSize>>20, maxValues>>20)

	// ErrTemplate reports text that a template engine has yet to process.
	ErrTemplate = errors.New("this is an unrendered template ({{ ... }}), not a manifest; render it first, for example with helm template")

	separator = regexp.MustCompile(`(?m)^\x{FEFF}?---[ \t]*(#.*)?\r?(\n|\z)`)
	// templateAction matches {{ outside of quotes and comments.
	templateAction = regexp.MustCompile(`(?m)^[^"'#\n]*\{\{`)
	lineNumber     = regexp.MustCompile(`^yaml: line (\d+): `)
)

// Stream is the input, with the edits made to its objects.
type Stream struct {
	input     []byte
	documents []*document
}

// A document is the text between two separators.
type document struct {
	separator, text string
	// before is the content as read, with no aliases, and after is the copy that is edited.
	// Both are nil if the document is empty.
	before, after *yaml.Node
	// indirect holds the nodes of before whose content is written elsewhere, under an anchor.
	indirect map[*yaml.Node]bool
	isJSON   bool
	// inserted are the new objects that are written before this document.
	inserted []Node
}

// Object is one Kubernetes object. Edits to it show in the output of its Stream.
type Object struct {
	Node
	// Original is the object as it was read. It is the zero Node for an object that was inserted.
	Original Node
	document *document
}

// Read reads YAML or JSON documents, in UTF-8 or, with a byte order mark, in UTF-16.
func Read(r io.Reader) (*Stream, error) {
	input, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return nil, err
	}
	// The parser takes about 250 bytes for each value, so estimate their number first.
	if len(input) > MaxSize || bytes.Count(input, []byte(","))+bytes.Count(input, []byte("\n")) > maxValues {
		return nil, errTooLarge
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), input)
	if err != nil {
		return nil, err
	}

	s, limit := &Stream{input: input}, newBudget()
	line, start, previous := 1, 0, ""
	for _, match := range append(separator.FindAllIndex(decoded, -1), []int{len(decoded), len(decoded)}) {
		d := &document{separator: previous, text: string(decoded[start:match[0]])}
		if err := s.add(d, limit); err != nil {
			return nil, d.explain(err, line)
		}
		line += bytes.Count(decoded[start:match[1]], []byte("\n"))
		start, previous = match[1], strings.TrimPrefix(string(decoded[match[0]:match[1]]), "\uFEFF")
	}
	return s, nil
}

func (s *Stream) add(d *document, limit *budget) error {
	d.text = strings.TrimPrefix(d.text, "\uFEFF") // from files that were concatenated
	if err := limit.spend(len(d.separator)); err != nil {
		return err
	}
	if !isJSON(d.text) {
		s.documents = append(s.documents, d)
		return d.parse(limit)
	}
	values, err := parseJSON(d.text, limit)
	for _, value := range values {
		s.documents = append(s.documents, &document{separator: d.separator, before: value, after: clone(value), isJSON: true})
		d.separator = "---\n"
	}
	return err
}

func (d *document) parse(limit *budget) error {
	root, err := decodeOne(d.text)
	if err == nil && root != nil {
		err = checkOneObject(root)
	}
	if err == nil && root != nil {
		d.indirect = map[*yaml.Node]bool{}
		d.before, err = expander{limit, d.indirect}.expand(root, 0)
	}
	if err == nil && root != nil && root.Kind != yaml.MappingNode {
		err = errors.New("this is not a Kubernetes object: it has no apiVersion and kind")
	}
	if err == nil && root != nil {
		d.after = clone(d.before)
	}
	return err
}

// checkOneObject rejects files that were joined with no separator. The last value of a key counts, so only the last
// object would be left. Other keys may repeat, as they do in published charts.
func checkOneObject(root *yaml.Node) error {
	kinds := slices.DeleteFunc(entries(root), func(e entry) bool { return len(e) != 2 || e[0].Value != "kind" })
	if len(kinds) > 1 {
		return errors.New(`the key "kind" is repeated, so these are several objects; put a --- line between them`)
	}
	return nil
}

// decodeOne returns the only value in the text, or nil if there is none.
func decodeOne(text string) (root *yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case len(doc.Content) == 0 || doc.Content[0].Tag == yaml.NodeTagNull:
		case root != nil:
			return nil, errors.New("put the separator --- on a line of its own, and end lines with LF or CRLF")
		default:
			root = doc.Content[0]
			root.HeadComment = strings.TrimSpace(doc.HeadComment + "\n\n" + root.HeadComment)
			root.FootComment = strings.TrimSpace(root.FootComment + "\n\n" + doc.FootComment)
		}
	}
}

// explain gives an error its line in the whole input, since the parser sees one document at a time.
func (d *document) explain(err error, firstLine int) error {
	if errors.Is(err, errTooLarge) {
		return err
	}
	if match := lineNumber.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1])
		err = fmt.Errorf("invalid YAML near line %d: %s", firstLine+line-1, err.Error()[len(match[0]):])
	} else if reason, found := strings.CutPrefix(err.Error(), "yaml: "); found {
		err = fmt.Errorf("invalid YAML in the document that starts at line %d: %s", firstLine, reason)
	} else {
		err = fmt.Errorf("the document that starts at line %d: %w", firstLine, err)
	}
	if match := templateAction.FindStringIndex(d.text); match != nil {
		return fmt.Errorf("line %d: %w (%w)", firstLine+strings.Count(d.text[:match[0]], "\n"), ErrTemplate, err)
	}
	return err
}

// Objects returns the objects in order. A List stands for its items.
func (s *Stream) Objects() (objects []Object) {
	var add func(Object)
	add = func(o Object) {
		if !strings.HasSuffix(o.Text("kind"), "List") || !o.Get("items").Exists() {
			objects = append(objects, o)
			return
		}
		originals := o.Original.Items("items")
		for i, item := range o.Items("items") {
			add(Object{item, originals[i], o.document})
		}
	}
	for _, d := range s.documents {
		for _, object := range d.inserted {
			objects = append(objects, Object{Node: object, document: d})
		}
		if d.after != nil {
			add(Object{Node{d.after}, Node{d.before}, d})
		}
	}
	return objects
}

// Insert adds an object before the document that holds another.
func (o Object) Insert(object Node) Object {
	o.document.inserted = append(o.document.inserted, object)
	return Object{Node: object, document: o.document}
}

// Changed reports whether the object was edited.
func (o Object) Changed() bool { return !o.Equal(o.Original) }

// String names the object for a message.
func (o Object) String() string {
	name := o.Text("metadata", "name")
	if namespace := o.Text("metadata", "namespace"); namespace != "" {
		name = namespace + "/" + name
	}
	return strings.TrimSpace(o.Text("kind") + " " + name)
}
