// Package rules finds out why something is stuck. A rule reads a cluster.View, and does no I/O of its own.
//
// There is one question for each kind of subject: a pod, a claim, a volume, an attachment, or a driver on a node.
// Its answer is a verdict. A subject that waits for another takes that one's verdict, so both end in the same group.
package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// asker asks the questions of one report. It is safe for concurrent use.
type asker struct {
	view *cluster.View
	// sweeping is true if the user has not named the subjects, so that only what is stuck is of interest.
	sweeping bool
	// everywhere is set if the whole cluster has been read.
	everywhere *plugins.Inventory
}

func (a asker) onNode(node string, drivers ...string) *plugins.Inventory {
	if a.everywhere != nil {
		return a.everywhere
	}
	return plugins.OnNode(a.view, node, drivers...)
}

func (a asker) installed(drivers ...string) *plugins.Inventory {
	if a.everywhere != nil {
		return a.everywhere
	}
	return plugins.Workloads(a.view, drivers...)
}

func (a asker) inCluster(drivers ...string) *plugins.Inventory {
	if a.everywhere != nil {
		return a.everywhere
	}
	return plugins.InCluster(a.view, drivers...)
}

func (a asker) eventsOf(object metav1.Object) cluster.Events {
	events, _ := a.view.Events(object) // the view records the gap
	return events
}

// isRecent says whether an Event is so recent that its fault may still hold.
func (a asker) isRecent(event *cluster.Event) bool {
	return event != nil && a.view.Age(event.Last) < eventInterval
}

// isLasting says whether an Event is recent, and has been repeated for longer than a passing fault takes.
func (a asker) isLasting(event *cluster.Event) bool {
	return a.isRecent(event) && event.Last.Sub(event.First) >= retryTime
}

// isGone is false for a node that exists, and for one that could not be read.
func (a asker) isGone(node string) bool {
	object, err := cluster.Get(a.view, cluster.Nodes, "", node)
	return object == nil && err == nil
}

// state is how a subject is doing.
type state int

const (
	fine    state = iota
	waiting       // for no longer than is normal
	unclear       // for longer than that, and no cause can be seen
	stuck
)

// verdict is the answer to one question.
type verdict struct {
	state state
	// cause is set if the subject is stuck, and summary otherwise.
	cause   finding
	summary string
	// warnings may matter although the subject is not stuck.
	warnings []finding
}

func noCause(format string, args ...any) verdict {
	return verdict{state: unclear, summary: fmt.Sprintf(format, args...)}
}

func notStorage(reason string) verdict {
	return verdict{summary: "Storage is not the reason: " + reason}
}

// stuckAfter returns the cause once the subject has waited longer than is normal.
func (a asker) stuckAfter(normal time.Duration, since time.Time, cause finding) verdict {
	if a.view.Age(since) < normal {
		return verdict{state: waiting, summary: cause.Message}
	}
	if cause.Since.IsZero() {
		cause.Since = since
	}
	return cause.stuck()
}

// behind is finding.behind for a verdict. code, if set, is the cause's name from the waiting subject's side.
func (v verdict) behind(code api.ProblemCode, format string, args ...any) verdict {
	if v.state == stuck {
		v.cause = v.cause.behind(format, args...)
		v.cause.Code = cmp.Or(code, v.cause.Code)
	} else {
		v.summary = fmt.Sprintf(format, args...) + ": " + v.summary
	}
	return v
}

// finding is a report.Finding that is being written.
type finding report.Finding

// found starts a finding, with the fix from the shared catalog if the code is there.
func found(code api.ProblemCode, format string, args ...any) finding {
	return fromProblem(problem.New(code, format, args...))
}

func fromProblem(p api.Problem) finding {
	return finding{Code: p.Code, Since: p.Since, Message: p.Message, Fix: p.Fix, Command: p.Command}
}

func (f finding) stuck() verdict { return verdict{state: stuck, cause: f} }

// on returns the finding as an error that holds up the subjects.
func (f finding) on(subjects ...report.Ref) report.Group {
	return report.Group{Finding: report.Finding(f), Severity: api.SeverityError, Subjects: subjects}
}

func (f finding) fix(format string, args ...any) finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (f finding) run(command string) finding {
	f.Command = command
	return f
}

func (f finding) since(start time.Time) finding {
	f.Since = start
	return f
}

// quoting adds text from a driver or from Kubernetes, which keeps its lines.
func (f finding) quoting(quote string) finding {
	f.Message += ":\n" + text.Clip(strings.TrimSpace(quote), text.MaxLen)
	return f
}

// blaming names what is at fault, for a message that differs between subjects with the same cause.
func (f finding) blaming(culprit ...string) finding {
	f.Culprit = strings.Join(culprit, " ")
	return f
}

// behind makes another subject's cause that of a subject that waits for it. The two stay in one group.
func (f finding) behind(format string, args ...any) finding {
	f.Culprit = cmp.Or(f.Culprit, f.Message)
	f.Message = fmt.Sprintf(format, args...) + ": " + f.Message
	return f
}

var (
	word   = regexp.MustCompile(`[a-zA-Z0-9]([-a-zA-Z0-9.]*[a-zA-Z0-9])?`)
	number = regexp.MustCompile(`[0-9a-f]*[0-9][0-9a-f]*`)
	uuid   = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// without removes whole words.
func without(message string, names ...string) string {
	return word.ReplaceAllStringFunc(message, func(w string) string {
		if slices.Contains(names, w) {
			return ""
		}
		return w
	})
}

// gist leaves out what differs between two reports of one fault: the given names, and addresses, times and IDs.
func gist(message string, names ...string) string {
	return number.ReplaceAllString(uuid.ReplaceAllString(without(message, names...), ""), "")
}

func refOf(kind *cluster.Kind, object metav1.Object) report.Ref {
	return report.Ref{Kind: kind.Name, Namespace: object.GetNamespace(), Name: object.GetName()}
}

func latest(times ...time.Time) (last time.Time) {
	for _, t := range times {
		if t.After(last) {
			last = t
		}
	}
	return last
}
