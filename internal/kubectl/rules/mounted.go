package rules

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

const fixDeadMount = "Delete the pod, so that it is created again with a new mount. A restart of its container keeps the old one."

// checkMounted looks for a mount that has broken since the pod got it.
func (l link) checkMounted() outcome {
	if !plugins.Ended(l.pod) {
		if o := l.checkSymptoms(); o.result != "" {
			return o
		}
		if !l.sweeping && l.restartedDriver() != nil {
			f := found(driverRestarted, "the driver %s has restarted since this pod's volumes were mounted", l.Driver).
				since(l.restartedDriver().DriverStarted()).
				fix("Nothing, for a mount that the kernel serves, such as a disk or NFS. A FUSE mount that the driver's pod served is dead now, " +
					"which the API cannot show. If the pod cannot read the volume, delete the pod.")
			return outcome{result: report.Warn, detail: "mounted before the driver last started", cause: &f}
		}
	}
	if !l.isStorage() {
		return outcome{}
	}
	return step(report.Pass, "mounted")
}

// checkSymptoms reads what the kubelet, the container runtime and the pod's probes say about the volume.
func (l link) checkSymptoms() outcome {
	for _, message := range l.runtimeErrors() {
		switch named := l.isInPath(message) || strings.Contains(message, " for volumeMount "+strconv.Quote(l.Name)); {
		case named && plugins.DeadMount.MatchString(message):
			return l.broken(message)
		case named:
			f := found(volumeUnusable, "the volumes are mounted, but one cannot be given to the container").quoting(message).
				blaming(l.gist(message)).
				fix("Check the mountPath and any subPath, and that the volume can be read and written. The kubelet's log has the exact error.")
			return fail(f, "the container cannot use it")
		}
	}
	for _, message := range l.complaints() {
		inContainer := slices.ContainsFunc(l.MountPaths, func(path string) bool { return len(path) > 1 && strings.Contains(message, path) })
		if plugins.DeadMount.MatchString(message) && (inContainer || l.isInPath(message) || l.concerns(cluster.Event{Message: message})) {
			return l.broken(message)
		}
	}
	return outcome{}
}

// runtimeErrors returns why containers cannot be created or started.
func (p *podCase) runtimeErrors() []string {
	var messages []string
	for _, status := range plugins.Statuses(p.pod) {
		if w := status.State.Waiting; w != nil {
			messages = append(messages, w.Message)
		}
		if exit := lastExit(status); exit != nil && plugins.FailedToStart(exit) {
			messages = append(messages, exit.Message)
		}
	}
	return messages
}

// complaints returns the last words of containers that are down, and the recent warnings that still apply.
func (p *podCase) complaints() []string {
	var messages []string
	for _, status := range plugins.Statuses(p.pod) {
		if exit := lastExit(status); exit != nil {
			messages = append(messages, exit.Message)
		}
	}
	for _, e := range p.events {
		if e.Warning && e.Last.After(p.mountedAt()) && p.isRecent(&e) && (isKubeletError(e) || !isReady(p.pod)) {
			messages = append(messages, e.Message)
		}
	}
	return messages
}

// lastExit is nil for a container that runs.
func lastExit(status corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if status.State.Waiting != nil {
		return status.LastTerminationState.Terminated
	}
	return status.State.Terminated
}

func isReady(pod *corev1.Pod) bool {
	ready := plugins.Condition(pod, corev1.PodReady)
	return ready != nil && ready.Status == corev1.ConditionTrue
}

func (l link) broken(evidence string) outcome {
	f := found(mountBroken, "the mount of the volume %s is broken: the process or the server behind it has gone", l.Name).fix(fixDeadMount)
	if pod := l.restartedDriver(); pod != nil {
		f.Message = "the mount of the volume " + l.Name + " is broken: the driver in the pod " + pod.String() +
			" has restarted since, and a FUSE mount dies with the process that serves it"
		f.Since = pod.DriverStarted()
	}
	if state := l.driver(); state.Problem != nil {
		f.Fix = "First repair the driver, which has the problem " + string(state.Problem.Code) + " on this node. " + f.Fix
	}
	return fail(f.quoting(evidence).blaming(l.Driver), "the mount is broken")
}

// restartedDriver returns the driver's pod, if the driver has started after the volume was mounted.
func (l link) restartedDriver() *plugins.Pod {
	if pod, mounted := l.driver().Pod, l.mountedAt(); pod != nil && !mounted.IsZero() && pod.DriverStarted().After(mounted) {
		return pod
	}
	return nil
}

// mountedAt returns a time at which the volumes had been mounted, or zero.
func (p *podCase) mountedAt() time.Time {
	if sandbox := plugins.Condition(p.pod, corev1.PodReadyToStartContainers); sandbox != nil && sandbox.Status == corev1.ConditionTrue {
		return sandbox.LastTransitionTime.Time
	}
	for _, status := range plugins.Statuses(p.pod) {
		if running := status.State.Running; running != nil {
			return running.StartedAt.Time
		}
	}
	return time.Time{}
}
