// Package report holds what the plugin prints: findings, the reports of its commands, and their text and JSON.
package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/shared/text"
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

// State is how the subject of a finding is doing.
type State int

// The states, from the best to the worst.
const (
	Fine    State = iota
	Warning       // something may matter, although the subject is not stuck
	Waiting       // for no longer than is normal
	Blocked
)

// Finding is a rule's answer about one subject. The zero Finding is Fine, and has nothing to say.
type Finding struct {
	Code  Code  `json:"code"`
	State State `json:"-"`
	// Subject is what is stuck. Cause, if set, is another object that is at fault.
	Subject, Cause Ref    `json:"-"`
	Driver         string `json:"driver,omitempty"`
	// DriverNode is the node where the driver has the fault, or fails the mount.
	DriverNode string `json:"-"`
	// Since is zero if the start is unknown.
	Since time.Time `json:"since,omitzero"`
	// Message is prose up to its first line break. Any further lines are an error in the words of a driver or of Kubernetes.
	Message string `json:"message"`
	// Note says what else decides the fix, such as the update that the fault began with.
	Note     string     `json:"note,omitempty"`
	Evidence []Evidence `json:"evidence,omitempty"`
	Fix      string     `json:"fix,omitempty"`
	Command  Command    `json:"command,omitempty"`

	// Investigate, if set, gathers the Evidence. That costs requests, so it is called only for a finding that is shown.
	Investigate func() []Evidence `json:"-"`
	// The other fields tell a sweep what to leave out. OnRequest marks what may be intended, and Undated what may have
	// begun a moment ago. Until NormalUntil, the fault is a normal stage, such as that of a new node.
	OnRequest, Undated bool      `json:"-"`
	NormalUntil        time.Time `json:"-"`
	// Definite marks a fault of a rollout that more time will not mend, so that "nodes --wait" can fail early.
	Definite bool `json:"-"`

	groupingKey string
}

// Evidence is a fact that may lead to the cause.
type Evidence struct {
	// Source names the object or the log. Time is zero for a lasting state.
	Source string    `json:"source"`
	Time   time.Time `json:"time,omitzero"`
	Text   string    `json:"text"`
}

// New returns a finding that blocks its subject, with the catalog's fix.
func New(code Code, format string, args ...any) Finding {
	message := text.ClipError(fmt.Sprintf(format, args...), "the kubelet or the driver")
	return Finding{Code: code, State: Blocked, Message: message, Fix: defaultFix(code)}
}

// Explained says whether the subject is blocked by a known cause.
func (f Finding) Explained() bool { return f.State == Blocked && f.Code != CauseUnknown }

// WithFix replaces the fix.
func (f Finding) WithFix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// Run sets the command, unless that is nil.
func (f Finding) Run(command Command) Finding {
	if command != nil {
		f.Command = command
	}
	return f
}

// From sets when the fault began.
func (f Finding) From(start time.Time) Finding {
	f.Since = start
	return f
}

// On sets the subject.
func (f Finding) On(subject Ref) Finding {
	f.Subject = subject
	return f
}

// In sets the state.
func (f Finding) In(state State) Finding {
	f.State = state
	return f
}

// As gives a known cause the code that it has from the side of a subject that waits for it.
func (f Finding) As(code Code) Finding {
	if f.Code != CauseUnknown {
		f.Code = code
	}
	return f
}

// Quoting adds text from a driver or from Kubernetes, which keeps its lines.
func (f Finding) Quoting(quote string) Finding {
	f.Message += ":\n" + text.Clip(strings.TrimSpace(quote), text.MaxLen)
	return f
}

// GroupedBy replaces the message as the key of the group, for a message that differs between subjects with one cause.
func (f Finding) GroupedBy(key ...string) Finding {
	f.groupingKey = strings.Join(key, " ")
	return f
}

// AsCauseOf passes a finding on to a subject that waits for this one. The two stay in one group.
func (f Finding) AsCauseOf(format string, args ...any) Finding {
	f.groupingKey = cmp.Or(f.groupingKey, f.Message)
	f.Message = fmt.Sprintf(format, args...) + ": " + f.Message
	return f
}

// SameCause says whether two findings have one cause, and so belong in one group.
func (f Finding) SameCause(other Finding) bool {
	return f.Code == other.Code && cmp.Or(f.groupingKey, f.Message) == cmp.Or(other.groupingKey, other.Message)
}

// MaxInvestigated is how many findings of one report get evidence.
const MaxInvestigated = 10

// Evidence has to fit on a screen.
const maxEvidence, maxEvidenceLen = 6, 600

// Investigated returns the finding with its Evidence in the order of time, without what the message has already.
func (f Finding) Investigated() Finding {
	if f.Investigate == nil {
		return f
	}
	known := f.Message
	for _, e := range f.Investigate() {
		if len(f.Evidence) < maxEvidence && !strings.Contains(known, strings.TrimSpace(e.Text)) {
			known += e.Text
			f.Evidence = append(f.Evidence, Evidence{e.Source, e.Time.UTC().Truncate(time.Second), text.Clip(e.Text, maxEvidenceLen)})
		}
	}
	slices.SortStableFunc(f.Evidence, func(a, b Evidence) int { return a.Time.Compare(b.Time) })
	f.Investigate = nil
	return f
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

// Merge groups the findings by their cause: errors before warnings, and then the largest first.
func Merge(findings []Finding) []Group {
	type key struct {
		code  Code
		state State
		cause Ref
		text  string
	}
	groups, index, seen := []Group{}, map[key]int{}, map[key]map[Ref]bool{}
	for _, f := range findings {
		k := key{f.Code, f.State, f.Cause, cmp.Or(f.groupingKey, f.Message)}
		if seen[k] == nil {
			index[k], seen[k] = len(groups), map[Ref]bool{{}: true}
			groups = append(groups, Group{Finding: f, Severity: api.SeverityError, Subjects: []Ref{}})
		}
		g := &groups[index[k]]
		if f.State == Warning {
			g.Severity = api.SeverityWarning
		}
		if !f.Since.IsZero() && (g.Since.IsZero() || f.Since.Before(g.Since)) {
			g.Since = f.Since
		}
		if !seen[k][f.Subject] {
			seen[k][f.Subject], g.Subjects = true, append(g.Subjects, f.Subject)
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Or(int(b.State-a.State), len(b.Subjects)-len(a.Subjects)) })
	for i := MaxInvestigated; i < len(groups); i++ {
		groups[i].Investigate = nil
	}
	return cluster.Map(groups, func(g Group) Group { return Group{g.Investigated(), g.Severity, g.Subjects} })
}

var (
	word = regexp.MustCompile(`[a-zA-Z0-9]([-a-zA-Z0-9.]*[a-zA-Z0-9])?`)
	// number matches an ID, an address or a time. Its group is a status code, which tells two faults apart.
	number = regexp.MustCompile(`((?i:status|code|errno|error|http|response|returned)\W{1,3}\d{1,5}\b|\b[45]\d\d [A-Z])|` +
		`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]*[0-9][0-9a-f]*`)
)

// Without removes whole words.
func Without(message string, names ...string) string {
	return word.ReplaceAllStringFunc(message, func(w string) string {
		if slices.Contains(names, w) {
			return ""
		}
		return w
	})
}

// GroupingKey leaves out what differs between two reports of one error: the given names, and addresses, times and IDs.
func GroupingKey(quote string, names ...string) string {
	return number.ReplaceAllString(Without(quote, names...), "$1")
}

// Place is where one fault can be: an object, or one of the drivers on a Node.
type Place struct {
	Ref
	driver string
}

// Place returns where the finding is.
func (f Finding) Place() Place {
	if f.Subject.Kind == cluster.Nodes.Name {
		return Place{f.Subject, f.Driver}
	}
	return Place{Ref: f.Subject}
}
