// Package events is the controller behind --emit-events. It records each lasting problem
// as a Warning on the sidecar's pod, and the recovery as a Normal Event.
//
// It needs create and patch on events, in the pod's namespace.
package events

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/core/history"
	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/pkg/api"
)

// These limits decide the load on a large cluster. docs/cluster-view.md has the result.
const (
	// A Warning is written again after a random time in this range, because Events expire after an hour.
	minRefresh, maxRefresh = 15 * time.Minute, 45 * time.Minute
	// Every other write is paid for with writeCost, with jitter, and is put off while the debt exceeds a limit.
	writeCost = 10 * time.Minute
	// maxDebt admits a burst of at least 12 new problems and recoveries.
	maxDebt = 24 * writeCost
	// maxDebtForText is lower, so that an error text that keeps changing cannot use up that burst.
	maxDebtForText = 2 * writeCost

	// settleTime is how long a changed text or a recovery must last before it is written.
	settleTime = 10 * time.Second
	// maxRetryDelay is long, because missing RBAC rules would make every node retry.
	maxRetryDelay = 10 * time.Minute

	maxCauseLen     = 1024
	reasonRecovered = "Recovered"
	problemSource   = "events"
	failurePrefix   = "cannot record Events: "
)

// Run records Events until ctx ends. It makes no request while there is nothing to record.
func Run(ctx context.Context, client *kube.Client, registrar kube.Registrar) {
	c := &controller{
		recorder:  recorder{client: client, series: map[string]series{}},
		registrar: registrar,
		warnings:  map[api.ProblemCode]*warning{},
		backoff:   kube.Backoff{Initial: time.Second, Max: maxRetryDelay},
	}
	kube.RunController(ctx, registrar, notify.NewSignal(), c.reconcile)
}

type controller struct {
	recorder  recorder
	registrar kube.Registrar
	grace     history.GraceTimers
	// warnings has the present problems, and the past ones whose recovery is still to be written.
	warnings map[api.ProblemCode]*warning
	// readySince is zero while the plugin is not ready.
	readySince time.Time

	// paidAt is when the debt for past writes reaches zero.
	paidAt  time.Time
	backoff kube.Backoff
	retryAt time.Time
	// failure is the error of the latest write.
	failure error
}

type warning struct {
	// message is the present text, or "" if the problem is gone. It has been so since changedAt.
	message   string
	changedAt time.Time
	// written is the text of the Event, or "" if there is none for this occurrence.
	written   string
	refreshAt time.Time
}

// write is an Event that should be written at a time.
type write struct {
	at    time.Time
	event event
	// done updates the controller after a successful write.
	done func()
}

func (c *controller) reconcile(ctx context.Context) time.Time {
	c.observe(c.registrar.Status())
	next := c.nextWrite()
	switch now := time.Now(); {
	case next.at.IsZero() || now.Before(next.at):
		// A later problem need not wait for the backoff. Skipping it adds to the debt, or a flapping problem would never back off.
		if now.Before(c.retryAt) && c.paidAt.Sub(now) < maxDebtForText {
			c.retryAt = now
			c.pay()
		}
		_, err := c.recorder.client.Claims() // so that a missing token shows before it is needed
		c.report(err)
		return next.at
	case now.Before(c.retryAt):
		c.report(c.failure)
		return c.retryAt
	case now.Sub(c.retryAt) > maxRefresh:
		c.backoff.Reset() // the last failure is long past
	}
	if c.failure = c.recorder.record(ctx, next.event); c.failure == nil {
		c.backoff.Reset()
		next.done()
	} else {
		c.retryAt = time.Now().Add(c.backoff.Next(c.failure))
	}
	if ctx.Err() == nil {
		c.report(c.failure)
	}
	return time.Now()
}

func (c *controller) report(failure error) {
	// The status has one problem of each code, and ours must not replace another controller's.
	if other := c.warnings[api.APIUnavailable]; failure == nil || other != nil && other.message != "" {
		c.registrar.Report(problemSource)
		return
	}
	c.registrar.Report(problemSource, problem.New(api.APIUnavailable, failurePrefix+"%v", failure).
		WithFix("Check that the container has a service account token, that the account may create and patch Events in the pod's namespace, and that the API server is reachable."))
}

func (c *controller) observe(status api.Status) {
	now := time.Now()
	// Our own failure cannot be recorded, and would keep itself alive.
	problems := slices.DeleteFunc(slices.Clone(status.Problems), func(p api.Problem) bool { return strings.HasPrefix(p.Message, failurePrefix) })
	c.grace.Update(now, problems)
	for _, p := range problems {
		if c.warnings[p.Code] == nil {
			c.warnings[p.Code] = new(warning)
		}
	}
	for code, w := range c.warnings {
		if message := describe(problem.Find(problems, code)); message != w.message {
			w.message, w.changedAt = message, now
		}
		if w.message == "" && w.written == "" {
			delete(c.warnings, code)
		}
	}
	if !status.Ready {
		c.readySince = time.Time{}
	} else if c.readySince.IsZero() {
		c.readySince = now
	}
}

func describe(p *api.Problem) string {
	if p == nil {
		return ""
	}
	message := strings.TrimSuffix(text.Clip(p.Message, maxCauseLen), ".") + ". Fix: " + p.Fix
	if p.Command != "" {
		message += " Command: " + p.Command
	}
	return text.Printable(message)
}

// nextWrite returns the write that is due first. Its time is zero if there is none.
func (c *controller) nextWrite() (next write) {
	consider := func(at time.Time, e event, done func()) {
		if next.at.IsZero() || at.Before(next.at) {
			next = write{at, e, done}
		}
	}
	var resolved []string
	recoveredAt := c.readySince
	for _, code := range slices.Sorted(maps.Keys(c.warnings)) {
		w := c.warnings[code]
		if w.message == "" {
			resolved, recoveredAt = append(resolved, string(code)), later(recoveredAt, w.changedAt)
			continue
		}
		e := event{"Warning", string(code), w.message}
		refreshed := func() {
			w.written, w.refreshAt = w.message, time.Now().Add(minRefresh+rand.N(maxRefresh-minRefresh))
		}
		changed := func() { refreshed(); c.pay() }
		if w.written == "" {
			consider(later(time.Now().Add(c.grace.Left(code)), c.paidAt.Add(-maxDebt)), e, changed)
			continue
		}
		consider(w.refreshAt, e, refreshed)
		if w.message != w.written {
			consider(later(w.changedAt.Add(settleTime), c.paidAt.Add(-maxDebtForText)), e, changed)
		}
	}
	// A problem also disappears when another one replaces it, so only readiness proves a recovery.
	if len(resolved) > 0 && !c.readySince.IsZero() {
		e := event{"Normal", reasonRecovered, "The plugin is registered and ready. Resolved: " + strings.Join(resolved, ", ")}
		consider(later(recoveredAt.Add(settleTime), c.paidAt.Add(-maxDebt)), e, func() {
			maps.DeleteFunc(c.warnings, func(_ api.ProblemCode, w *warning) bool { return w.message == "" })
			c.pay()
		})
	}
	return next
}

func (c *controller) pay() { c.paidAt = later(c.paidAt, time.Now()).Add(kube.Jitter(writeCost)) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
