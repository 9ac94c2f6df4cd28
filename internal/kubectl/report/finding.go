// Package report holds what the plugin prints: findings, the reports of its commands, and their text and JSON.
package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/pkg/api"
)

// Result is the conclusion of a command. It decides the exit status.
type Result string

// The results.
const (
	OK      Result = "ok"
	Failed  Result = "failed"
	Unknown Result = "unknown"
)

// Finding is a cause with its fix.
type Finding struct {
	Code api.ProblemCode `json:"code"`
	// Since is zero if the start is unknown.
	Since time.Time `json:"since,omitzero"`
	// Message is prose up to its first line break. Any further lines are quoted from a driver or from Kubernetes.
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	Command string `json:"command,omitempty"`
	// Culprit is what is at fault. Findings with the same code and culprit form one group. If it is empty, the message decides.
	Culprit string `json:"-"`
}

// Ref names an object. Namespace is empty for a kind that has none.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// String returns namespace/name, or the name alone.
func (r Ref) String() string { return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

// Group is one cause with everything that it holds up. The message and the command are those of the first subject.
type Group struct {
	Finding
	Severity api.Severity `json:"severity"`
	Subjects []Ref        `json:"subjects"`
}

// Merge puts the groups that have the same cause together: errors before warnings, and then the largest first.
func Merge(groups []Group) []Group {
	type cause struct {
		code     api.ProblemCode
		severity api.Severity
		culprit  string
	}
	merged, index, seen := []Group{}, map[cause]int{}, map[cause]map[Ref]bool{}
	for _, g := range groups {
		key := cause{g.Code, g.Severity, cmp.Or(g.Culprit, g.Message)}
		if seen[key] == nil {
			index[key], seen[key] = len(merged), map[Ref]bool{}
			merged = append(merged, Group{Finding: g.Finding, Severity: g.Severity, Subjects: []Ref{}})
		}
		into := &merged[index[key]]
		if !g.Since.IsZero() && (into.Since.IsZero() || g.Since.Before(into.Since)) {
			into.Since = g.Since
		}
		for _, subject := range g.Subjects {
			if !seen[key][subject] {
				seen[key][subject], into.Subjects = true, append(into.Subjects, subject)
			}
		}
	}
	slices.SortStableFunc(merged, func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), len(b.Subjects)-len(a.Subjects)) // "error" sorts before "warning"
	})
	return merged
}
