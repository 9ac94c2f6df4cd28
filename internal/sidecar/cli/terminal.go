package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/registrar/registrar/internal/shared/text"
)

const lineWidth = 100

// terminal writes for a person. Everything passes through text.Printable, since much of it comes from a driver.
type terminal struct {
	out    io.Writer
	colors bool
}

func newTerminal(out io.Writer) *terminal {
	t := &terminal{out: out}
	if file, isFile := out.(*os.File); isFile {
		info, err := file.Stat()
		// A Windows console shows color codes as text unless it has been told otherwise.
		t.colors = err == nil && info.Mode()&os.ModeCharDevice != 0 && runtime.GOOS != "windows" &&
			os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return t
}

type color string

const (
	plain  color = ""
	red    color = "\x1b[31m"
	green  color = "\x1b[32m"
	yellow color = "\x1b[33m"
)

// cell is one entry of a table.
type cell struct {
	text  string
	color color
}

func cells(texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, s := range texts {
		row[i].text = s
	}
	return row
}

func (t *terminal) line(format string, args ...any) {
	fmt.Fprintln(t.out, text.Printable(fmt.Sprintf(format, args...)))
}

// table aligns its columns, which text/tabwriter cannot do around color codes.
func (t *terminal) table(rows ...[]cell) {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i].text = text.Printable(row[i].text)
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i].text))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, c := range row {
			if t.colors && c.color != plain {
				line.WriteString(string(c.color) + c.text + "\x1b[0m")
			} else {
				line.WriteString(c.text)
			}
			line.WriteString(strings.Repeat(" ", widths[i]-utf8.RuneCountInString(c.text)+2))
		}
		fmt.Fprintln(t.out, strings.TrimRight(line.String(), " "))
	}
}

// paragraph wraps prose beside a label.
func (t *terminal) paragraph(label, prose string) {
	var line string
	for word := range strings.SplitSeq(prose, " ") {
		if line != "" && len(label)+len(line)+len(word) >= lineWidth {
			t.line("%s%s", label, line)
			label, line = strings.Repeat(" ", len(label)), ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	t.line("%s%s", label, line)
}

// note is a paragraph after an empty line.
func (t *terminal) note(format string, args ...any) {
	t.line("")
	t.paragraph("", fmt.Sprintf(format, args...))
}

// json escapes the control characters that encoding/json lets through, since scripts print what they get.
func (t *terminal) json(value any) {
	encoded, _ := json.MarshalIndent(value, "", "  ") // value was decoded from JSON, or is of the same types
	fmt.Fprintln(t.out, text.PrintableJSON(encoded))
}
