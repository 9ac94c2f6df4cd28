package plugins

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// nodeArgument is a name, or the shell expression of a sidecar that does not know its node.
	nodeArgument = `(?:[-a-z0-9.]+|"\$\(kubectl get pods .*\)")`
	labelWord    = `[a-zA-Z0-9](?:[-\w.]*[a-zA-Z0-9])?`
	labelKey     = `(?:` + labelWord + `/)?` + labelWord
)

// These are the commands that the sidecar suggests. The group is the part that is kept.
var (
	nodeCommands = map[string]*regexp.Regexp{
		"label":    regexp.MustCompile(`^kubectl label node ` + nodeArgument + `( ` + labelKey + `=(?:` + labelWord + `)? --overwrite)$`),
		"taint":    regexp.MustCompile(`^kubectl taint node ` + nodeArgument + `((?: ` + labelKey + `-)+)$`),
		"annotate": regexp.MustCompile(`^kubectl annotate node ` + nodeArgument + `( csi\.volume\.kubernetes\.io/nodeid-)$`),
	}
	execCommand = regexp.MustCompile(`^kubectl exec .*( -- (?:/[-\w./]*)?registrar(?:\.exe)? (?:doctor|plugins|reregister)(?: --admin-socket=[-\w./:]+)?)$`)
)

// reported converts a problem that a sidecar has written into its log, its status or an Event.
func (s State) reported(p api.Problem) *report.Finding {
	f := report.New(p.Code, "%s", p.Message).From(p.Since).Run(s.reportedCommand(p.Command))
	f.Fix = text.Clip(cmp.Or(p.Fix, f.Fix), text.MaxLen)
	return &f
}

// reportedCommand returns nil for a command that is not one that the sidecar suggests.
// The command is written again with the names of this node and pod, so that it cannot change any other.
func (s State) reportedCommand(line string) (command report.Command) {
	for _, step := range strings.SplitN(line, " && ", 2) {
		var call report.Command
		if match := execCommand.FindStringSubmatch(step); match != nil {
			call = report.Kubectl("exec -n %s %s -c %s"+match[1], s.Pod.Namespace, s.Pod.Name, s.Pod.registrar)
		}
		for verb, pattern := range nodeCommands {
			if match := pattern.FindStringSubmatch(step); match != nil {
				call = report.Kubectl(verb+" node %s"+match[1], s.Node.Name)
			}
		}
		if call == nil {
			return nil
		}
		command = append(command, call...)
	}
	return command
}
