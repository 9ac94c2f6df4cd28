package kubectl

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/why"
	"github.com/registrar/registrar/internal/shared/problem"
)

func (p *plugin) whyCommand() *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:   "why POD",
		Short: "Say why a pod is waiting for a volume",
		Long: `Follow each of a pod's volumes from its claim to its mount, and name the cause and the fix.

The exit status is 0 if the pod is not waiting for storage, 1 if it is, and 2 if the plugin could not find out.`,
		Example: "  kubectl registrar why -n shop db-0",
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := podName(args)
			if err != nil {
				return err
			}
			return p.runWhy(cmd.Context(), name, output)
		},
	}
	output.addFlag(cmd)
	return cmd
}

// podName also takes what "kubectl get -o name" prints.
func podName(args []string) (string, error) {
	if len(args) != 1 {
		return "", errors.New(`give the name of one pod, as in "kubectl registrar why -n shop db-0"`)
	}
	name := args[0]
	if kind, rest, found := strings.Cut(name, "/"); found && (kind == "pod" || kind == "pods" || kind == "po") {
		name = rest
	}
	if !problem.IsObjectName(name) {
		return "", fmt.Errorf("%q is not the name of a pod. Give POD or pod/POD, and the namespace with -n", args[0])
	}
	return name, nil
}

func (p *plugin) runWhy(ctx context.Context, name string, output format) error {
	client, namespace, err := p.connection.connect(ctx)
	if err != nil {
		return err
	}
	status := newStatusLine(p.errOut)
	client.Progress = status.show
	report, err := why.Inspect(ctx, client.NewReader(), namespace, name)
	status.clear()
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	if report.Cause != nil {
		report.Cause.Command = p.connection.withClusterFlags(report.Cause.Command)
	}
	p.result = report.Result
	return output.print(p.out, report, func(page *page) { page.why(report) })
}

func (p *page) why(report *why.Report) {
	if report.Node == "" {
		p.line("Pod %s is %s, and has no node.", report.Pod, report.Phase)
	} else {
		p.line("Pod %s is %s on %s.", report.Pod, report.Phase, report.Node)
	}
	for _, chain := range report.Volumes {
		p.line("")
		p.line("Volume %s", chain.Name)
		var rows [][]string
		for _, step := range chain.Steps {
			result := string(step.Result)
			if step.Result == why.Fail {
				result = strings.ToUpper(result)
			}
			rows = append(rows, []string{result, string(step.Name), step.Detail})
		}
		p.table("  ", rows)
	}
	p.gaps(report.Incomplete)
	if report.Cause != nil {
		p.finding("Cause", *report.Cause, "")
	} else {
		p.line("")
		p.paragraph("", report.Summary)
	}
}
