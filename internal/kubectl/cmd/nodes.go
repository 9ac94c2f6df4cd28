package cmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/rules"
)

const minPollInterval = 2 * time.Second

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

--wait checks a rollout. It prints its progress on standard error, and fails early once updated pods have failed for a minute.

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
	if n.wait > 0 {
		if view, r := n.await(ctx, deadline); r != nil {
			return n.finish(ctx, view, r, n.options.All)
		}
		n.client.ShortenTimeout() // the last report is read after the deadline
	}
	view := n.newView(ctx)
	return n.finish(ctx, view, rules.Nodes(view, n.options), n.options.All)
}

// await polls until the gate is over, and prints its progress. It returns nil at the deadline.
func (n *nodesCommand) await(ctx context.Context, deadline time.Time) (*cluster.View, *report.Nodes) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for g := newGate(); ; {
		began, view := time.Now(), n.newView(ctx)
		if n.options.WaitingSince.IsZero() {
			n.options.WaitingSince = view.Now
		}
		r := rules.Nodes(view, n.options)
		if ctx.Err() != nil {
			return nil, nil
		}
		if g.isOver(r, time.Now()) {
			return view, r
		}
		n.status.clear()
		for _, line := range g.progress(r) {
			fmt.Fprintln(n.errOut, line)
		}
		// On a large cluster, leave the API server idle for most of the time.
		select {
		case <-time.After(max(minPollInterval, 3*time.Since(began))):
		case <-ctx.Done():
			return nil, nil
		}
	}
}
