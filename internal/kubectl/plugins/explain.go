package plugins

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/kubectl/sidecarlog"
	"github.com/registrar/registrar/internal/shared/diagnose"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/shared/text"
	"github.com/registrar/registrar/pkg/api"
)

// Explainable says whether a log or an Event can add to the problem.
func (s State) Explainable() bool {
	if s.Problem == nil && s.Pod != nil {
		return s.Driver.Type != api.CSIPlugin && !s.Pod.probed() // nothing else shows whether it is registered
	}
	if s.Problem == nil || s.Stage == StageNode || s.Pod == nil {
		return s.idle != nil
	}
	stopped := s.Pod.stopped
	return !s.Pod.deleting && (stopped == nil || stopped.crashed || stopped.starting)
}

// Explain looks for a more exact cause in the logs and Events of the driver's pod. It is safe for concurrent use.
func (inv *Inventory) Explain(s State) State {
	if !s.Explainable() {
		return s
	}
	if s.Problem == nil {
		if logged, _ := inv.Logged(s); logged != nil {
			return s.with(StageRegistration, *logged)
		}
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
		return addEvent(inv.eventsOf(s.idle.meta).LatestWarning())
	case pod.stopped != nil && pod.stopped.starting:
		return addEvent(inv.eventsOf(pod.object).LatestWarning())
	case pod.stopped != nil && pod.stopped.container != pod.registrar:
		return s.with(s.Stage, inv.explainCrash(pod, "the driver's pod"))
	}

	logged, log := inv.Logged(s)
	switch {
	case logged != nil && problem.Lookup(logged.Code).Area == api.AreaPort:
		return s.with(StagePod, *logged)
	case logged != nil:
		return s.with(StageRegistration, *logged)
	case pod.stopped != nil:
		p = inv.explainCrash(pod, "the driver's pod")
	case p.Code == api.DriverNotReady:
		return addEvent(inv.eventsOf(pod.object).LatestWarning())
	case p.Code != report.DriverNotRegistered:
	case log.Driver != "" && log.Driver != s.Driver.Name:
		p = report.New(report.DriverNotRegistered, "the driver's pod registers the name %s, not %s", log.Driver, s.Driver.Name).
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
func (inv *Inventory) Logged(s State) (*report.Finding, sidecarlog.Log) {
	pod, exit := s.Pod, s.Pod.registrarExit
	log, err := inv.readLog(pod, pod.registrar, false)
	found := causeIn(log, s)
	if found != nil || log.Registered && pod.stopped == nil {
		return found, log
	}
	// A sidecar that nothing probes exits at a fault, so its new log is empty until the next one.
	if exit != nil && (pod.stopped != nil || !s.Registered() && inv.view.Age(exit.FinishedAt.Time) < maxBackOff) {
		if p := sidecarlog.ReadTermination(exit.Message); p != nil {
			if p.Since = pod.since; pod.ready {
				p.Since = exit.StartedAt.Time
			}
			return s.reported(*p), log
		}
	}
	if err != nil {
		return inv.emitted(s), log
	}
	if exit != nil && pod.stopped == nil {
		if previous, _ := inv.readLog(pod, pod.registrar, true); previous.Rejection != "" || log.Driver == "" {
			found = causeIn(previous, s)
		}
	}
	return found, log
}

// maxBackOff is longer than the kubelet waits before it restarts a container.
const maxBackOff = 6 * time.Minute

func causeIn(log sidecarlog.Log, s State) *report.Finding {
	var rejection, other *report.Finding
	if log.Rejection != "" {
		cause := problem.WithFlags(diagnose.ReadRejection(log.Rejection, diagnose.Plugin{Name: s.Driver.Name, Endpoint: s.Pod.Endpoint}))
		if c, found := diagnose.ReadCollision(log.Rejection); found && c.CanRelabel() {
			cause.Command = "kubectl label node " + s.Node.Name + " " + c.Key + "=" + c.Reported + " --overwrite"
		}
		rejection = s.reported(cause)
		if !s.Pod.ready {
			rejection.Since = s.Pod.since
		}
	}
	for _, p := range log.Problems {
		switch {
		case p.Severity == api.SeverityWarning || !s.canBeCausedBy(p.Code):
		case p.Area == api.AreaPort || p.Area == api.AreaTaint || p.Code == api.APIUnavailable:
			other = cmp.Or(other, s.reported(p)) // a problem of the driver or its registration comes first
		case p.Code == api.TopologyCollision && rejection != nil && rejection.Code == p.Code:
			// The fix needs the node's name, which a sidecar often does not know.
			rejection.Since = p.Since
			return rejection
		default:
			return s.reported(problem.WithFlags(p))
		}
	}
	return cmp.Or(rejection, other)
}

// canBeCausedBy leaves out the sidecar's problems that do not keep a driver from working, unless they explain this state.
func (s State) canBeCausedBy(code report.Code) bool {
	switch area := problem.Lookup(code).Area; {
	case area == api.AreaPort:
		return s.Problem != nil && s.Stage == StagePod && s.Registered()
	case area == api.AreaTaint, code == api.APIUnavailable:
		return s.Problem != nil && s.Problem.Code == report.StartupTaintPresent
	}
	return code != api.AttachFailed && code != api.AttachUnanswered // these are about any volume of the node
}

// emitted returns the problem that a sidecar with --emit-events has recorded, for a user who may not read logs.
func (inv *Inventory) emitted(s State) *report.Finding {
	event := inv.eventsOf(s.Pod.object).Latest(func(e cluster.Event) bool {
		entry := problem.Lookup(report.Code(e.Reason))
		return entry.Code != "" && !entry.Warning && s.canBeCausedBy(entry.Code) || e.Reason == "Recovered"
	})
	if event == nil || !event.Warning {
		return nil
	}
	return s.reported(sidecarlog.ReadEvent(event.Reason, event.Message, event.First))
}

func (inv *Inventory) readLog(pod *Pod, container string, previous bool) (sidecarlog.Log, error) {
	query := cluster.LogQuery{Namespace: pod.Namespace, Pod: pod.Name, Container: container, Previous: previous}
	lines, err := inv.view.Log(query, sidecarlog.Relevant)
	return sidecarlog.Read(lines), err
}

func (inv *Inventory) eventsOf(object metav1.Object) cluster.Events {
	events, _ := inv.view.Events(object) // the view records the gap
	return events
}

func withLastLine(p report.Finding, log sidecarlog.Log) report.Finding {
	if log.LastLine != "" {
		p.Message += "; its log ends with: " + log.LastLine
	}
	return clip(p)
}

func clip(p report.Finding) report.Finding {
	p.Message = text.Clip(p.Message, text.MaxLen)
	return p
}
