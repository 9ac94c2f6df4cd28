package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// Pod answers "why POD". It returns an error only if it cannot read the pod.
func Pod(view *cluster.View, namespace, name string) (*report.Pod, error) {
	pod, err := cluster.Get(view, cluster.Pods, namespace, name)
	if pod == nil {
		return nil, cmp.Or(err, notFound(cluster.Pods.Kind, namespace, name))
	}
	p := diagnoser{view: view}.openPod(pod)
	p.allSteps = true
	findings, chains := p.judge()
	v := findings[0].Investigated()
	p.advise(&v)
	r := &report.Pod{
		Result: report.OK, Volumes: []report.Chain{}, Warnings: findings[1:], Incomplete: view.Gaps(),
		Pod: namespace + "/" + name, Node: pod.Spec.NodeName, Phase: string(pod.Status.Phase), Deleting: pod.DeletionTimestamp != nil,
	}
	switch {
	case v.Explained():
		r.Result, r.Cause = report.Failed, &v
	case v.State == report.Fine:
		r.Summary, r.Evidence = v.Message, v.Evidence
	default: // scripts take 0 to mean that the pod has its volumes
		r.Result, r.Summary, r.Evidence = report.Unknown, "The cause is unknown. "+v.Message, v.Evidence
	}
	for _, c := range chains {
		if pod.Spec.NodeName == "" && v.Explained() && !slices.ContainsFunc(chains, chain.failed) {
			c.Steps = append(c.Steps, report.Step{Name: "node", Result: report.Fail, Detail: "the pod is not scheduled"})
		}
		r.Volumes = append(r.Volumes, c.Chain)
	}
	return r, nil
}

// podCheck is what the rules about one pod share.
type podCheck struct {
	diagnoser
	pod       *corev1.Pod
	volumes   []*podVolume
	events    cluster.Events
	eventsErr error
	// mounted is true if the pod is past waiting for its volumes. elsewhere is what holds it up then, if anything.
	mounted   bool
	elsewhere string
	// allSteps also checks the steps that the pod is past. They are only shown, and lead to no finding.
	allSteps bool
	// inventory reads the plugins of the pod's node, the first time that a rule needs them.
	inventory func() *plugins.Inventory
}

func (a diagnoser) pod(pod *corev1.Pod) []report.Finding {
	findings, _ := a.openPod(pod).judge()
	return findings
}

func (a diagnoser) openPod(pod *corev1.Pod) *podCheck {
	p := &podCheck{diagnoser: a, pod: pod, volumes: volumesOf(pod)}
	cluster.Parallel(
		func() { p.events, p.eventsErr = a.view.Events(pod) },
		func() { cluster.ForEach(p.volumes, func(v *podVolume) { v.resolve(a.view, pod.Namespace) }) },
	)
	p.mounted, p.elsewhere = p.progress()
	p.inventory = sync.OnceValue(func() *plugins.Inventory { return a.onNode(pod.Spec.NodeName, p.drivers()...) })
	return p
}

func (p *podCheck) usesStorage() bool { return slices.ContainsFunc(p.volumes, (*podVolume).isStorage) }

func (p *podCheck) drivers() []string {
	var names []string
	for _, v := range p.volumes {
		if v.Driver != "" && !slices.Contains(names, v.Driver) {
			names = append(names, v.Driver)
		}
	}
	return names
}

// judge follows each volume, and returns the main finding, followed by the warnings.
func (p *podCheck) judge() ([]report.Finding, []chain) {
	var chains []chain
	var warnings []report.Finding
	for _, volume := range p.volumes {
		if c := p.follow(volume); len(c.Steps) > 0 {
			chains, warnings = append(chains, c), append(warnings, c.warnings...)
		}
	}
	f := p.conclude(chains)
	if f.Code == report.CauseUnknown || p.hasFailed() && f.State == report.Fine && p.usesStorage() {
		f = p.investigate(f, p.trails()...)
	}
	if drivers := p.drivers(); f.Driver == "" && len(drivers) == 1 {
		f.Driver = drivers[0]
	}
	return append([]report.Finding{f}, warnings...), chains
}

// trails has one for each volume that is storage, after one for the pod alone.
func (p *podCheck) trails() []trail {
	trails := []trail{{objects: []metav1.Object{p.pod}}}
	for _, v := range p.volumes {
		if v.isStorage() {
			trails = append(trails, volumeCheck{podCheck: p, podVolume: v}.trail())
		}
	}
	return trails
}

func isNotCreated(s corev1.ContainerStatus) bool {
	return s.State.Waiting != nil && s.State.Waiting.Reason == "CreateContainerError"
}

// hasFailed says whether a container has run and failed. Only its log could rule the volumes out.
func (p *podCheck) hasFailed() bool {
	return slices.ContainsFunc(plugins.Statuses(p.pod), func(status corev1.ContainerStatus) bool {
		exit := lastExit(status)
		return exit != nil && exit.ExitCode != 0 && p.pod.DeletionTimestamp == nil
	})
}

// pointsToDriver says whether anything ties a blocker that is no volume to one of the pod's drivers.
func (p *podCheck) pointsToDriver(blocker string) bool {
	// The parts of a driver also record Warnings, under reasons of their own.
	foreign := p.events.Latest(func(e cluster.Event) bool {
		return e.Warning && p.isRecent(&e) && e.Source != "" && e.Source != "kubelet" && e.Reason != "FailedScheduling" && (storageWords.MatchString(e.Source+e.Reason) || strings.Contains(e.Reason, "Secret"))
	})
	return slices.ContainsFunc(p.volumes, func(v *podVolume) bool {
		inline := v.ClaimName == "" && v.Handle == "" // such a driver may create Secrets from its volume
		return v.Driver != "" && (foreign != nil || strings.Contains(blocker, v.Driver) || inline && missingSecret.MatchString(blocker))
	})
}

func (p *podCheck) conclude(chains []chain) report.Finding {
	if p.pod.Status.Reason == attachLimitExceeded && p.pod.DeletionTimestamp == nil {
		return found(report.VolumeLimitReached, "the kubelet has rejected the pod: %s", p.pod.Status.Message).
			WithFix("Delete the pod, so that it is created again on a node that can attach more volumes.")
	}
	if cause := mainCause(chains, p.view.Now); cause != nil {
		return *cause
	}
	if p.pod.DeletionTimestamp != nil {
		return p.deletion(chains)
	}
	if cause := p.deviceFault(); cause != nil {
		return *cause
	}
	if line := p.errorWithoutPath(); line != "" {
		return noCause("The volumes are mounted, but a container has ended with an error that may come from one").Quoting(line)
	}
	switch {
	case plugins.DeadMount.MatchString(p.elsewhere) && strings.Contains(p.elsewhere, "stat "): // of a path that leads to none of the volumes
		return found(report.MountBroken, "a mount on the node is broken: the process or the server behind it has gone").Quoting(p.elsewhere).
			GroupedBy(report.GroupingKey(p.elsewhere)).WithFix("Mount that path on the node again. Then delete the pod, so that it is created again with a new mount.")
	case p.elsewhere != "" && p.hasFailed() && p.usesStorage():
		return fine("The volumes were mounted, and no error names them, but %s", p.elsewhere)
	case p.elsewhere != "" && !plugins.Ended(p.pod) && p.pointsToDriver(p.elsewhere):
		return noCause("The volumes are mounted, but their driver may be the reason why %s", p.elsewhere)
	case p.usesStorage() && slices.ContainsFunc(plugins.Statuses(p.pod), isNotCreated):
		f := noCause("The volumes are mounted, but the container runtime also works on them, as for SELinux labels, and %s", p.elsewhere)
		f.OnRequest = !slices.ContainsFunc(p.runtimeErrors(), storageWords.MatchString)
		return f
	case p.elsewhere != "":
		return notStorage(p.elsewhere)
	case p.mounted:
		return fine("The pod is not waiting for a volume.")
	case p.pod.Spec.NodeName == "" && !slices.ContainsFunc(chains, chain.isPending):
		return p.scheduling()
	case len(chains) == 0 && p.events.Latest(isMountError) == nil && p.eventsErr == nil:
		// The kubelet has taken up the pod and not reached its sandbox. It records no Event while a mount hangs.
		begun := plugins.Condition(p.pod, corev1.PodReadyToStartContainers) != nil
		if begun && p.view.Age(waitingSince(p.pod)) > backendTime {
			f := noCause("The pod uses no claim and no CSI volume, and no mount has failed, " +
				"but nothing shows that its volumes are mounted. Read the kubelet's log on the node.")
			f.OnRequest = true
			return f
		}
		return notStorage("the pod uses no claim and no CSI volume, and no mount has failed.")
	}
	return p.withoutCause(chains)
}

func (p *podCheck) withoutCause(chains []chain) report.Finding {
	v, advice := noCause(""), "Read the kubelet's log on the node, and the driver's."
	if p.view.Age(waitingSince(p.pod)) < backendTime || slices.ContainsFunc(chains, chain.isPending) {
		v.State, advice = report.Waiting, "Try again in a minute."
	}
	var sentences []string
	for _, c := range chains {
		if wait := c.firstWait(); wait.Name != "" && sentences == nil {
			sentences = []string{fmt.Sprintf("The volume %s is waiting at the step %s: %s.", c.Name, wait.Name, wait.Detail), advice}
			if c.cause != nil {
				v.Investigate = c.cause.Investigate
			}
		}
	}
	if p.changesOwnership() && p.pod.Spec.NodeName != "" {
		sentences = append(sentences, "Its fsGroup is slow on a volume with many files, unless fsGroupChangePolicy is OnRootMismatch.")
	}

	v.Message = cmp.Or(strings.Join(sentences, " "), "Not everything that could show it was readable.")
	return v
}

// waitingSince returns when the pod began to wait for what it waits for now.
func waitingSince(pod *corev1.Pod) time.Time {
	if pod.DeletionTimestamp != nil {
		since, _ := unmountingSince(pod)
		return since
	}
	since := pod.CreationTimestamp.Time
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled || c.Type == corev1.PodReadyToStartContainers {
			since = latest(since, c.LastTransitionTime.Time)
		}
	}
	return since
}

var storageWords, missingSecret = regexp.MustCompile(`(?i)csi|volume|storage|disk|mount|relabel|xattr`), regexp.MustCompile(`secret "\S+" not found`)

// attachLimitExceeded is the reason of a pod that the kubelet has ended before it mounted anything.
const attachLimitExceeded = "VolumeAttachmentLimitExceeded"

// afterMount are the reasons of Events that the kubelet or the network plugin records only once all volumes are mounted.
var afterMount = []string{
	"FailedCreatePodSandBox", "SandboxChanged", "AddedInterface", failedToPrepare,
	"Pulling", "Pulled", "ErrImageNeverPull", "InspectFailed", "Created", "Started",
}

// progress says whether the pod is past its volumes, and what else holds it up.
// The kubelet mounts all volumes before it creates the sandbox or pulls an image.
func (p *podCheck) progress() (mounted bool, elsewhere string) {
	status := p.pod.Status
	switch {
	case p.pod.DeletionTimestamp != nil:
		return true, ""
	case status.Reason == attachLimitExceeded:
		return false, ""
	case plugins.Ended(p.pod):
		return true, strings.TrimSpace(fmt.Sprintf("the pod has ended, in the phase %s. %s", status.Phase, status.Message))
	}
	sandbox := plugins.Condition(p.pod, corev1.PodReadyToStartContainers)
	mounted = sandbox != nil && sandbox.Status == corev1.ConditionTrue
	for _, container := range plugins.Statuses(p.pod) {
		switch w := container.State.Waiting; {
		case container.State.Running != nil:
			mounted = true
		case w == nil || slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, w.Reason):
		case w.Reason == "CrashLoopBackOff" && sandbox != nil && !mounted: // left from before the node restarted
		case elsewhere == "":
			mounted = true
			elsewhere = strings.TrimSpace(fmt.Sprintf("the container %s is waiting with the reason %s. %s", container.Name, w.Reason, w.Message))
		}
	}

	last := p.events.Latest(func(e cluster.Event) bool {
		return isMountError(e) || e.Reason == "NetworkNotReady" || slices.Contains(afterMount, e.Reason)
	})
	switch {
	case mounted || last == nil || isMountError(*last):
		return mounted, elsewhere
	case sandbox != nil && last.Last.Add(clockSlack).Before(sandbox.LastTransitionTime.Time): // from before the node restarted
		return false, ""
	case last.Reason == "NetworkNotReady": // the kubelet checks this before it looks at the volumes
		if p.isRecent(last) {
			elsewhere = "the node's network is not ready. " + last.Message
		}
		return false, elsewhere
	case last.Reason == "FailedCreatePodSandBox":
		return true, "the kubelet cannot create the pod's sandbox. " + last.Message
	}
	return true, fmt.Sprintf("the volumes are mounted, and the pod's last Event is %s: %s", last.Reason, last.Message)
}
