package kube

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
)

// maxKept limits what is kept of one object. It is above the 1.5 MiB that etcd stores by default.
const maxKept = 2 << 20

var (
	errTooLarge = errors.New("it is larger than 2 MiB")
	errSyntax   = errors.New("it is not a JSON object")
)

// decoder reads JSON objects from a stream, and skips the fields that the target does not declare
// without storing them. encoding/json would buffer the whole object, and a Node can exceed 1 MiB.
type decoder struct {
	in   *bufio.Reader
	raw  []byte // the value that was last kept
	kept int
}

func newDecoder(in io.Reader) *decoder { return &decoder{in: bufio.NewReader(in)} }

// decode reads the next object into a pointer to a struct, whose fields must have json tags.
func (d *decoder) decode(object any) error {
	if first, err := d.peek(); err == nil && first != '{' {
		return errSyntax
	}
	d.kept = 0
	return d.value(reflect.ValueOf(object).Elem())
}

// value walks structs and slices, and leaves all other values to encoding/json.
func (d *decoder) value(target reflect.Value) error {
	var end byte
	switch first, err := d.peek(); {
	case err != nil:
		return err
	case first == '{' && target.Kind() == reflect.Struct:
		end = '}'
	case first == '[' && target.Kind() == reflect.Slice:
		end = ']'
	default:
		if err := d.scan(true); err != nil {
			return err
		}
		return json.Unmarshal(d.raw, target.Addr().Interface())
	}
	_, _ = d.in.ReadByte()
	for {
		next, err := d.peek()
		switch {
		case err != nil:
		case next == end:
			_, err = d.in.ReadByte()
			return err
		case next == ',':
			_, err = d.in.ReadByte()
		case end == '}':
			err = d.field(target)
		default:
			err = d.element(target)
		}
		if err != nil {
			return err
		}
	}
}

func (d *decoder) field(object reflect.Value) error {
	if err := d.scan(true); err != nil {
		return err
	}
	if colon, _ := d.in.ReadByte(); colon != ':' {
		return errSyntax
	}
	name := strings.Trim(string(d.raw), "\" \t\r\n")
	for i := range object.NumField() {
		if tag, ok := object.Type().Field(i).Tag.Lookup("json"); ok && tag == name {
			return d.value(object.Field(i))
		}
	}
	return d.scan(false)
}

func (d *decoder) element(list reflect.Value) error {
	if d.kept += int(list.Type().Elem().Size()); d.kept > maxKept {
		return errTooLarge
	}
	list.Grow(1)
	list.SetLen(list.Len() + 1)
	return d.value(list.Index(list.Len() - 1))
}

// scan reads one name or value, up to the delimiter after it. With keep, it leaves the text in d.raw.
func (d *decoder) scan(keep bool) error {
	d.raw = d.raw[:0]
	depth, inString, escaped := 0, false, false
	for {
		c, err := d.in.ReadByte()
		switch {
		case err != nil:
			return err
		case escaped:
			escaped = false
		case inString:
			escaped, inString = c == '\\', c != '"'
		case c == '"':
			inString = true
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']'):
			return d.in.UnreadByte()
		case c == '}' || c == ']':
			depth--
		}
		if keep {
			if d.kept++; d.kept > maxKept {
				return errTooLarge
			}
			d.raw = append(d.raw, c)
		}
	}
}

// peek skips white space, and returns the next byte without consuming it.
func (d *decoder) peek() (byte, error) {
	for {
		c, err := d.in.ReadByte()
		if err != nil {
			return 0, err
		}
		if c > ' ' {
			return c, d.in.UnreadByte()
		}
	}
}
