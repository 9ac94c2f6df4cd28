package fakeapi

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/pkg/api"
)

// Driver is the name of the Registrar's driver.
const Driver = "disk.example.com"

// Registrar is the other side of a controller: a kube.Registrar whose status the test sets.
type Registrar struct {
	// Changes counts how often reported problems came or went.
	Changes atomic.Int32

	status   notify.Value[api.Status]
	reported notify.Value[[]api.Problem]
}

// Healthy is the status of a registered and ready CSI driver.
func Healthy() api.Status {
	return api.Status{
		Name: Driver, Type: api.CSIPlugin, State: api.Registered, Registered: true, Ready: true,
		Attempts: 1, Driver: api.DriverStatus{Reachable: true, Ready: true},
	}
}

// NewRegistrar returns a healthy Registrar.
func NewRegistrar() *Registrar {
	r := new(Registrar)
	r.status.Store(Healthy())
	return r
}

// Set changes the status, and waits until the controller has reacted.
func (r *Registrar) Set(change func(*api.Status)) {
	status := r.status.Get()
	change(&status)
	r.status.Store(status)
	synctest.Wait()
}

// Status returns the status, with the reported problems added.
func (r *Registrar) Status() api.Status {
	status := r.status.Get()
	status.Problems = slices.Concat(status.Problems, r.Reported())
	return status
}

// Watch yields each status that the test sets.
func (r *Registrar) Watch(ctx context.Context) iter.Seq[api.Status] {
	return func(yield func(api.Status) bool) {
		for status, changed := r.status.Load(); ctx.Err() == nil && yield(status); status, changed = r.status.Load() {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

// Report replaces the reported problems.
func (r *Registrar) Report(_ string, problems ...api.Problem) {
	if len(problems) != len(r.Reported()) {
		r.Changes.Add(1)
	}
	r.reported.Store(problems)
}

// Reported returns what the controller last reported.
func (r *Registrar) Reported() []api.Problem { return r.reported.Get() }

// ExpectProblems takes, for each problem, its code and then a part of its message, fix or command.
func ExpectProblems(t *testing.T, got []api.Problem, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(p api.Problem, want string) bool {
		code, part, _ := strings.Cut(want, " ")
		return p.Code == api.ProblemCode(code) && strings.Contains(p.Message+p.Fix+p.Command, part)
	}) {
		t.Fatalf("problems:\n got %#v\nwant %q", got, want)
	}
}
