// Package kubectl is the command line of the kubectl plugin. The sidecar imports nothing from
// here or below, so that client-go stays out of it.
package kubectl

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/registrar/registrar/internal/kubectl/migrate"
	"github.com/registrar/registrar/internal/version"
)

// Run runs the plugin with the arguments that follow the program's name, and returns its exit status.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer) int {
	root := &cobra.Command{Use: "kubectl-registrar", SilenceUsage: true, SilenceErrors: true}
	clientcmd.BindOverrideFlags(&clientcmd.ConfigOverrides{}, root.PersistentFlags(), clientcmd.RecommendedConfigOverrideFlags(""))
	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { fmt.Fprintln(out, "kubectl-registrar", version.Get()) },
	})
	root.AddCommand(migrate.NewCommand(in, out, errOut))
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(errOut, "error:", err)
		return 2
	}
	return 0
}
