package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/rules"
)

const minPollInterval = time.Second

type nodesCommand struct {
	session
	options rules.NodesOptions
	wait    time.Duration
}

func (p *plugin) nodesCommand() *cobra.Command {
	n := &nodesCommand{session: session{plugin: p}}
	cmd := &cobra.Command{
		Use:   "nodes",
		Short: "Show each node plugin, and the nodes where it does not work",
		Long: `Show each CSI driver, DRA driver and device plugin, and the nodes where it does not work, grouped by cause.

The exit status is 0 if all is well, 1 if not, and 2 if the plugin could not find out.`,
		Example: `  kubectl registrar nodes
  kubectl registrar nodes --driver disk.example.com --wait 5m`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              n.run,
	}
	cmd.Flags().StringVar(&n.options.Driver, "driver", "", "show only the driver with this `name`, and fail if it runs nowhere")
	cmd.Flags().BoolVar(&n.options.All, "all", false, "list every node, also where the driver works or is not meant to run")
	cmd.Flags().DurationVar(&n.wait, "wait", 0, "wait up to this `duration` until all is well and no update is in progress")
	n.addFlags(cmd)
	completeFlag(cmd, "driver", func(cmd *cobra.Command) []string { return n.names(cmd, cluster.CSIDrivers.Kind) })
	return cmd
}

func (n *nodesCommand) run(cmd *cobra.Command, _ []string) error {
	switch {
	case n.wait < 0:
		return errors.New("--wait is negative: give a duration such as 5m")
	case n.wait > 0 && n.from != "":
		return errors.New("a file does not change: leave out --wait or --from")
	case cmd.Flags().Changed("driver") && n.options.Driver == "":
		return errors.New("--driver is empty: give a name such as disk.example.com, or leave the flag out")
	}
	ctx, deadline := cmd.Context(), time.Now().Add(n.wait)
	if err := n.open(cmd); err != nil {
		return err
	}
	if n.options.Settled = n.wait > 0; n.options.Settled {
		if view, r := n.await(ctx, deadline); r != nil {
			return n.finish(ctx, view, r, n.options.All)
		}
		n.client.ShortenTimeout() // the last report is read after the deadline
	}
	view := n.newView(ctx)
	return n.finish(ctx, view, rules.Nodes(view, n.options), n.options.All)
}

// await returns nil if all is not well by the deadline, or if a missing permission keeps it from ever knowing.
func (n *nodesCommand) await(ctx context.Context, deadline time.Time) (*cluster.View, *report.Nodes) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	options := n.options
	options.Quick = true
	for {
		view := n.newView(ctx)
		r := rules.Nodes(view, options)
		denied := slices.ContainsFunc(r.Incomplete, func(gap cluster.Gap) bool { return gap.Permission != "" })
		switch {
		case ctx.Err() != nil, r.Result == report.Unknown && denied:
			return nil, nil
		case r.Result == report.OK:
			return view, r
		}
		var ready, desired int
		for _, driver := range r.Drivers {
			ready, desired = ready+driver.Ready, desired+driver.Desired
		}
		n.status.showNow(fmt.Sprintf("Waiting: %d/%d ready, %s left", ready, desired, time.Until(deadline).Round(time.Second)))
		// On a large cluster, leave the API server idle for most of the time.
		select {
		case <-time.After(max(minPollInterval, 3*time.Since(view.Now))):
		case <-ctx.Done():
			return nil, nil
		}
	}
}
