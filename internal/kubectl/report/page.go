package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

const (
	lineWidth = 100
	// maxNames is how many objects of one kind a line names.
	maxNames = 5
)

// Report is the answer to one question.
type Report interface {
	// Conclusion returns the result.
	Conclusion() Result
	findings() []*Finding
	render(*page)
}

// Options say how a report is printed.
type Options struct {
	JSON bool
	// All names every node.
	All bool
	// Now is the time from which ages are counted.
	Now time.Time
	// ClusterFlags are added to each command, so that it runs against the same cluster.
	ClusterFlags []string
}

// Print writes a report.
func Print(out io.Writer, r Report, options Options) error {
	for _, f := range r.findings() {
		f.Since, f.Command = f.Since.UTC().Truncate(time.Second), f.Command.withFlags(options.ClusterFlags)
	}
	if options.JSON {
		encoded, err := json.MarshalIndent(r, "", "  ")
		if err == nil {
			_, err = fmt.Fprintln(out, text.PrintableJSON(encoded))
		}
		return err
	}
	p := &page{Options: options}
	r.render(p)
	_, err := p.buffer.WriteTo(out)
	return err
}

// page collects the text. Everything passes through text.Printable, since most of it comes from the cluster.
type page struct {
	Options
	buffer bytes.Buffer
}

func (p *page) line(format string, args ...any) {
	fmt.Fprintln(&p.buffer, text.Printable(fmt.Sprintf(format, args...)))
}

// section starts a new part of the page.
func (p *page) section() {
	if p.buffer.Len() > 0 {
		p.line("")
	}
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

// message prints prose, and then the lines that it quotes. Their mark keeps them from passing for lines of ours.
func (p *page) message(indent, message string) {
	prose, quote, quotes := strings.Cut(strings.TrimSpace(message), "\n")
	p.paragraph(indent, sentence(prose, !quotes))
	for line := range strings.Lines(quote) {
		if line = strings.TrimRight(line, " \r\n"); line != "" {
			p.line("%s| %s", indent, strings.ReplaceAll(line, "\t", "  "))
		}
	}
}

// finding prints a cause with its fix. example, if set, is the one of several subjects that the command is for.
func (p *page) finding(subject string, f Finding, severity api.Severity, example string) {
	if severity == api.SeverityWarning {
		subject += " (warning)"
	}
	heading := subject + ": " + string(f.Code)
	if !f.Since.IsZero() {
		heading += " for " + duration.HumanDuration(max(p.Now.Sub(f.Since), 0))
	}
	p.section()
	p.line("%s", heading)
	p.message("  ", f.Message)
	if f.Note != "" {
		p.paragraph("  ", f.Note)
	}
	p.evidence("  ", f.Evidence)
	if f.Fix != "" {
		p.paragraph("  Fix: ", f.Fix)
	}
	if example != "" {
		example = " (for " + example + ")"
	}
	if f.Command != nil {
		p.line("  Run%s: %s", example, f.Command)
	}
}

func (p *page) evidence(indent string, evidence []Evidence) {
	for _, e := range evidence {
		if !e.Time.IsZero() {
			e.Source += ", " + duration.HumanDuration(max(p.Now.Sub(e.Time), 0)) + " ago"
		}
		p.message(indent, e.Source+":\n"+e.Text)
	}
}

func (p *page) gaps(gaps []cluster.Gap) {
	if len(gaps) == 0 {
		return
	}
	p.section()
	p.line("This report is incomplete:")
	denied := false
	for _, gap := range gaps {
		p.paragraph("  ", sentence(gap.Message, true))
		denied = denied || gap.Permission != ""
	}
	if denied {
		p.line("  The ClusterRole kubectl-registrar of this release has every permission that the plugin needs.")
	}
}

// sentence starts a message with a capital, unless it may start with a name. A whole one ends with a period.
func sentence(message string, whole bool) string {
	if first, _, _ := strings.Cut(message, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	if !whole {
		return message
	}
	return strings.TrimRight(message, ". ") + "."
}

// Names joins the first few names, and counts the rest.
func Names(names []string) string {
	if len(names) <= maxNames {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
}

func (p *page) names(names []string) string {
	if p.All {
		return strings.Join(names, ", ")
	}
	return Names(names)
}
