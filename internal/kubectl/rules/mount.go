package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

const changingOwnership = "VolumePermissionChangeInProgress"

var (
	notRegistered = regexp.MustCompile(`driver name (\S+) not found in the list of registered CSI drivers`)
	// wholePodError has the volumes that are not mounted, and those that the kubelet has refused.
	wholePodError = regexp.MustCompile(`(?s)^Unable to attach or mount volumes: ` +
		`(?:unmounted volumes=\[(.*?)\], unattached volumes=\[.*?\](?:, failed to process volumes=\[(.*?)\])?: )?`)
	volumePath = regexp.MustCompile(`/(?:volumes/kubernetes\.io~[-\w]+|volume-subpaths)/([-.\w]*\w)`)
	// connectionLost is the error of a call during which the driver has gone.
	connectionLost = regexp.MustCompile(`code = Unavailable desc = (error reading from server|transport is closing|closing transport)`)
)

func isKubeletError(e cluster.Event) bool {
	return e.Reason == "FailedMount" || e.Reason == "FailedMapVolume" || e.Reason == changingOwnership
}

func isMountError(e cluster.Event) bool { return isKubeletError(e) || e.Reason == failedAttach }

// isAboutFixedClaim is true for an error that the rules about claims would have found, if it still held.
func isAboutFixedClaim(e cluster.Event) bool {
	return strings.Contains(e.Message, "error processing PVC") &&
		(strings.HasSuffix(e.Message, "not bound") || strings.HasSuffix(e.Message, "not found"))
}

// lastError returns the latest of the selected Events that concerns the volume, if that is a warning.
func (l volumeCheck) lastError(selects func(cluster.Event) bool) *cluster.Event {
	if event := l.events.Latest(func(e cluster.Event) bool { return selects(e) && l.concerns(e) }); event != nil && event.Warning {
		return event
	}
	return nil
}

func (l volumeCheck) concerns(e cluster.Event) bool {
	match := wholePodError.FindStringSubmatch(e.Message)
	if match == nil {
		return strings.Contains(e.Message, " for volume "+strconv.Quote(l.EventName)) || e.Reason == changingOwnership && l.isInPath(e.Message)
	}
	volumes := strings.Fields(cmp.Or(match[2], match[1]))
	return !e.IsPodTimeout() && !isAboutFixedClaim(e) && (slices.Contains(volumes, l.Name) || len(volumes) == 0 && l.isStorage())
}

// isInPath says whether a message has the volume's directory on the node.
func (l volumeCheck) isInPath(message string) bool {
	return slices.ContainsFunc(volumePath.FindAllStringSubmatch(message, -1), func(match []string) bool { return match[1] == l.EventName })
}

func (l volumeCheck) groupingKey(message string) string {
	return l.Driver + " " + report.GroupingKey(message, l.pod.Name, l.pod.Spec.NodeName, l.Name, l.ClaimName, l.EventName, l.Handle)
}

func (l volumeCheck) checkMount() outcome {
	switch {
	case l.pod.Spec.NodeName == "" || l.pod.DeletionTimestamp != nil:
		return outcome{}
	case l.health().State == report.Blocked:
		return fail(l.health(), "the volume is not healthy")
	case l.mounted:
		return l.checkMounted()
	}
	if cause := l.wrongMode(); cause != nil {
		return fail(*cause, "the volumeMode does not fit")
	}

	event, state := l.lastError(isKubeletError), l.driver()
	unreachable := event != nil && (notRegistered.MatchString(event.Message) || isDialError(event.Message, state))
	if state.Pod != nil && (event == nil && l.view.Age(waitingSince(l.pod)) >= logDelay || unreachable) {
		// The objects look healthy, but a sidecar that has no readiness probe can know better.
		logged, _ := l.inventory().Logged(state)
		if logged != nil && (unreachable || problem.Lookup(logged.Code).Area == api.AreaDriver && logged.Code != api.TopologyChanged) {
			return fail(driverFault(state, *logged), "the driver does not work")
		}
	}

	var o outcome
	switch twice := l.listedTwice(); {
	case twice != nil:
		return fail(*twice, "the pod has this volume twice")
	case !l.isStorage() && (event == nil || l.hasStopped(event) && slices.ContainsFunc(l.volumes, l.isSilent)):
		return outcome{}
	case event == nil && l.eventsErr != nil:
		return step(report.Unread, "%v", l.eventsErr)
	case event == nil:
		return step(report.Wait, "the kubelet has reported no error")
	case event.Reason == changingOwnership:
		o = fail(slowOwnership(event), "the kubelet is changing the files' group")
	case unreachable:
		o = fail(l.unreachableDriver(event), "the kubelet could not call the driver")
	default:
		o = fail(l.mountError(event), "the kubelet reported an error")
	}
	o.reported = event.Last
	return o
}

// hasStopped says whether the kubelet should have repeated an error by now. Its pauses double, so each is about as long as all before it.
// That holds only for mounts that fail at once, such as a Secret's.
func (l volumeCheck) hasStopped(event *cluster.Event) bool {
	return l.view.Age(event.Last) > min(event.Last.Sub(event.First)+reactTime, eventInterval)
}

// isSilent is true for storage that has no error, and so can be what the pod waits for.
func (p *podCheck) isSilent(v *podVolume) bool {
	return v.isStorage() && volumeCheck{podCheck: p, podVolume: v}.lastError(isKubeletError) == nil
}

func (l volumeCheck) wrongMode() *report.Finding {
	if l.Claim == nil {
		return nil
	}
	switch block := l.Claim.Spec.VolumeMode != nil && *l.Claim.Spec.VolumeMode == corev1.PersistentVolumeBlock; {
	case block && l.MountPaths != nil:
		return new(found(report.VolumeModeMismatch, "the volume %s has volumeMode Block, but is specified in volumeMounts", l.Name).
			WithFix("List it under volumeDevices, with a devicePath. If the container needs a file system, use a claim with volumeMode Filesystem."))
	case !block && l.AsDevice:
		return new(found(report.VolumeModeMismatch, "the volume %s has volumeMode Filesystem, but is specified in volumeDevices", l.Name).
			WithFix("List it under volumeMounts, with a mountPath. If the container needs a raw device, use a claim with volumeMode Block."))
	}
	return nil
}

// listedTwice finds two volumes that are one to the kubelet. Before 1.35 it mounts the one, and waits for the other without an error.
func (l volumeCheck) listedTwice() *report.Finding {
	i := slices.IndexFunc(l.volumes, func(other *podVolume) bool {
		return other != l.podVolume && l.ClaimName != "" &&
			(other.ClaimName == l.ClaimName || l.Handle != "" && other.Handle == l.Handle && other.Driver == l.Driver)
	})
	if i < 0 {
		return nil
	}
	const message = "the volumes %s and %s have the same %s, and the kubelet mounts only one of them"
	f := found(report.VolumeListedTwice, message, l.Name, l.volumes[i].Name, "claim "+l.ClaimName).
		WithFix("List the claim once, and mount that volume as often as needed. Kubernetes 1.35 and later allow both forms.")
	if l.volumes[i].ClaimName != l.ClaimName {
		f = found(report.VolumeListedTwice, message, l.Name, l.volumes[i].Name, "volumeHandle "+l.Handle).
			WithFix("Give each PersistentVolume its own volumeHandle, or use one claim and mount it twice.")
	}
	node, _ := cluster.Get(l.view, cluster.Nodes, "", l.pod.Spec.NodeName) // the view records the gap
	if node != nil {
		if kubelet, err := version.ParseGeneric(node.Status.NodeInfo.KubeletVersion); err == nil {
			if kubelet.AtLeast(version.MajorMinor(1, 35)) {
				return nil
			}
			return &f
		}
	}
	if l.lastError(isKubeletError) != nil || l.view.Age(waitingSince(l.pod)) < retryTime { // the kubelet may be a newer one
		return nil
	}
	return &f
}

func (p *podCheck) changesOwnership() bool {
	c := p.pod.Spec.SecurityContext
	return c != nil && c.FSGroup != nil && (c.FSGroupChangePolicy == nil || *c.FSGroupChangePolicy != corev1.FSGroupChangeOnRootMismatch)
}

func slowOwnership(event *cluster.Event) report.Finding {
	return found(report.OwnershipChangeSlow, "the volume is mounted, and the kubelet is giving each of its files to the pod's fsGroup").
		Quoting(event.Message).From(event.First).GroupedBy("fsGroup")
}

// isDialError tells the kubelet's failure to reach the driver from the driver's failure to reach its own backend.
func isDialError(message string, state plugins.State) bool {
	if pod := state.Pod; pod != nil && pod.Endpoint != "" && !strings.Contains(pod.Endpoint, "$(") && !strings.Contains(pod.Endpoint, `\`) {
		return strings.Contains(message, "dial unix "+pod.Endpoint+":")
	}
	_, cause, _ := strings.Cut(message, "rpc error: ")
	return strings.HasPrefix(cause, "code = Unavailable desc = connection error") && strings.Contains(cause, "dial unix ") &&
		strings.Contains(cause, "plugins")
}

func (l volumeCheck) unreachableDriver(event *cluster.Event) report.Finding {
	state := l.driver()
	if state.Node != nil && state.Registered() {
		recovered := state.Node.DriversChanged
		if state.Pod != nil {
			recovered = latest(recovered, state.Pod.Started)
		}
		if event.Last.Before(recovered.Add(clockSlack)) {
			return found(report.RetryPending, "the driver works now, but the kubelet last tried the mount before that").
				WithFix("Wait: the kubelet tries again within about two minutes. A startup taint prevents this wait on new nodes.")
		}
	}
	var f report.Finding
	switch match := notRegistered.FindStringSubmatch(event.Message); {
	case match != nil:
		f = found(report.DriverNotRegistered, "the kubelet does not have the driver %s in its list of registered drivers", match[1])
		if state.Pod == nil {
			f = f.WithFix("Check that the driver is installed, and that its pod runs on this node and has registered it.")
		}
	case strings.Contains(event.Message, "no such file"):
		f = found(api.DriverSocketMissing, "the driver's socket does not exist").Quoting(event.Message).GroupedBy(l.Driver)
	default:
		f = found(api.DriverSocketRefused, "the kubelet cannot connect to the driver").Quoting(event.Message).GroupedBy(l.Driver)
	}
	return f.From(event.First).Run(l.driverLogs())
}

func (l volumeCheck) mountError(event *cluster.Event) report.Finding {
	message, driver := event.Message, "the driver"
	if pod := l.driver().Pod; pod != nil {
		driver += " in the pod " + pod.String()
	}
	f := found(report.MountFailed, "the kubelet cannot mount the volume").WithFix("Fix the error that the kubelet reported. It retries the mount automatically.")
	switch {
	case strings.Contains(message, "conflicting SELinux labels"):
		f = found(report.SELinuxConflict, "%s", f.Message)
	case strings.Contains(message, "NodeAffinity check failed"):
		f = found(report.VolumeAffinityConflict, "the volume cannot be used on the pod's node").
			WithFix("Replace nodeName in the pod with a nodeSelector, so that the scheduler chooses.")
	case connectionLost.MatchString(message):
		f = found(report.MountFailed, "the connection to %s broke during the mount, so the driver may have crashed", driver).Run(l.driverLogs())
		if pod := l.driver().Pod; pod != nil {
			f = ptr.Deref(l.inventory().Died(pod, event.Last, reactTime), f)
		}
	case callInProgress.MatchString(message):
		f = found(report.MountFailed, "the first call to mount the volume has not returned from %s, so retries get no further", driver).
			WithFix("Read the driver's log to see what that call waits for, such as a server that the node cannot reach or a long fsck.").
			Run(l.driverLogs())
		timedOut := func(e cluster.Event) bool { return strings.Contains(e.Message, "code = DeadlineExceeded") }
		if l.lastError(timedOut) == nil { // some drivers also answer Aborted while they wait for their backend
			f.Message = driver + " answers Aborted, which usually means that the first call to mount the volume has not returned"
		}
	case plugins.DeadMount.MatchString(message):
		f = f.WithFix("The mount on the node is dead. Stop every pod that uses the volume there, and start them once it is unmounted.")
	case strings.Contains(message, "rpc error:"):
		f = found(report.MountFailed, "%s has refused to mount the volume", driver).Run(l.driverLogs())
		if strings.Contains(message, "while expanding volume") {
			f.Message = driver + " cannot grow the volume's file system, which the kubelet does before it starts the pod"
		}
		f = l.investigate(f, l.trail().beyond(message)) // a driver often returns only an exit status, and logs the reason
	case l.Driver == "" && cmp.Or(l.ClaimErr, l.PVErr) == nil && !strings.Contains(message, "kubernetes.io/csi"):
		f = found(report.VolumeSetupFailed, "%s", f.Message)
		if strings.Contains(message, "hostPath") && plugins.Registers(&l.pod.Spec) {
			f.Fix = "Correct the hostPath. A node plugin's paths must follow the kubelet's --root-dir, which some distributions change."
		}
	}
	return f.Quoting(message).From(event.First).GroupedBy(l.groupingKey(message))
}

func (l volumeCheck) driverLogs() report.Command {
	if pod := l.driver().Pod; pod != nil {
		return pod.LogsCommand()
	}
	return nil
}
