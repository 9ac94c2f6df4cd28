// Package cmd is the command line of the kubectl plugin.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/migrate"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/internal/shared/version"
)

// The exit statuses. Any error means that the plugin could not find out.
const (
	exitOK      = 0
	exitFailed  = 1
	exitUnknown = 2
)

// plugin is one run of the program.
type plugin struct {
	out, errOut io.Writer
	connection  connection
	// result stays empty for a command that has none.
	result report.Result
	// runsUntilStopped is true for a command whose normal end is a signal.
	runsUntilStopped bool
}

// Run runs the plugin with the arguments that follow the program's name, and returns its exit status.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer) int {
	p := &plugin{out: out, errOut: errOut}
	root := &cobra.Command{
		Use:           "kubectl-registrar",
		Short:         "Find out what is stuck on storage or on a node plugin, and migrate drivers to the registrar sidecar",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl registrar"},
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(p.nodesCommand(), p.whyCommand(), p.monitorCommand(), migrate.NewCommand(in, out, errOut), &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { fmt.Fprintln(out, "kubectl-registrar", version.Get()) },
	})
	p.connection.addFlags(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w. See %q", err, cmd.CommandPath()+" --help")
	})
	root.SetArgs(append([]string{}, args...)) // for nil, cobra would read os.Args
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)

	err := root.ExecuteContext(ctx)
	if ctx.Err() != nil && !p.runsUntilStopped {
		err = errors.New("interrupted")
	}
	switch {
	case err != nil:
		printError(errOut, err)
		return exitUnknown
	case p.result == report.Unknown:
		return exitUnknown
	case p.result == report.Failed:
		return exitFailed
	}
	return exitOK
}

// printError indents further lines, so that text from elsewhere cannot pass for a line of ours.
func printError(out io.Writer, err error) {
	prefix := "error: "
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(out, prefix+text.Printable(strings.ReplaceAll(line, "\t", "  ")))
		prefix = "  "
	}
}
