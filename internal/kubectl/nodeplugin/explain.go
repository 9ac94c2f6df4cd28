package nodeplugin

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/sidecarlog"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// tailLines reaches back past some hours of the first release's retries.
const tailLines = 1000

// Explainable says whether a log or an Event can add to the problem.
func (s State) Explainable() bool {
	if s.Problem == nil || s.Stage == StageNode || s.Pod == nil {
		return s.idle != nil
	}
	stopped := s.Pod.stopped
	return !s.Pod.deleting && (stopped == nil || stopped.crashed || stopped.starting)
}

// Explain looks for a more exact cause in the logs and Events of the driver's pod. It is safe for concurrent use.
func (inv *Inventory) Explain(ctx context.Context, s State) State {
	if !s.Explainable() {
		return s
	}
	p, pod := *s.Problem, s.Pod
	addEvent := func(event *cluster.Event) State {
		if event != nil {
			p.Message += "; the last Event is " + event.Reason + ": " + event.Message
		}
		return s.with(s.Stage, clip(p))
	}
	switch {
	case s.idle != nil:
		return addEvent(inv.eventsOf(ctx, s.idle.Namespace, s.idle.uid).LatestWarning())
	case pod.stopped != nil && pod.stopped.starting:
		return addEvent(inv.eventsOf(ctx, pod.Namespace, pod.uid).LatestWarning())
	case pod.stopped != nil && pod.stopped.container != pod.registrar:
		log, _ := inv.readLog(ctx, pod, pod.stopped.container, false, 1)
		return s.with(s.Stage, withLastLine(p, log))
	}

	logged, log := inv.Logged(ctx, s)
	switch {
	case logged != nil && logged.Area == api.AreaPort:
		return s.with(StagePod, *logged)
	case logged != nil:
		return s.with(StageRegistration, *logged)
	case pod.stopped != nil:
		p = withLastLine(p, log)
	case p.Code == api.DriverNotReady:
		return addEvent(inv.eventsOf(ctx, pod.Namespace, pod.uid).LatestWarning())
	case p.Code != api.DriverNotRegistered:
	case log.Driver != "" && log.Driver != s.Driver.Name:
		p = problem.New(api.DriverNotRegistered, "the driver's pod registers the name %s, not %s", log.Driver, s.Driver.Name).
			WithFix("Use the same name in the driver, the CSIDriver, the StorageClass and the volumes.")
	case log.Registered:
		p.Message += "; the kubelet accepted the driver earlier"
	case log.Driver != "":
		p.Message += "; the registration socket was created, and the kubelet has sent no result"
		p.Fix = "Check that the pod mounts the hostPath <kubelet root>/plugins_registry, and that the driver answers NodeGetInfo."
	}
	return s.with(s.Stage, p)
}

// Logged returns the error that the pod's sidecar reports now, or nil, and the log that it read.
func (inv *Inventory) Logged(ctx context.Context, s State) (*api.Problem, sidecarlog.Log) {
	pod := s.Pod
	log, err := inv.readLog(ctx, pod, pod.registrar, false, tailLines)
	if err != nil {
		return inv.emitted(ctx, s), log
	}
	found := causeIn(log, s)
	// node-driver-registrar exits at a rejection, so its new log is empty until the next one.
	if found == nil && pod.registrarRestarted && !log.Registered {
		previous, _ := inv.readLog(ctx, pod, pod.registrar, true, tailLines)
		if previous.Rejection != "" || log.Driver == "" {
			found = causeIn(previous, s)
		}
	}
	return found, log
}

func causeIn(log sidecarlog.Log, s State) *api.Problem {
	sidecar := &problem.Sidecar{Node: s.Node.Name}
	var rejection, other *api.Problem
	if log.Rejection != "" {
		rejection = new(diagnose.ReadRejection(log.Rejection, diagnose.Plugin{Name: s.Driver.Name, Endpoint: s.Pod.Endpoint, Sidecar: sidecar}))
		if !s.Pod.ready {
			rejection.Since = s.Pod.since
		}
	}
	for _, p := range log.Problems {
		p.Command = s.reportedCommand(p.Command)
		switch {
		case p.Severity == api.SeverityWarning || !s.canBeCausedBy(p.Code):
		case p.Area == api.AreaPort || p.Area == api.AreaTaint || p.Code == api.APIUnavailable:
			other = cmp.Or(other, &p) // a problem of the driver or its registration comes first
		case p.Code == api.TopologyCollision && rejection != nil && rejection.Code == p.Code:
			// The fix needs the node's name, which a sidecar often does not know.
			rejection.Since = p.Since
			return rejection
		default:
			return new(sidecar.Adapt(p))
		}
	}
	return cmp.Or(rejection, other)
}

// canBeCausedBy leaves out the sidecar's problems that do not keep a driver from working, unless they explain this state.
func (s State) canBeCausedBy(code api.ProblemCode) bool {
	switch area := problem.Lookup(code).Area; {
	case area == api.AreaPort:
		return s.Problem != nil && s.Stage == StagePod && s.Node.Registered(s.Driver.Name)
	case area == api.AreaTaint, code == api.APIUnavailable:
		return s.Problem != nil && s.Problem.Code == api.StartupTaintPresent
	}
	return code != api.AttachFailed && code != api.AttachUnanswered // these are about any volume of the node
}

// emitted returns the problem that a sidecar with --emit-events has recorded, for a user who may not read logs.
func (inv *Inventory) emitted(ctx context.Context, s State) *api.Problem {
	event := inv.eventsOf(ctx, s.Pod.Namespace, s.Pod.uid).Latest(func(e cluster.Event) bool {
		entry := problem.Lookup(api.ProblemCode(e.Reason))
		return entry.Code != "" && !entry.Warning && s.canBeCausedBy(entry.Code) || e.Reason == "Recovered"
	})
	if event == nil || !event.Warning {
		return nil
	}
	message, fix, _ := strings.Cut(event.Message, ". Fix: ")
	fix, command, _ := strings.Cut(fix, " Command: ")
	p := problem.New(api.ProblemCode(event.Reason), "%s", message)
	p.Since, p.Fix, p.Command = event.First, cmp.Or(fix, p.Fix), s.reportedCommand(command)
	return new(clip(p))
}

func (inv *Inventory) readLog(ctx context.Context, pod *Pod, container string, previous bool, lines int) (sidecarlog.Log, error) {
	log, err := inv.reader.Log(ctx, cluster.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: container, Previous: previous, TailLines: lines})
	return sidecarlog.Read(log), err
}

// eventsOf reads an object's Events once, however many nodes ask.
func (inv *Inventory) eventsOf(ctx context.Context, namespace string, uid types.UID) cluster.Events {
	inv.mu.Lock()
	read := inv.events[uid]
	if read == nil {
		read = sync.OnceValue(func() cluster.Events {
			events, _ := inv.reader.Events(ctx, namespace, uid) // the reader records the gap
			return events
		})
		inv.events[uid] = read
	}
	inv.mu.Unlock()
	return read()
}

func withLastLine(p api.Problem, log sidecarlog.Log) api.Problem {
	if log.LastLine != "" {
		p.Message += "; its log ends with: " + log.LastLine
	}
	return clip(p)
}

func clip(p api.Problem) api.Problem {
	p.Message = text.Clip(p.Message, text.MaxLen)
	return p
}
