package rules

import (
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
	node, _ := cluster.Get(l.view, cluster.Nodes, "", l.pod.Spec.NodeName) // the view records the gap
	if node != nil && plugins.NewNode(node).Down() != nil {
		return fail(nodeDown(plugins.NewNode(node)), "the node is down")
	}
	if !stopped {
		return step(report.Wait, "a container still runs")
	}
	if l.driver().Node != nil {
		about := plugins.Subject{PodUID: string(l.pod.UID), Since: since.Add(-clockSlack)}
		if l.Handle != "" {
			about.Names = []string{l.Handle, l.EventName}
		}
		if cause := unmountFault(l.inventory(), l.driver(), about); cause != nil {
			cause.Fix += " Deleting the pod with --force does not unmount anything, and can let two pods write to one volume."
			return fail(cause.From(since), "not unmounted")
		}
	}
	return step(report.Wait, "no error was found")
}

// unmountFault returns why a driver does not unmount a volume, or nil if nothing shows that.
func unmountFault(inventory *plugins.Inventory, state plugins.State, about plugins.Subject) *report.Finding {
	if state.Node == nil {
		return nil
	}
	if state.Node.Down() != nil {
		return new(nodeDown(state.Node))
	}
	problem := state.Problem
	if problem == nil || isStillCalled(state) {
		if state.Pod == nil {
			return nil
		}
		if line, command := inventory.LastError(state.Pod, about); line != "" {
			return new(found(report.UnmountFailed, "the unmount fails, and the driver in the pod %s logs", state.Pod).Quoting(line).Run(command).
				GroupedBy(state.Driver.Name, groupingKey(line, about.Names...)))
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

func nodeDown(node *plugins.Node) report.Finding {
	return node.Down().AsCauseOf("no kubelet on %s can confirm the unmount", node.Name).GroupedBy(node.Name).
		WithFix("Bring the node back. Or check that the machine is off, and only then give it the taint %s=nodeshutdown:NoExecute, "+
			"which releases its pods and volumes. On a machine that still runs, that can corrupt the data.", corev1.TaintNodeOutOfService)
}

// deletion concludes about a deleted pod for whose volumes no cause was found.
func (p *podCheck) deletion(chains []chain) report.Finding {
	since, stopped := unmountingSince(p.pod)
	mayBeBusy := stopped && len(p.volumes) > 0 && p.view.Age(since) > backendTime // even a Secret's mount can be
	switch overdue := p.view.Age(p.pod.DeletionTimestamp.Time) > 0; {
	case isReleased(p.pod) && len(p.pod.Finalizers) > 0:
		return notStorage("the pod is being deleted, and waits for the finalizer " + strings.Join(p.pod.Finalizers, ", ") + ".")
	case len(chains)+len(p.pod.Spec.ResourceClaims) == 0 && !mayBeBusy:
		return notStorage("the pod is being deleted, and uses no claim and no CSI volume.")
	case !overdue && (!stopped || p.view.Age(since) < retryTime):
		return fine("The pod is being deleted, and is within its grace period.")
	case p.view.Age(since) < retryTime:
		return waits("The pod is being deleted, and has not taken longer than is normal. Try again in a minute.")
	case !stopped:
		v := noCause("The pod is being deleted, but a container still runs after the grace period. " +
			"A process that waits for a hung mount is one possible reason. Read the kubelet's log on the node.")
		if event := p.events.LatestOf("FailedKillPod"); event != nil {
			v.Message += " The kubelet reports:\n" + event.Message
		}
		return v
	}
	for _, name := range p.draDrivers() { // the kubelet cannot release a device without its driver
		if cause := p.pluginFault(api.DRAPlugin, name); cause != nil {
			return *cause
		}
	}
	return noCause("The pod is being deleted, and its containers have ended, so the kubelet probably waits for an unmount or a device. "+
		"Read the kubelet's log on the node.%s", p.unnamedError())
}

// failedCall is how drivers log the error that they return. Many name the volume only in an earlier line, or not at all.
var failedCall = regexp.MustCompile(`rpc error: code = |GRPC error`)

// unnamedError quotes a call that one of the pod's drivers has failed since the kubelet's last retry. It is a lead, and no proof.
func (p *podCheck) unnamedError() string {
	about := plugins.Subject{PodUID: string(p.pod.UID), Like: failedCall, Since: p.view.Now.Add(-mountRetryInterval)}
	for _, name := range p.drivers() {
		if pod := driverState(p.inventory(), name, p.pod.Spec.NodeName).Pod; pod != nil {
			if line, _ := p.inventory().LastError(pod, about); line != "" {
				return " The last error of the driver in the pod " + pod.String() + " may be about another volume:\n" + line
			}
		}
	}
	return ""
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
