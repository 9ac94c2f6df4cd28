package plugins

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/report"
)

// Pod is the small part of a driver's pod that a diagnosis needs.
type Pod struct {
	Namespace, Name string
	// Started is when the pod's youngest running container started.
	Created, Started time.Time
	// Endpoint is the driver's socket on the host, if it is known.
	Endpoint string

	object   *corev1.Pod
	node     string
	deleting bool
	ready    bool
	// since is when the pod became not ready.
	since time.Time
	// stopped is nil if all containers run.
	stopped *stop
	// looping is true if a container's last run failed soon after its start. Such a pod can be Ready for a moment after each restart.
	looping bool
	// registrar is the container that registers the driver, or that has a controller's role. registrarExit is how it last ended.
	registrar     string
	registrarExit *corev1.ContainerStateTerminated
	// plugin is nil for a controller.
	plugin *Plugin
}

// String returns namespace/name.
func (p *Pod) String() string { return p.Namespace + "/" + p.Name }

// Object returns the pod as it was read.
func (p *Pod) Object() *corev1.Pod { return p.object }

// stop says why a pod, or one of its containers, does not run.
type stop struct {
	container string // empty if the reason is the whole pod's
	reason    string
	exit      *corev1.ContainerStateTerminated
	// crashed is true if the container has run, so that it has a log.
	crashed bool
	// restarted is true if it runs again, so that the crash is in its previous log.
	restarted bool
	// starting is true if the status gives no cause, so that only an Event can.
	starting bool
}

func newPod(pod *corev1.Pod, plugin *Plugin, r registration) *Pod {
	p := &Pod{
		Namespace: pod.Namespace, Name: pod.Name, Endpoint: r.endpoint,
		object: pod, node: targetNode(pod), Created: pod.CreationTimestamp.Time, since: pod.CreationTimestamp.Time,
		deleting: pod.DeletionTimestamp != nil, registrar: r.container, plugin: plugin,
		stopped: findStop(pod, r.container, func(string) bool { return true }), ready: true,
	}
	if ready := Condition(pod, corev1.PodReady); ready != nil {
		p.ready = ready.Status == corev1.ConditionTrue
		if !ready.LastTransitionTime.IsZero() {
			p.since = ready.LastTransitionTime.Time
		}
	}
	p.ready = p.ready && p.stopped == nil
	for _, status := range Statuses(pod) {
		if running := status.State.Running; running != nil && running.StartedAt.After(p.Started) {
			p.Started = running.StartedAt.Time
		}
		exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		p.looping = p.looping || exit != nil && exit.ExitCode != 0 && exit.FinishedAt.Sub(exit.StartedAt.Time) < unprobedSoakTime
		if status.Name == r.container {
			p.registrarExit = exit
		}
	}
	return p
}

// driverContainers returns the containers that may be the driver itself.
func (p *Pod) driverContainers() []string {
	var names []string
	for _, c := range containers(&p.object.Spec) {
		if !isSidecar(c) {
			names = append(names, c.Name)
		}
	}
	if names == nil {
		return []string{p.registrar} // a driver that registers itself
	}
	return names
}

// DriverStarted returns when the driver's container last started.
func (p *Pod) DriverStarted() time.Time {
	var started time.Time
	for _, status := range Statuses(p.object) {
		running := status.State.Running
		if running != nil && running.StartedAt.After(started) && slices.Contains(p.driverContainers(), status.Name) {
			started = running.StartedAt.Time
		}
	}
	return started
}

// Stopped says whether the pod's status has a reason why it does not run.
func (p *Pod) Stopped() bool { return p.stopped != nil && !p.stopped.starting }

// probed says whether the pod's readiness shows the sidecar's state.
func (p *Pod) probed() bool {
	return slices.ContainsFunc(containers(&p.object.Spec), func(c *corev1.Container) bool {
		return c.Name == p.registrar && c.ReadinessProbe != nil
	})
}

// Statuses returns those of the init containers, and then those of the others.
func Statuses(pod *corev1.Pod) []corev1.ContainerStatus {
	if len(pod.Status.InitContainerStatuses) == 0 {
		return pod.Status.ContainerStatuses
	}
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// Ended says whether a pod is in a final phase.
func Ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// Condition returns nil if the pod does not have the condition.
func Condition(pod *corev1.Pod, conditionType corev1.PodConditionType) *corev1.PodCondition {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == conditionType }); i >= 0 {
		return &pod.Status.Conditions[i]
	}
	return nil
}

// targetNode also finds the node of a DaemonSet's pod that is not scheduled yet.
func targetNode(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil ||
		affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

// findStop looks only at the containers that matter. sidecar is one that needs the others.
func findStop(pod *corev1.Pod, sidecar string, matters func(container string) bool) *stop {
	switch scheduled := Condition(pod, corev1.PodScheduled); {
	case Ended(pod):
		return &stop{reason: joinCauses("has ended", cmp.Or(pod.Status.Reason, string(pod.Status.Phase)), pod.Status.Message)}
	case pod.Spec.NodeName == "" && scheduled != nil:
		return &stop{reason: joinCauses("is not scheduled", scheduled.Message)}
	}

	var stops []*stop
	for i, status := range Statuses(pod) {
		completed := i < len(pod.Status.InitContainerStatuses) && status.State.Terminated != nil && status.State.Terminated.ExitCode == 0
		if s := containerStop(status); s != nil && !completed && matters(status.Name) {
			stops = append(stops, s)
		}
	}
	if len(stops) == 0 {
		if pod.Status.Phase == corev1.PodRunning {
			return nil
		}
		return &stop{reason: "has not started", starting: true}
	}
	// A sidecar exits when its driver is down, so any other container's failure is the more basic one.
	return slices.MinFunc(stops, func(a, b *stop) int {
		return cmp.Or(compareBool(a.starting, b.starting), compareBool(a.container == sidecar, b.container == sidecar))
	})
}

func containerStop(status corev1.ContainerStatus) *stop {
	waiting, exit := status.State.Waiting, status.State.Terminated
	if waiting != nil && waiting.Reason == "CrashLoopBackOff" {
		exit = status.LastTerminationState.Terminated
	}
	switch {
	case exit != nil:
		return &stop{container: status.Name, reason: describeExit(exit), exit: exit, crashed: true}
	case waiting == nil:
		return nil
	case waiting.Reason == "ContainerCreating" || waiting.Reason == "PodInitializing":
		return &stop{reason: "has not started", starting: true}
	}
	return &stop{container: status.Name, reason: joinCauses("is waiting", waiting.Reason, waiting.Message),
		crashed: waiting.Reason == "CrashLoopBackOff"}
}

func describeExit(exit *corev1.ContainerStateTerminated) string {
	reason := fmt.Sprintf("exited with status %d", exit.ExitCode)
	if exit.Reason != "" && exit.Reason != "Error" {
		reason += " (" + exit.Reason + ")"
	}
	return joinCauses(reason, strings.TrimSpace(exit.Message))
}

func joinCauses(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// compareBool sorts false before true.
func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// best returns the pod that decides a node's state. A node has several during an update.
func best(pods []*Pod) *Pod {
	if len(pods) == 0 {
		return nil
	}
	return slices.MinFunc(pods, func(a, b *Pod) int {
		return cmp.Or(compareBool(a.deleting, b.deleting), compareBool(b.ready, a.ready), b.Created.Compare(a.Created),
			cmp.Compare(a.Name, b.Name))
	})
}

// Workload names what runs the pod.
func (p *Pod) Workload() report.Ref {
	return report.Ref{Kind: p.plugin.Workload.Kind, Namespace: p.Namespace, Name: p.plugin.Workload.Name}
}

func (p *Pod) describeCommand() report.Command {
	return report.Kubectl("describe pod -n %s %s", p.Namespace, p.Name)
}

func (p *Pod) logsCommand(container string) report.Command {
	return report.Kubectl("logs -n %s %s -c %s", p.Namespace, p.Name, container)
}

// LogsCommand shows the end of each container's log.
func (p *Pod) LogsCommand() report.Command {
	return report.Kubectl("logs -n %s %s --all-containers --tail=20", p.Namespace, p.Name)
}
