package kubectl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/kubectl/nodes"
	"github.com/registrar/registrar/pkg/api"
)

const (
	minPollInterval = time.Second
	// maxNames is how many nodes or workloads a line names.
	maxNames = 5
)

func (p *plugin) nodesCommand() *cobra.Command {
	var options nodes.Options
	var wait time.Duration
	var output format
	cmd := &cobra.Command{
		Use:   "nodes",
		Short: "Show each CSI driver, and the nodes where it does not work",
		Long: `Show each CSI driver, and the nodes where it does not work, grouped by cause.

The exit status is 0 if all is well, 1 if not, and 2 if the plugin could not find out.`,
		Example: `  kubectl registrar nodes
  kubectl registrar nodes --driver disk.example.com --wait 5m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if wait < 0 {
				return errors.New("--wait is negative: give a duration such as 5m")
			}
			if cmd.Flags().Changed("driver") && options.Driver == "" {
				return errors.New("--driver is empty: give a name such as disk.example.com, or leave the flag out")
			}
			return p.runNodes(cmd.Context(), options, wait, output)
		},
	}
	cmd.Flags().StringVar(&options.Driver, "driver", "", "show only the driver with this `name`, and fail if it runs nowhere")
	cmd.Flags().BoolVar(&options.All, "all", false, "list every node, also where the driver works or is not meant to run")
	cmd.Flags().DurationVar(&wait, "wait", 0, "wait up to this `duration` until all is well and no update is in progress")
	output.addFlag(cmd)
	return cmd
}

func (p *plugin) runNodes(ctx context.Context, options nodes.Options, wait time.Duration, output format) error {
	deadline := time.Now().Add(wait)
	client, _, err := p.connection.connect(ctx)
	if err != nil {
		return err
	}
	status := newStatusLine(p.errOut)
	client.Progress = status.show
	var report *nodes.Report
	if wait > 0 {
		report = awaitNodes(ctx, client, options, deadline, status)
		client.ShortenTimeout() // the last report is read after the deadline
	}
	if report == nil {
		report = nodes.Inspect(ctx, client.NewReader(), options)
	}
	status.clear()
	if err := ctx.Err(); err != nil {
		return err
	}
	if wait > 0 && report.Result == finding.OK && report.Updating() != nil {
		report.Result = finding.Failed
	}

	for i, group := range report.Findings {
		report.Findings[i].Command = p.connection.withClusterFlags(group.Command)
	}
	p.result = report.Result
	return output.print(p.out, report, func(page *page) { page.nodes(report, options.All) })
}

// awaitNodes returns nil if all is not well by the deadline, or if a missing permission keeps it from ever knowing.
func awaitNodes(ctx context.Context, client *cluster.Client, options nodes.Options, deadline time.Time, status *statusLine) *nodes.Report {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	options.Quick = true
	for {
		start := time.Now()
		report := nodes.Inspect(ctx, client.NewReader(), options)
		denied := slices.ContainsFunc(report.Incomplete, func(gap cluster.Gap) bool { return gap.Permission != "" })
		switch {
		case ctx.Err() != nil, report.Result == finding.Unknown && denied:
			return nil
		case report.Result == finding.OK && report.Updating() == nil:
			return report
		}
		var ready, desired int
		for _, driver := range report.Drivers {
			ready, desired = ready+driver.Ready, desired+driver.Desired
		}
		status.showNow(fmt.Sprintf("Waiting: %d/%d ready, %s left", ready, desired, time.Until(deadline).Round(time.Second)))
		// On a large cluster, leave the API server idle for most of the time.
		select {
		case <-time.After(max(minPollInterval, 3*time.Since(start))):
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *page) nodes(report *nodes.Report, all bool) {
	drivers, details := [][]string{{"DRIVER", "READY", "WORKLOAD"}}, [][]string{{"DRIVER", "NODE", "STATE", "POD"}}
	for _, driver := range report.Drivers {
		var workloads []string
		for _, w := range driver.Workloads {
			name := w.String()
			if w.Updating {
				name += " (updating)"
			}
			workloads = append(workloads, name)
		}
		ready := fmt.Sprintf("%d/%d", driver.Ready, driver.Desired)
		if driver.Unknown > 0 {
			ready += fmt.Sprintf(" (%d unknown)", driver.Unknown)
		}
		drivers = append(drivers, []string{driverName(driver.Name), ready, cmp.Or(joinNames(workloads, all), "<none>")})
		for _, node := range driver.Nodes {
			details = append(details, []string{driverName(driver.Name), node.Name, cmp.Or(string(node.Code), string(node.State)), cmp.Or(node.Pod, "<none>")})
		}
	}
	switch {
	case len(drivers) > 1:
		p.table("", drivers)
	case report.Result == finding.Unknown:
		p.line("No CSI driver could be read.")
	default:
		p.line("No CSI driver was found.")
	}
	if len(details) > 1 {
		p.line("")
		p.table("", details)
	}

	for _, group := range report.Findings {
		subject := driverName(group.Driver)
		if len(group.Nodes) > 0 {
			subject += " on " + joinNames(group.Nodes, all)
		}
		if group.Severity == api.SeverityWarning {
			subject += " (warning)"
		}
		example := ""
		if len(group.Nodes) > 1 {
			example = " (for " + group.Nodes[0] + ")"
		}
		p.finding(subject, group.Finding, example)
	}
	p.gaps(report.Incomplete)
}

func driverName(name string) string { return cmp.Or(name, "<unknown>") }

func joinNames(names []string, all bool) string {
	if all || len(names) <= maxNames {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
}
