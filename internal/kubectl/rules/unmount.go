package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

// unmountingSince returns when the last container of a deleted pod ended. If one still runs, it returns the end of the grace period.
func unmountingSince(pod *corev1.Pod) (since time.Time, stopped bool) {
	since = pod.DeletionTimestamp.Time
	if slices.ContainsFunc(plugins.Statuses(pod), func(s corev1.ContainerStatus) bool { return s.State.Running != nil }) {
		return since, false
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil {
		since = since.Add(-time.Duration(*grace) * time.Second)
	}
	for _, status := range plugins.Statuses(pod) {
		if exit := status.State.Terminated; exit != nil {
			since = latest(since, exit.FinishedAt.Time)
		}
	}
	return since, true
}

// isReleased says whether the kubelet is done with a deleted pod, so that only a finalizer keeps it.
func isReleased(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" || pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds == 0
}

// hasUnmounted says whether nothing about the pod itself keeps its volumes on its node.
func hasUnmounted(pod *corev1.Pod) bool {
	if pod.DeletionTimestamp != nil {
		return isReleased(pod)
	}
	return plugins.Ended(pod)
}

func (l volumeCheck) checkUnmount() outcome {
	if l.pod.DeletionTimestamp == nil || isReleased(l.pod) || !l.isStorage() {
		return outcome{}
	}
	since, stopped := unmountingSince(l.pod)
	if l.view.Age(since) < reactTime {
		return step(report.Wait, "the pod is being stopped")
	}

	if !stopped {
		return step(report.Wait, "a container still runs")
	}
	if node := l.driver().Node; node != nil && !node.Silent() {
		about := l.trail().topic
		about.Since = since.Add(-clockSlack)
		if cause := cmp.Or(unmountFault(l.inventory(), l.driver(), about), l.onlyUnmount(about)); cause != nil {
			cause.Fix += " Deleting the pod with --force does not unmount anything, and can let two pods write to one volume."
			return fail(cause.From(since), "not unmounted")
		}
	}
	return step(report.Wait, "no error was found")
}

// unmountFault returns why a driver does not unmount a volume, or nil if nothing shows that.
func unmountFault(inventory *plugins.Inventory, state plugins.State, about plugins.Topic) *report.Finding {
	if state.Node == nil {
		return nil
	}
	if state.Node.Silent() {
		return new(nodeDown(state.Node))
	}
	problem := state.Problem
	if problem == nil || isStillCalled(state) || state.Stage == plugins.StageNode && state.Pod != nil { // a node that is not Ready still unmounts
		if state.Pod == nil {
			return nil
		}
		if logged := inventory.LogErrors(state.Pod, about, false); len(logged) > 0 && logged[0].Named {
			return unmountError(state, logged[0], about)
		}
		if problem, _ = inventory.Logged(state); problem == nil {
			return nil
		}
	}
	f := driverFault(state, *problem).
		AsCauseOf("the unmount needs the driver %s, which has the problem %s on %s", state.Driver.Name, problem.Code, state.Node.Name)
	f.Code = report.UnmountNeedsDriver
	if state.Pod == nil {
		f.Fix = "Run the driver on that node again, until its volumes are unmounted. " + f.Fix
	}
	return &f
}

func unmountError(state plugins.State, logged plugins.LogError, about plugins.Topic) *report.Finding {
	return new(found(report.UnmountFailed, "the unmount fails, and the driver in the pod %s logs", state.Pod).Quoting(logged.Text).Run(logged.Command).
		GroupedBy(state.Driver.Name, report.GroupingKey(logged.Text, about.Names...)))
}

// failedCall is how drivers log the error that they return. Many do not name the volume. statsCall is the call that also fails unasked.
var failedCall, statsCall = regexp.MustCompile(`(?i)rpc error: code = |GRPC error|un(mount|publish|stage)|umount`), regexp.MustCompile(`(?i)\bstat(s|fs)?\b|VolumeStats|metrics`)

// onlyUnmount takes a failed call that repeats for this pod's, if no other pod on the node has a reason to call the driver.
func (l volumeCheck) onlyUnmount(about plugins.Topic) *report.Finding {
	logged := l.inventory().LogErrors(l.driver().Pod, about, false)
	if len(logged) == 0 || !logged[0].Recent || logged[0].Repeats < 2 || !failedCall.MatchString(logged[0].Text) || statsCall.MatchString(logged[0].Text) {
		return nil
	}
	pods, err := cluster.List(l.view, cluster.Pods, plugins.PodsOn(l.pod.Spec.NodeName))
	if err != nil || slices.ContainsFunc(pods, func(other *corev1.Pod) bool {
		calls := other.DeletionTimestamp != nil || other.Status.Phase == corev1.PodPending
		return other.UID != l.pod.UID && calls && slices.Contains(l.driversOf(other), l.Driver)
	}) {
		return nil
	}
	return unmountError(l.driver(), logged[0], about)
}

// nodeDown counts from the node's failure, so the eviction of a pod does not start the wait again.
func nodeDown(node *plugins.Node) report.Finding {
	f := *node.Down()
	f.Cause = nodeRef(node.Name)
	return f.AsCauseOf("the node %s is down and holds the volume, which only its kubelet can unmount", node.Name).
		WithFix("Bring the node back. Or check that the machine is off, and only then give it the taint %s=nodeshutdown:NoExecute, "+
			"which releases its pods and volumes. On a machine that still runs, that can corrupt the data.", corev1.TaintNodeOutOfService)
}

// deletion concludes about a deleted pod for whose volumes no cause was found.
func (p *podCheck) deletion(chains []chain) report.Finding {
	since, stopped := unmountingSince(p.pod)
	mayBeBusy := stopped && len(p.volumes) > 0 && p.view.Age(since) > backendTime // even a Secret's mount can be
	switch overdue := p.view.Age(p.pod.DeletionTimestamp.Time) > 0; {
	case isReleased(p.pod) && slices.ContainsFunc(p.pod.Finalizers, p.pointsToDriver):
		return p.heldByFinalizer("pod", p.pod)
	case isReleased(p.pod) && len(p.pod.Finalizers) > 0:
		return notStorage("the pod is being deleted, and waits for the finalizer " + strings.Join(p.pod.Finalizers, ", ") + ".")
	case len(chains)+len(p.pod.Spec.ResourceClaims) == 0 && !mayBeBusy:
		return notStorage("the pod is being deleted, and uses no claim and no CSI volume.")
	case !overdue && (!stopped || p.view.Age(since) < retryTime):
		return fine("The pod is being deleted, and is within its grace period.")
	case p.view.Age(since) < retryTime:
		return waits("The pod is being deleted, and has not taken longer than is normal. Try again in a minute.")
	case !stopped:
		return noCause("The pod is being deleted, but a container still runs after the grace period. " +
			"A process that waits for a hung mount is one possible reason. Read the kubelet's log on the node.")
	}
	for _, name := range p.draDrivers() { // the kubelet cannot release a device without its driver
		if cause := p.pluginFault(api.DRAPlugin, name); cause != nil {
			return *cause
		}
	}
	return noCause("The pod is being deleted, and its containers have ended, so the kubelet probably waits for an unmount or a device. " +
		"Read the kubelet's log on the node.")
}

// leaving returns the worst finding on pods that are being deleted, for something that waits until they are gone.
func (a diagnoser) leaving(pods []*corev1.Pod) report.Finding {
	worst := waits("it is being stopped")
	for _, pod := range pods {
		v := a.pod(pod)[0]
		if isReleased(pod) && len(pod.Finalizers) > 0 {
			v = a.heldByFinalizer("pod", pod)
		}
		if v.State > worst.State || v.Explained() && !worst.Explained() {
			worst = v
		}
	}
	return worst
}
