package nodes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/pkg/api"
)

var (
	word   = regexp.MustCompile(`[a-zA-Z0-9]([-a-zA-Z0-9.]*[a-zA-Z0-9])?`)
	number = regexp.MustCompile(`[0-9a-f]*[0-9][0-9a-f]*`)
)

// causeKey leaves out what differs between two nodes with one fault: their names, and addresses, times and IDs.
func causeKey(s nodeplugin.State) string {
	message, _, _ := strings.Cut(s.Problem.Message, neededBy)
	if s.Pod != nil {
		message = word.ReplaceAllStringFunc(message, func(w string) string {
			if w == s.Pod.Name || w == s.Node.Name {
				return ""
			}
			if s.Problem.Code == api.TopologyCollision {
				return w // the fix names the label's value, and zones often differ only in a number
			}
			return number.ReplaceAllString(w, "")
		})
	}
	return string(s.Problem.Code) + " " + message
}

// group puts nodes with the same cause together, the largest group first.
func group(driver *nodeplugin.Driver, states []nodeplugin.State) []Group {
	var groups []Group
	index := map[string]int{}
	for _, s := range states {
		if stateOf(s) != NotReady {
			continue
		}
		found, key := finding.Of(*s.Problem), causeKey(s)
		i, known := index[key]
		if !known {
			i, index[key] = len(groups), len(groups)
			groups = append(groups, Group{Driver: driver.Name, Finding: found, Severity: api.SeverityError})
		}
		g := &groups[i]
		g.Nodes = append(g.Nodes, s.Node.Name)
		if !found.Since.IsZero() && (g.Since.IsZero() || found.Since.Before(g.Since)) {
			g.Since = found.Since
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Nodes) - len(a.Nodes) })
	return groups
}
