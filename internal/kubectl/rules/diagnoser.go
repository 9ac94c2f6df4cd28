// Package rules finds out why something is stuck. A rule reads a cluster.View, and does no I/O of its own.
//
// There is one question for each kind of subject: a pod, a claim, a volume, an attachment, or a driver on a node.
// Its answer is a finding. A subject that waits for another takes that one's finding, so both end in the same group.
// No rule knows whether the user has named its subject: a sweep filters the findings afterward.
package rules

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// diagnoser asks the questions of one report. It is safe for concurrent use.
type diagnoser struct {
	view *cluster.View

	// everywhere is set if the whole cluster has been read.
	everywhere *plugins.Inventory
	// sources counts the data sources that have led to the current question.
	sources int
}

func (a diagnoser) onNode(node string, drivers ...string) *plugins.Inventory {
	if a.everywhere != nil {
		return a.everywhere
	}
	return plugins.OnNode(a.view, node, drivers...)
}

func (a diagnoser) installed(drivers ...string) *plugins.Inventory {
	if a.everywhere != nil {
		return a.everywhere
	}
	return plugins.Workloads(a.view, drivers...)
}

func (a diagnoser) inCluster(drivers ...string) *plugins.Inventory {
	if a.everywhere != nil {
		return a.everywhere
	}
	return plugins.InCluster(a.view, drivers...)
}

func (a diagnoser) eventsOf(object metav1.Object) cluster.Events {
	events, _ := a.view.Events(object) // the view records the gap
	return events
}

// isRecent says whether an Event is so recent that its fault may still hold.
func (a diagnoser) isRecent(event *cluster.Event) bool {
	return event != nil && a.view.Age(event.Last) < eventInterval
}

// isLasting says whether an Event is recent, and has been repeated for longer than a passing fault takes.
func (a diagnoser) isLasting(event *cluster.Event) bool {
	return a.isRecent(event) && event.Last.Sub(event.First) >= retryTime
}

// isGone is false for a node that exists, and for one that could not be read.
func (a diagnoser) isGone(node string) bool {
	object, err := cluster.Get(a.view, cluster.Nodes, "", node)
	return object == nil && err == nil
}

// silentNode returns the node if its kubelet may be gone, or nil.
func (a diagnoser) silentNode(name string) *plugins.Node {
	if object, _ := cluster.Get(a.view, cluster.Nodes, "", name); object != nil && plugins.NewNode(object).Silent() { // the view records the gap
		return plugins.NewNode(object)
	}
	return nil
}

// found starts a finding that blocks its subject.
func found(code report.Code, format string, args ...any) report.Finding {
	return report.New(code, format, args...)
}

// noCause is for a subject that has waited longer than is normal, with no cause to be seen.
func noCause(format string, args ...any) report.Finding {
	return found(report.CauseUnknown, format, args...)
}

// waits is for a subject that has not waited longer than is normal.
func waits(format string, args ...any) report.Finding {
	return noCause(format, args...).In(report.Waiting)
}

// fine is for a subject that does not wait for storage.
func fine(format string, args ...any) report.Finding {
	return report.Finding{Message: fmt.Sprintf(format, args...)}
}

func notStorage(reason string) report.Finding { return fine("Storage is not the reason: %s", reason) }

// stuckAfter returns the cause as a wait, until the subject has waited longer than is normal.
func (a diagnoser) stuckAfter(normal time.Duration, since time.Time, cause report.Finding) report.Finding {
	if a.view.Age(since) < normal {
		return cause.In(report.Waiting)
	}
	return cause.From(cmp.Or(cause.Since, since))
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
