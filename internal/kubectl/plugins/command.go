package plugins

import (
	"fmt"
	"strings"

	"github.com/registrar/registrar/internal/shared/problem"
)

// Command formats a shell command. It returns "" unless every name is safe in any shell.
func Command(format string, names ...string) string {
	args := make([]any, len(names))
	for i, name := range names {
		if !problem.IsObjectName(name) {
			return ""
		}
		args[i] = name
	}
	return fmt.Sprintf(format, args...)
}

func (p *Pod) describeCommand() string {
	return Command("kubectl describe pod -n %s %s", p.Namespace, p.Name)
}

func (p *Pod) logsCommand(container string) string {
	return Command("kubectl logs -n %s %s -c %s", p.Namespace, p.Name, container)
}

// LogsCommand shows the end of each container's log.
func (p *Pod) LogsCommand() string {
	return Command("kubectl logs -n %s %s --all-containers --tail=20", p.Namespace, p.Name)
}

func (w *Workload) describeCommand() string {
	return Command("kubectl describe %s -n %s %s", strings.ToLower(w.Kind), w.Namespace, w.Name)
}
