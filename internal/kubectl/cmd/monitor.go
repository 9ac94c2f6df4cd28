package cmd

import (
	"errors"
	"fmt"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/monitor"
	"github.com/registrar/registrar/internal/shared/httpserver"
)

// monitorGCPercent is low because nearly all of the monitor's heap is its copy of the cluster, and a sweep adds little garbage.
const monitorGCPercent = 15

type monitorCommand struct {
	*plugin
	endpoint string
	access   monitor.Access
}

func (p *plugin) monitorCommand() *cobra.Command {
	m := &monitorCommand{plugin: p, access: monitor.Loopback}
	cmd := &cobra.Command{
		Use:   "monitor",
		Short: "Keep finding what is stuck, and serve that as Prometheus metrics",
		Long: `Run the sweep of "why -A" until stopped, on a copy of the cluster that watches keep current. It only reads.

The routes are /metrics, /livez, /readyz and /api/v1/findings. To run it in a cluster, apply manifests/monitor.`,
		Example:           `  kubectl registrar monitor --http-endpoint=localhost:9810`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              m.run,
	}
	cmd.Flags().StringVar(&m.endpoint, "http-endpoint", ":9810", "the TCP `address` to serve on")
	cmd.Flags().Var(&m.access, "http-admin", "which `clients` get /api/v1/findings: loopback, all or off")
	return cmd
}

func (m *monitorCommand) run(cmd *cobra.Command, _ []string) error {
	switch {
	case cmd.Flags().Changed("namespace"):
		return errors.New("the monitor always watches the whole cluster: leave out --namespace")
	case m.endpoint == "":
		return errors.New("--http-endpoint is empty: give an address such as :9810")
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM)
	defer stop()
	listener, err := httpserver.ListenTCP(ctx, m.endpoint)
	if err != nil {
		return fmt.Errorf("--http-endpoint: %w", err)
	}
	defer listener.Close()
	client, _, err := m.connection.connect(ctx)
	if err != nil {
		return err
	}
	m.runsUntilStopped = true
	debug.SetGCPercent(monitorGCPercent)
	return monitor.Run(ctx, listener, monitor.Config{Client: client, Access: m.access, ClusterFlags: m.connection.clusterFlags()})
}
