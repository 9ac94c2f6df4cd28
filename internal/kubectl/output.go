package kubectl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/shared/text"
)

const lineWidth = 100

// format is the value of --output.
type format string

const formatJSON format = "json"

func (f *format) addFlag(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "print `json` in place of text")
}
func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if value != string(formatJSON) && value != "text" {
		return errors.New("use json or text")
	}
	*f = format(value)
	return nil
}

func (f *format) print(out io.Writer, report any, asText func(*page)) error {
	var p page
	if *f != formatJSON {
		asText(&p)
	} else if err := p.json(report); err != nil {
		return err
	}
	_, err := p.buffer.WriteTo(out)
	return err
}

// page collects the output. Everything passes through text.Printable, since most of it comes from the cluster.
type page struct{ buffer bytes.Buffer }

func (p *page) line(format string, args ...any) {
	fmt.Fprintln(&p.buffer, text.Printable(fmt.Sprintf(format, args...)))
}

func (p *page) table(indent string, rows [][]string) {
	table := tabwriter.NewWriter(&p.buffer, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = text.Printable(row[i])
		}
		fmt.Fprintln(table, indent+strings.Join(row, "\t"))
	}
	_ = table.Flush() // a buffer takes everything
}

// paragraph wraps prose after a label, and indents the further lines as far.
func (p *page) paragraph(label, prose string) {
	line, empty := label, true
	for word := range strings.SplitSeq(text.Printable(prose), " ") {
		switch {
		case empty:
			line += word
		case len(line)+len(word) < lineWidth:
			line += " " + word
		default:
			p.line("%s", line)
			line = strings.Repeat(" ", len(label)) + word
		}
		empty = false
	}
	p.line("%s", line)
}

// finding prints a cause with its fix. commandNote, if set, says which node the command is for.
func (p *page) finding(subject string, f finding.Finding, commandNote string) {
	heading := strings.TrimSpace(subject + ": " + string(f.Code))
	if f.Code != "" && !f.Since.IsZero() {
		heading += " for " + duration.HumanDuration(max(time.Since(f.Since), 0))
	}
	p.line("")
	p.line("%s", heading)
	p.paragraph("  ", sentence(f.Message))
	if f.Fix != "" {
		p.paragraph("  Fix: ", f.Fix)
	}
	if f.Command != "" {
		p.line("  Run%s: %s", commandNote, f.Command)
	}
}

func (p *page) gaps(gaps []cluster.Gap) {
	if len(gaps) == 0 {
		return
	}
	p.line("")
	p.line("This report is incomplete:")
	denied := false
	for _, gap := range gaps {
		p.paragraph("  ", sentence(gap.Message))
		denied = denied || gap.Permission != ""
	}
	if denied {
		p.line("  The ClusterRole kubectl-registrar has every permission that the plugin needs.")
	}
}

// sentence starts a message with a capital, unless it may start with a name, and ends it with a period.
func sentence(message string) string {
	if first, _, _ := strings.Cut(message, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	return strings.TrimRight(message, ". ") + "."
}

func (p *page) json(value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	fmt.Fprintln(&p.buffer, text.PrintableJSON(encoded))
	return err
}
