package rules

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

var absolutePath = regexp.MustCompile(`(?:^|[^-./\w])(/[-./\w]*[-\w])`)

// checkMounted looks for a mount that has broken since the pod got it.
func (l volumeCheck) checkMounted() outcome {
	if !plugins.Ended(l.pod) {
		if o := l.checkSymptoms(); o.result != "" {
			return o
		}
		// The kubelet mounts again after its restart, and all the time for some drivers. The earlier mount may still work.
		if event := l.lastError(isKubeletError); l.isStorage() && l.isLasting(event) && event.Last.After(l.mountedAt()) {
			f := found(report.MountFailed, "the volume was mounted, but the kubelet fails to mount it again").Quoting(event.Message).
				From(event.First).GroupedBy(l.groupingKey(event.Message)).
				WithFix("Check that the pod can still read the volume. Fix the error before the pod is created again, which needs a new mount.")
			return outcome{result: report.Warn, detail: "mounting it again fails", cause: &f}
		}
		if l.restartedDriver() != nil {
			f := found(report.DriverRestarted, "the driver %s has restarted since this pod's volumes were mounted", l.Driver).
				From(l.restartedDriver().DriverStarted()).
				WithFix("Check that the pod can read the volume, which the API cannot show. If it cannot, delete the pod.")
			f.Message += "; a FUSE mount that it served is dead"
			if driver := l.restartedDriver(); !driver.Object().Spec.HostNetwork && driver.Created.After(l.mountedAt()) {
				f.Message += ", and since its pod has no hostNetwork, a kernel mount that the replaced pod made, such as NFS, has lost its network and can hang"
				f.Fix += " Give the driver's pods hostNetwork: true, if they mount over the network."
			}
			f.OnRequest = true
			return outcome{result: report.Warn, detail: "mounted before the driver last started", cause: &f}
		}
	}
	if !l.isStorage() {
		return outcome{}
	}
	return step(report.Pass, "mounted")
}

// checkSymptoms reads what the kubelet, the container runtime and the pod's probes say about the volume.
func (l volumeCheck) checkSymptoms() outcome {
	for _, message := range l.runtimeErrors() {
		switch named := l.isInPath(message) || strings.Contains(message, " for volumeMount "+strconv.Quote(l.Name)); {
		case named && plugins.DeadMount.MatchString(message):
			return l.broken(message)
		case named:
			f := found(report.VolumeUnusable, "the volumes are mounted, but one cannot be given to the container").Quoting(message).
				GroupedBy(l.groupingKey(message)).
				WithFix("Check the mountPath and any subPath, and that the volume can be read and written. The kubelet's log has the exact error.")
			return fail(f, "the container cannot use it")
		}
	}
	for _, message := range l.complaints() {
		dead, inContainer := plugins.DeadMount.MatchString(message), l.isInContainer(message)
		switch {
		case dead && (inContainer || l.isInPath(message) || l.concerns(cluster.Event{Message: message})):
			return l.broken(message)
		case dead && !strings.Contains(message, "/") && l.restartedDriver() != nil: // a program need not say which file it meant
			return l.broken(message)
		case inContainer && l.isStorage() && plugins.VolumeErrors(message) != nil:
			f := found(report.VolumeUnusable, "the volume %s is mounted, but the pod gets an error from it", l.Name).Quoting(message).
				GroupedBy(l.groupingKey(message)).
				WithFix("Check that the volume has room, is not mounted with readOnly, and belongs to the pod's user or fsGroup. " +
					"Otherwise read the node's kernel log, and check the storage backend.")
			return fail(f, "the pod cannot use it")
		}
	}
	if health := l.health(); health.State == report.Warning {
		return outcome{result: report.Warn, detail: "degraded", cause: &health}
	}
	if event := l.events.Latest(l.isAbnormal); l.isLasting(event) {
		f := found(report.VolumeUnusable, "the driver reports that the volume is abnormal").Quoting(event.Message).From(event.First).
			GroupedBy(l.groupingKey(event.Message)).WithFix("Check that the pod can still read the volume, and read the driver's log.")
		return outcome{result: report.Warn, detail: "abnormal", cause: &f}
	}
	return outcome{}
}

// health returns what the driver reports about the volume, on the node or in its controller.
func (l volumeCheck) health() (f report.Finding) {
	if l.Claim != nil {
		f = claimHealth(l.Claim)
	}
	for _, health := range l.pod.Status.VolumeHealth {
		if onNode := unhealthy(health.HealthConditions, health.LastTransitionTime); health.Name == l.Name && onNode.State > f.State {
			f = onNode
		}
	}
	return f
}

func claimHealth(claim *corev1.PersistentVolumeClaim) report.Finding {
	health := ptr.Deref(claim.Status.HealthStatus, corev1.VolumeHealthStatus{})
	return unhealthy(health.HealthConditions, health.LastTransitionTime)
}

// unhealthy returns the worst of the conditions. A volume that is only degraded still works.
func unhealthy(conditions []corev1.VolumeHealthCondition, since metav1.Time) (f report.Finding) {
	for _, c := range conditions {
		if f.State != report.Blocked {
			f = found(report.VolumeUnusable, "the driver reports the volume's health as %s", c.Status).Quoting(c.Reason + ": " + c.Message).From(since.Time).
				WithFix("Check the volume in the storage backend. If its data is lost, restore a backup into a new claim.")
			if c.Status == corev1.VolumeHealthDegraded {
				f.State = report.Warning
			}
		}
	}
	return f
}

// isInContainer says whether a message has a path at or below one of the volume's mountPaths.
func (l volumeCheck) isInContainer(message string) bool {
	return slices.ContainsFunc(absolutePath.FindAllStringSubmatch(message, -1), func(match []string) bool {
		return slices.ContainsFunc(l.MountPaths, func(mountPath string) bool {
			return len(mountPath) > 1 && strings.HasPrefix(match[1]+"/", path.Clean(mountPath)+"/")
		})
	})
}

func (l volumeCheck) isAbnormal(e cluster.Event) bool {
	return e.Reason == "VolumeConditionAbnormal" && strings.HasPrefix(e.Message, "Volume "+l.Name+":")
}

// runtimeErrors returns why containers cannot be created or started.
func (p *podCheck) runtimeErrors() []string {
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

// complaints returns the file system's errors with which containers have ended, and the recent warnings that still apply.
func (p *podCheck) complaints() []string {
	var messages []string
	for _, status := range plugins.Statuses(p.pod) {
		if exit := lastExit(status); exit != nil {
			messages = append(messages, plugins.VolumeErrors(exit.Message)...)
		}
	}
	for _, e := range p.events {
		if e.Warning && e.Last.After(p.mountedAt()) && p.isRecent(&e) && (isKubeletError(e) || !isReady(p.pod)) {
			messages = append(messages, e.Message)
		}
	}
	return messages
}

// errorWithoutPath returns a failed container's error of a file system, if no absolute path in it rules the volumes out.
// Too much else is denied for a permission to count.
func (p *podCheck) errorWithoutPath() string {
	if !p.hasFailed() || !p.usesStorage() || plugins.Ended(p.pod) {
		return ""
	}
	for _, message := range p.complaints() {
		if plugins.VolumeErrors(message) != nil && !absolutePath.MatchString(message) && !strings.Contains(strings.ToLower(message), "permission denied") {
			return message
		}
	}
	return ""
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

func (l volumeCheck) broken(evidence string) outcome {
	f := found(report.MountBroken, "the mount of the volume %s is broken: the process or the server behind it has gone", l.Name)
	if pod := l.restartedDriver(); pod != nil {
		f.Message = "the mount of the volume " + l.Name + " is broken: the driver in the pod " + pod.String() +
			" has restarted since, and a FUSE mount dies with the process that serves it"
		f.Since = pod.DriverStarted()
	}
	if state := l.driver(); state.Problem != nil {
		f.Fix = "First repair the driver, which has the problem " + string(state.Problem.Code) + " on this node. " + f.Fix
	}
	return fail(f.Quoting(evidence).GroupedBy(l.Driver), "the mount is broken")
}

// restartedDriver returns the driver's pod, if the driver has started after the volume was mounted.
func (l volumeCheck) restartedDriver() *plugins.Pod {
	if pod, mounted := l.driver().Pod, l.mountedAt(); pod != nil && !mounted.IsZero() && pod.DriverStarted().After(mounted) {
		return pod
	}
	return nil
}

// mountedAt returns a time at which the volumes had been mounted, or zero.
func (p *podCheck) mountedAt() time.Time {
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
