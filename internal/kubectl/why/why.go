// Package why finds out why a pod is waiting for a volume.
package why

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/finding"
	"github.com/registrar/registrar/internal/kubectl/nodeplugin"
	"github.com/registrar/registrar/internal/kubectl/volume"
	"github.com/registrar/registrar/pkg/api"
)

// inspection is the state of one run.
type inspection struct {
	reader  *cluster.Reader
	pod     *corev1.Pod
	volumes []*volume.Volume

	events    cluster.Events
	eventsErr error
	mounted   bool
	// inventory is nil until a step needs it.
	inventory *nodeplugin.Inventory
	states    map[string]nodeplugin.State // by driver
}

// Inspect returns an error only if it cannot read the pod.
func Inspect(ctx context.Context, reader *cluster.Reader, namespace, name string) (*Report, error) {
	pod, err := cluster.Get(ctx, reader, cluster.Pods, namespace, name)
	if err != nil {
		return nil, err
	}
	if pod == nil {
		return nil, fmt.Errorf("there is no pod %s in the namespace %s. Give another namespace with -n", name, namespace)
	}
	in := &inspection{reader: reader, pod: pod, volumes: volume.Of(pod), states: map[string]nodeplugin.State{}}
	cluster.Parallel(
		func() { in.events, in.eventsErr = reader.Events(ctx, namespace, pod.UID) },
		func() { cluster.ForEach(in.volumes, func(v *volume.Volume) { v.Resolve(ctx, reader, namespace) }) },
	)

	report := &Report{Pod: namespace + "/" + name, Node: pod.Spec.NodeName, Phase: string(pod.Status.Phase), Volumes: []*Chain{}}
	var elsewhere string
	in.mounted, elsewhere = in.progress()
	for _, v := range in.volumes {
		if chain := in.follow(ctx, v); len(chain.Steps) > 0 {
			report.Volumes = append(report.Volumes, chain)
		}
	}
	in.conclude(ctx, report, elsewhere)
	report.Incomplete = reader.Gaps()
	return report, nil
}

// follow walks one volume's chain. It has no steps for a ConfigMap or the like that has no error.
func (in *inspection) follow(ctx context.Context, v *volume.Volume) *Chain {
	c := &Chain{Name: v.Name, Driver: v.Driver, mounted: in.mounted}
	if !in.checkClaim(ctx, c, v) || !in.checkVolume(c, v) || in.pod.Spec.NodeName == "" {
		return c
	}
	if v.Driver == "" || in.checkDriver(ctx, c, v) && in.checkAttachment(ctx, c, v) {
		in.checkMount(ctx, c, v)
	}
	return c
}

func (in *inspection) drivers() []string {
	var names []string
	for _, v := range in.volumes {
		if v.Driver != "" && !slices.Contains(names, v.Driver) {
			names = append(names, v.Driver)
		}
	}
	return names
}

func (in *inspection) conclude(ctx context.Context, report *Report, elsewhere string) {
	var cause *api.Problem
	for _, chain := range report.Volumes {
		// A cause with a code is more useful than one without.
		if chain.cause != nil && !chain.isOutdated(report.Volumes) && (cause == nil || cause.Code == "" && chain.cause.Code != "") {
			cause = chain.cause
		}
	}
	switch refused := in.refusedForStorage(); {
	case refused != nil:
		cause = refused
	case in.mounted && in.pod.DeletionTimestamp != nil && in.pod.DeletionTimestamp.Time.Before(time.Now()) && len(report.Volumes) > 0:
		report.Result, report.Summary = finding.Unknown, "The cause is unknown. The pod is still being deleted after its grace period. "+
			"A volume that cannot be unmounted is one possible reason, which only the kubelet's log shows."
		return
	case in.mounted:
		report.Result, report.Summary = finding.OK, "The pod is not waiting for a volume."
		if elsewhere != "" {
			report.Summary = "Storage is not the reason: " + elsewhere
		}
		return
	case cause == nil && in.pod.Spec.NodeName == "":
		cause = in.checkScheduling(ctx, report)
	case cause == nil:
		in.concludeWithoutCause(report)
	}
	if cause != nil {
		report.Result, report.Cause = finding.Failed, new(finding.Of(*cause))
	}
}

func (in *inspection) concludeWithoutCause(report *Report) {
	report.Result, report.Summary = finding.Unknown, "The cause is unknown."
	if len(report.Volumes) == 0 && in.events.Latest(isMountError) == nil && in.eventsErr == nil {
		report.Result, report.Summary = finding.OK, "Storage is not the reason: the pod uses no claim and no CSI volume, and no mount has failed."
		return
	}
	for _, chain := range report.Volumes {
		if i := slices.IndexFunc(chain.Steps, func(s Step) bool { return s.Result == Wait }); i >= 0 {
			report.Summary += fmt.Sprintf(" The volume %s is waiting at the step %s, and no error has been reported for it. Try again in a minute.", chain.Name, chain.Steps[i].Name)
			break
		}
	}
	// The claims have been checked, so an Event about them is out of date.
	if event := in.events.LatestWarning(); event != nil && event.Reason != "FailedScheduling" && !strings.Contains(event.Message, "error processing PVC") {
		report.Summary += fmt.Sprintf(" The pod's last warning is %s: %s", event.Reason, event.Message)
	}
}

// attachLimitExceeded is the reason of a pod that the kubelet has ended before it mounted anything.
const attachLimitExceeded = "VolumeAttachmentLimitExceeded"

// refusedForStorage returns a storage error that only the pod's status shows.
func (in *inspection) refusedForStorage() *api.Problem {
	status := in.pod.Status
	if status.Reason == attachLimitExceeded {
		return &api.Problem{Message: "the kubelet has rejected the pod: " + status.Message, Fix: "Delete the pod, so that it is created again on a node that can attach more volumes."}
	}
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason == "CreateContainerConfigError" && strings.Contains(waiting.Message, " for volumeMount ") {
			return &api.Problem{
				Message: "the volumes are mounted, but the kubelet cannot give one to the container: " + waiting.Message,
				Fix:     "Check that the subPath is valid, and that the volume can be read and written. The kubelet's log has the exact error.",
			}
		}
	}
	return nil
}

// progress says whether the pod is past its volumes, and what else holds it up.
// The kubelet mounts all volumes before it creates the sandbox or pulls an image.
func (in *inspection) progress() (mounted bool, elsewhere string) {
	status := in.pod.Status
	if status.Reason == attachLimitExceeded {
		return false, ""
	}
	if status.Phase == corev1.PodSucceeded || status.Phase == corev1.PodFailed {
		return true, strings.TrimSpace(fmt.Sprintf("the pod has ended, in the phase %s. %s", status.Phase, status.Message))
	}
	sandbox := nodeplugin.Condition(in.pod, corev1.PodReadyToStartContainers)
	mounted = sandbox != nil && sandbox.Status == corev1.ConditionTrue
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		waiting := container.State.Waiting
		switch {
		case container.State.Running != nil:
			mounted = true
		case waiting == nil || slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, waiting.Reason):
		case waiting.Reason == "CrashLoopBackOff" && sandbox != nil && !mounted: // left from before the node restarted
		case elsewhere == "":
			mounted, elsewhere = true, strings.TrimSpace(fmt.Sprintf("the container %s is waiting with the reason %s. %s", container.Name, waiting.Reason, waiting.Message))
		}
	}
	last := in.events.Latest(func(e cluster.Event) bool { return isMountError(e) || e.Reason == "FailedCreatePodSandBox" })
	if !mounted && last != nil && !isMountError(*last) {
		return true, "the kubelet cannot create the pod's sandbox. " + last.Message
	}
	return mounted, elsewhere
}
