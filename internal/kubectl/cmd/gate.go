package cmd

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// failAfter is how long the gate watches a fault that waiting does not mend, in case a retry mends it after all.
const failAfter = time.Minute

// gate decides from a series of reports when "nodes --wait" is over.
type gate struct {
	// firstSeen is when each place first had a definite fault. An entry stays, since a pod that keeps crashing looks well in between.
	firstSeen map[place]time.Time
	// shown is what the last progress line of each driver was about.
	shown map[string]string
}

// place is a driver on a node. The node is empty for a fault of the whole driver.
type place struct{ driver, node string }

func newGate() *gate { return &gate{firstSeen: map[place]time.Time{}, shown: map[string]string{}} }

// isOver says whether the report is the last one, because all is well or because waiting cannot help.
func (g *gate) isOver(r *report.Nodes, now time.Time) bool {
	denied := slices.ContainsFunc(r.Incomplete, func(gap cluster.Gap) bool { return gap.Permission != "" })
	over := r.Result == report.OK || r.Result == report.Unknown && denied
	for _, group := range r.Findings {
		if !group.Definite || group.Severity != api.SeverityError {
			continue
		}
		nodes := group.Nodes
		if len(nodes) == 0 {
			nodes = []string{""}
		}
		for _, node := range nodes {
			at := place{group.Driver, node}
			if g.firstSeen[at].IsZero() {
				g.firstSeen[at] = now
			}
			over = over || now.Sub(g.firstSeen[at]) >= failAfter
		}
	}
	return over
}

// progress returns a line for each driver that the gate waits for, if the reason has changed since the driver's last line.
func (g *gate) progress(r *report.Nodes) (lines []string) {
	for _, driver := range r.Drivers {
		i := slices.IndexFunc(r.Findings, func(f report.DriverGroup) bool { return f.Driver == driver.Name && f.Severity == api.SeverityError })
		if i < 0 {
			continue
		}
		cause := r.Findings[i]
		about := fmt.Sprintf("%d/%d ready, %s", driver.Ready, driver.Desired, cause.Code)
		if len(cause.Nodes) > 0 {
			about += " on " + report.Names(cause.Nodes)
		}
		if g.shown[driver.Name] != about {
			g.shown[driver.Name] = about
			message, _, _ := strings.Cut(cause.Message, "\n")
			lines = append(lines, text.Printable(fmt.Sprintf("Waiting for %s: %s: %s", report.DriverName(driver.Name), about, strings.TrimSuffix(message, ":"))))
		}
	}
	return lines
}
