// Package nodeinfo compares a CSI driver's node information with what the kubelet has, and predicts whether the
// kubelet would accept it. That matters because the kubelet drops a working registration before it tries the next.
//
// NodeGetInfo can cost a cloud API call, so the driver is asked once after each start and each result of the kubelet,
// and again only while something is wrong.
package nodeinfo

import (
	"context"
	"maps"
	"reflect"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/task"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

const (
	readTimeout = 30 * time.Second
	// maxAgeWhileRejected stops the retry delay at 10 to 12 s, so that the driver is registered within 20 s of a fix.
	maxAgeWhileRejected = 100 * time.Second
)

// Config is what a Tracker calls.
type Config struct {
	// Ask calls NodeGetInfo, and also returns which start of the driver runs afterward.
	Ask func(context.Context) (info api.NodeInfo, instance uint64, err error)
	// ReadNode is nil without access to the API server.
	ReadNode func(ctx context.Context, driver string) (api.Node, error)
	// RetryDelay is the pause before a failed check is repeated.
	RetryDelay        func(failingFor time.Duration) time.Duration
	IgnoreVolumeLimit bool
	// Setup names the driver, and writes the fixes.
	Setup *diagnose.Setup
	Tasks *task.Group
}

// Goal is why the caller asks, which decides how much is checked.
type Goal int

// The goals.
const (
	// None makes no call.
	None Goal = iota
	// Keep is for a registration that works. The Node is read only if the driver's answer has changed.
	Keep
	// Replace is for a registration that works and has to be made again. The Node is always read.
	Replace
	// RetryDriver follows a rejection, and checks only the driver.
	RetryDriver
	// RetryNode follows a rejection, and checks the Node too.
	RetryNode
)

func (g Goal) followsRejection() bool { return g == RetryDriver || g == RetryNode }

// Question is about one start of the driver. Instance is never 0.
type Question struct {
	Instance uint64
	Goal     Goal
}

// Kind is the answer to a Question.
type Kind int

// The answers.
const (
	Pending   Kind = iota // a call has to end first
	Unchanged             // the kubelet has this information already
	Changed               // it has not, and is expected to accept it
	Unsafe                // it is expected to reject it
)

// Verdict has a Problem if it is Unsafe.
type Verdict struct {
	Kind    Kind
	Problem *api.Problem
	// CannotMount is true if the process has no Node service at all, as a driver's controller has none.
	CannotMount bool
}

// Tracker belongs to one goroutine, and never blocks it. Its zero state knows nothing.
type Tracker struct {
	Config
	question Question
	// call returns a function that records its result.
	call         task.Task[func()]
	failingSince time.Time

	// accepted is what the kubelet has, or nil if that is unknown. The kubelet does not
	// say, so we ask the start of the driver that it asked, which is acceptedFrom.
	accepted     *api.NodeInfo
	acceptedFrom uint64
	// labels is all the topology that the kubelet has accepted. It stays on the Node when a driver drops a key.
	labels map[string]string

	// latest is the driver's latest valid answer. latestFrom is the start that gave it, or 0 if it has to be asked again.
	latest     api.NodeInfo
	latestFrom uint64
	// node is what the API server had after that answer, or nil.
	node            *api.Node
	askErr, readErr error
}

// Check answers from what is known, and starts the call that is missing. Call it again when the loop is woken.
func (t *Tracker) Check(ctx context.Context, q Question) Verdict {
	if record, ended := t.call.Take(); ended {
		record()
	}
	isNew := q != t.question
	if isNew {
		t.call.Stop()
		t.question = q
	}
	if q.Goal == None {
		return Verdict{}
	}

	verdict, delay := t.verdict(), time.Duration(0)
	switch verdict.Kind {
	case Unchanged, Changed:
		t.failingSince = time.Time{}
		return verdict
	case Unsafe:
		if !isNew {
			delay = t.backOff()
		}
	case Pending:
	}
	switch {
	case !t.call.Idle():
	case t.latestFrom != q.Instance, t.askErr != nil:
		t.ask(ctx, delay)
	case q.Goal == RetryNode && t.node != nil:
		t.ask(ctx, delay) // either side of a collision may have been corrected, and a read follows each answer
	case t.ReadNode != nil:
		t.read(ctx, delay)
	}
	return verdict
}

func (t *Tracker) verdict() Verdict {
	goal := t.question.Goal
	switch {
	case status.Code(t.askErr) == codes.Unimplemented:
		return Verdict{Kind: Unsafe, CannotMount: true, Problem: new(problem.New(api.NodeInfoFailed, "the process at the driver's socket has no Node service, so it cannot mount: %v", t.askErr).
			WithFix("Run the driver in its node mode. If its controller has bound this socket, give the controller a directory of its own, and restart this pod."))}
	case t.askErr != nil:
		return unsafe(problem.New(api.NodeInfoFailed, "NodeGetInfo failed, so the kubelet's next registration of the driver would fail too: %v", t.askErr))
	case t.latestFrom != t.question.Instance:
		return Verdict{Kind: Pending}
	case goal == Keep && !t.differs():
		return Verdict{Kind: Unchanged}
	case goal == RetryDriver:
		return Verdict{Kind: Changed}
	case t.readErr != nil:
		return unsafe(problem.New(api.APIUnavailable,
			"the driver must be registered again, but the old registration is kept until the API server answers: %v", t.readErr))
	case t.ReadNode != nil && t.node == nil:
		return Verdict{Kind: Pending}
	}
	if conflict := t.topologyConflict(); conflict != nil {
		return unsafe(*conflict)
	}
	return Verdict{Kind: Changed}
}

func unsafe(cause api.Problem) Verdict { return Verdict{Kind: Unsafe, Problem: &cause} }

// differs says whether registering again would tell the kubelet something new.
func (t *Tracker) differs() bool {
	if t.accepted == nil {
		return true // the driver restarted before we learned what the kubelet has
	}
	// With nodeAllocatableUpdatePeriodSeconds, the kubelet writes a new limit to the CSINode itself.
	limitIsCurrent := t.IgnoreVolumeLimit || t.latest.MaxVolumes == t.accepted.MaxVolumes ||
		t.node != nil && t.node.VolumeLimit != nil && *t.node.VolumeLimit == max(0, t.latest.MaxVolumes)
	return !limitIsCurrent || t.latest.NodeID != t.accepted.NodeID || !maps.Equal(t.latest.Topology, t.accepted.Topology)
}

func (t *Tracker) backOff() time.Duration {
	if t.failingSince.IsZero() {
		t.failingSince = time.Now()
	}
	failingFor := time.Since(t.failingSince)
	if t.question.Goal.followsRejection() {
		failingFor = min(failingFor, maxAgeWhileRejected)
	}
	return t.RetryDelay(failingFor)
}

func (t *Tracker) ask(ctx context.Context, delay time.Duration) {
	asked := t.question.Instance
	t.call.Start(ctx, t.Tasks, delay, func(ctx context.Context) func() {
		ctx, cancel := context.WithTimeout(ctx, plugin.KubeletCallTimeout)
		defer cancel()
		info, instance, err := t.Ask(ctx)
		if err == nil {
			err = plugintype.CheckNodeInfo(info)
		}
		return func() {
			if instance != asked {
				return // the driver restarted during the call, so the answer may be either start's
			}
			if t.askErr = err; err != nil {
				return
			}
			t.latest, t.latestFrom, t.node, t.readErr = info, asked, nil, nil
			if asked == t.acceptedFrom {
				t.setAccepted(info)
			}
		}
	})
}

func (t *Tracker) read(ctx context.Context, delay time.Duration) {
	driver := t.Setup.Name
	t.call.Start(ctx, t.Tasks, delay, func(ctx context.Context) func() {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		node, err := t.ReadNode(ctx, driver)
		return func() {
			if t.node, t.readErr = &node, err; err != nil {
				t.node = nil
			}
		}
	})
}

// Accept starts over after the kubelet has accepted a start of the driver. instance is 0 if that start is unknown.
func (t *Tracker) Accept(instance uint64) {
	t.call.Stop()
	t.accepted, t.acceptedFrom = nil, instance
	if instance != 0 && t.latestFrom == instance {
		t.setAccepted(t.latest) // what this start said before stands until it answers again
	}
	t.latestFrom, t.node, t.askErr, t.readErr, t.failingSince = 0, nil, nil, nil, time.Time{}
}

// Adopt takes another sidecar's word for what the kubelet has.
func (t *Tracker) Adopt(accepted api.NodeInfo) {
	if t.acceptedFrom = 0; !reflect.DeepEqual(t.accepted, &accepted) {
		t.setAccepted(accepted)
		t.Doubt() // a driver that both sidecars share may have changed its answer with no restart
	}
}

// Doubt makes the next Check ask again. A fault that explains a rejection is being checked again already, and stands until then.
func (t *Tracker) Doubt() {
	if !t.question.Goal.followsRejection() || t.verdict().Kind != Unsafe {
		t.latestFrom, t.acceptedFrom = 0, 0
	}
}

// Stop cancels the call in progress.
func (t *Tracker) Stop() { t.call.Stop() }

// Accepted returns what the kubelet has, or nil if that is unknown.
func (t *Tracker) Accepted() *api.NodeInfo { return t.accepted }

// CallError returns the error with which the driver last failed NodeGetInfo, or nil if it has answered since.
func (t *Tracker) CallError() error {
	if _, fromDriver := status.FromError(t.askErr); !fromDriver {
		return nil
	}
	return t.askErr
}

// Latest returns the driver's latest valid answer.
func (t *Tracker) Latest() api.NodeInfo { return t.latest }

func (t *Tracker) setAccepted(info api.NodeInfo) {
	if t.labels == nil {
		t.labels = map[string]string{}
	}
	maps.Copy(t.labels, info.Topology)
	t.accepted = &info
}
