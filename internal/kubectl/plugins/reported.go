package plugins

import (
	"regexp"
	"strings"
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

// reportedCommand returns a command from a log or an Event, or "" if it is not one that the sidecar suggests.
// The command is written again with the names of this node and pod, so that it cannot change any other.
func (s State) reportedCommand(command string) string {
	steps := strings.SplitN(command, " && ", 2)
	for i, step := range steps {
		var start, rest string
		if match := execCommand.FindStringSubmatch(step); match != nil {
			start, rest = Command("kubectl exec -n %s %s -c %s", s.Pod.Namespace, s.Pod.Name, s.Pod.registrar), match[1]
		}
		for verb, pattern := range nodeCommands {
			if match := pattern.FindStringSubmatch(step); match != nil {
				start, rest = Command("kubectl %s node %s", verb, s.Node.Name), match[1]
			}
		}
		if start == "" {
			return ""
		}
		steps[i] = start + rest
	}
	return strings.Join(steps, " && ")
}
