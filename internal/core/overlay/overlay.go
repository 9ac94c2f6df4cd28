// Package overlay carries what the registrar program adds to the status of its Registrar.
// It travels in the context of Run, so that the library's public API has no field or method for the program alone.
package overlay

import (
	"context"
	"maps"
	"slices"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// Overlay is the program's part of a status. The zero value adds nothing. Its methods are safe for concurrent use.
type Overlay struct {
	// Pod and Node say where the program runs. Reword, if set, adds its flags and commands to a fix.
	// Set all three before Run.
	Pod, Node string
	Reword    func(api.Problem) api.Problem
	// Link is the endpoint in this container, if the Registrar is to keep it a link to the driver's socket.
	// With NeedsOwnDriver, a driver that may be another pod's does not make this pod ready. Set both before Run too.
	Link           string
	NeedsOwnDriver bool

	facts notify.Value[facts]
}

type facts struct {
	// problems is keyed by the source that reported them.
	problems map[string][]api.Problem
	taints   []api.TaintStatus
	stopping api.StoppingStatus
}

type contextKey struct{}

// NewContext returns a context from which a Registrar takes o.
func NewContext(ctx context.Context, o *Overlay) context.Context {
	return context.WithValue(ctx, contextKey{}, o)
}

// FromContext returns the context's Overlay, or an empty one for a library user.
func FromContext(ctx context.Context) *Overlay {
	if o, ok := ctx.Value(contextKey{}).(*Overlay); ok {
		return o
	}
	return new(Overlay)
}

// Report lists problems in place of those last reported by the same source. They can fail liveness, and nothing else.
func (o *Overlay) Report(source string, problems ...api.Problem) {
	o.facts.Update(func(f facts) (facts, bool) {
		old := f.problems
		f.problems = map[string][]api.Problem{}
		maps.Copy(f.problems, old)
		f.problems[source] = slices.Clone(problems)
		return f, !slices.Equal(old[source], problems)
	})
}

// SetStartupTaints sets Status.StartupTaints.
func (o *Overlay) SetStartupTaints(taints []api.TaintStatus) {
	o.facts.Update(func(f facts) (facts, bool) {
		changed := !slices.Equal(f.taints, taints)
		f.taints = slices.Clone(taints)
		return f, changed
	})
}

// SetStopping sets Status.Stopping.
func (o *Overlay) SetStopping(stopping api.StoppingStatus) {
	o.facts.Update(func(f facts) (facts, bool) {
		f.stopping = stopping
		return f, true
	})
}

// Changed returns a channel that is closed at the next change. Call it before Apply, so that no change is missed.
func (o *Overlay) Changed() <-chan struct{} {
	_, changed := o.facts.Load()
	return changed
}

// Apply completes a status that the library has computed.
func (o *Overlay) Apply(status *api.Status) {
	f := o.facts.Get()
	status.Pod, status.NodeName, status.StartupTaints, status.Stopping = o.Pod, o.Node, f.taints, f.stopping
	for _, source := range slices.Sorted(maps.Keys(f.problems)) {
		for _, p := range f.problems[source] {
			if problem.Find(status.Problems, p.Code) == nil {
				status.Problems = append(status.Problems, p)
			}
		}
	}
	if o.Reword != nil {
		for i, p := range status.Problems {
			status.Problems[i] = o.Reword(p)
		}
	}
}
