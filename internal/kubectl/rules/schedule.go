package rules

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// schedulerReason is one of the scheduler's reasons that concern volumes.
type schedulerReason struct {
	pattern *regexp.Regexp
	code    report.Code
	fix     string
	// explain, if set, looks for the cause behind the reason. It returns nil if it finds none.
	explain func(p *podCheck, general report.Finding) *report.Finding
}

var (
	driverAbsent = regexp.MustCompile(`(\S+) CSI driver is not installed on the node`)
	// nextReason is where the scheduler's message starts another reason, with the number of nodes that have it.
	nextReason = regexp.MustCompile(`, \d+ `)
	// otherReason matches the reasons that are not about storage. An extender or another scheduler has its own words.
	otherReason = regexp.MustCompile(`Insufficient|Too many pods|taint|unschedulable|affinity|selector|topology spread|free ports|node name|` +
		`NodeAffinity|NodeName|claims|declared features|no nodes available`)
)

func schedulerReasons() []schedulerReason {
	is := regexp.MustCompile
	return []schedulerReason{
		{is(`running \w+ plugin "VolumeBinding"`), report.ClaimUnbound,
			"The scheduler could not bind the claims. Read their Events, and the provisioner's log.", (*podCheck).schedulerError},
		{is(`didn't find available persistent volumes`), report.ClaimUnbound,
			"Create a PersistentVolume that matches the claim, or check the StorageClass's allowedTopologies.", (*podCheck).staticVolume},
		{is(`did not have enough free storage`), report.ClaimUnbound,
			"Request less storage or add capacity. If there is enough, check that the driver publishes CSIStorageCapacity objects.", nil},
		{is(`exceed max volume count`), report.VolumeLimitReached, "", nil},
		{is(`volume node affinity conflict|PersistentVolume's node affinity|no available volume zone|plugin\(s\) \[[^]]*VolumeBinding`),
			report.VolumeAffinityConflict, "", (*podCheck).affinityConflict},
		{is(`ReadWriteOncePod`), report.ClaimInUse, "", (*podCheck).exclusiveClaim},
		{is(`no available disk`), report.VolumeInUse, "", nil},
		{is(`unbound immediate PersistentVolumeClaims|bound to non-existent`), report.ClaimUnbound, "", (*podCheck).fixedClaims},
		{is(`persistentvolumeclaim "`), report.ClaimMissing, "", (*podCheck).fixedClaims},
	}
}

// scheduling explains a pod that has no node although its claims have no fault.
func (p *podCheck) scheduling() report.Finding {
	scheduled := plugins.Condition(p.pod, corev1.PodScheduled)
	switch {
	case len(p.pod.Spec.SchedulingGates) > 0:
		return notStorage("the pod has the scheduling gate " + p.pod.Spec.SchedulingGates[0].Name + ".")
	case scheduled == nil:
		f := p.stuckAfter(backendTime, waitingSince(p.pod), noCause("The scheduler %s has not reported on the pod yet.", p.pod.Spec.SchedulerName))
		f.OnRequest = !p.usesStorage()
		return f
	}

	message := scheduled.Message
	v := p.startupTaint(message)
	if v == nil || v.Code == report.CauseUnknown {
		if other := p.storageReason(message); other != nil {
			v = other
		}
	}
	if v == nil {
		reasons, _, _ := strings.Cut(driverAbsent.ReplaceAllString(message, "Insufficient"), "preemption:") // absentDriver has cleared that reason
		unknown := slices.DeleteFunc(nextReason.Split(reasons, -1), otherReason.MatchString)
		tied := p.pointsToDriver(reasons) || storageWords.MatchString(strings.Join(unknown, ""))
		if !p.usesStorage() || !tied && len(unknown) == 0 {
			return notStorage("the pod is not scheduled. " + message)
		}
		v = new(p.stuckAfter(retryTime, waitingSince(p.pod), noCause("The pod is not scheduled, for a reason that may be its volumes").Quoting(message)))
		v.OnRequest = !tied // a queue of batch jobs also has its own words
	}
	// cluster-autoscaler and Karpenter say when they are adding a node for the pod.
	if p.events.LatestOf("TriggeredScaleUp", "Nominated") != nil {
		v.NormalUntil = latest(v.NormalUntil, waitingSince(p.pod).Add(backendTime))
	}
	if v.Investigate == nil && slices.Contains([]report.Code{report.ClaimUnbound, report.DriverResourceMissing, report.CauseUnknown}, v.Code) {
		*v = p.investigate(*v, p.provisioningTrails()...)
	}
	if v.Since.IsZero() {
		v.Since = scheduled.LastTransitionTime.Time
	}
	return *v
}

func (p *podCheck) storageReason(message string) *report.Finding {
	if match := driverAbsent.FindStringSubmatch(message); match != nil {
		if v := p.absentDriver(match[1]); v != nil {
			return v
		}
	}
	for _, match := range missingResource.FindAllStringSubmatch(message, -1) {
		// Some drivers count their capacity as a resource, which a webhook adds to the pod.
		domain, _, _ := strings.Cut(match[1], "/")
		if slices.Contains(p.drivers(), domain) || slices.ContainsFunc(p.provisioningTrails(), func(t trail) bool { return t.driver == domain }) {
			f := found(report.DriverResourceMissing, "the pod is not scheduled, because no node offers enough of %s, a resource of its volume's driver", match[1])
			f.Driver = domain
			return new(f.Quoting(message).GroupedBy(match[1]))
		}
	}
	for _, reason := range schedulerReasons() {
		if !reason.pattern.MatchString(message) {
			continue
		}
		general := found(reason.code, "the pod is not scheduled").Quoting(message).GroupedBy(reason.pattern.String())
		if reason.fix != "" {
			general.Fix = reason.fix
		}
		if reason.explain != nil {
			if v := reason.explain(p, general); v != nil {
				return v
			}
		}
		return new(general)
	}
	return nil
}

// provisioningTrails lead to the provisioners of the volumes that are yet to be created.
func (p *podCheck) provisioningTrails() (trails []trail) {
	for _, v := range p.volumes {
		if v.Claim != nil && v.Claim.Spec.VolumeName == "" {
			if class, _ := cluster.Get(p.view, cluster.StorageClasses, "", classOf(v.Claim)); class != nil { // the view records the gap
				trails = append(trails, p.trailOf(v.Claim, class.Provisioner, plugins.Provisioner))
			}
		}
	}
	return trails
}

// staticVolume looks for a volume that was meant for one of the pod's claims.
func (p *podCheck) staticVolume(report.Finding) *report.Finding {
	for _, v := range p.volumes {
		if v.Claim != nil && v.Claim.Spec.VolumeName == "" {
			if f := p.nearestVolume(v.Claim); f != nil {
				return f
			}
		}
	}
	return nil
}

// schedulerError leaves time for the retry, which mends most: the scheduler's cache was behind, or its write had a conflict.
func (p *podCheck) schedulerError(general report.Finding) *report.Finding {
	return new(p.stuckAfter(retryTime, waitingSince(p.pod), general))
}

// fixedClaims covers the scheduler's message, which stays for a while after the claims have been bound.
func (p *podCheck) fixedClaims(report.Finding) *report.Finding {
	if slices.ContainsFunc(p.volumes, func(v *podVolume) bool {
		return v.ClaimErr != nil || v.PVErr != nil && v.Claim.Status.Phase != corev1.ClaimBound
	}) {
		return nil
	}
	return p.schedulerIsBehind("the claims have no fault now")
}

func (p *podCheck) schedulerIsBehind(fact string) *report.Finding {
	f := found(report.RetryPending, "%s, but the scheduler last tried before that", fact).
		WithFix("Wait: the scheduler tries again within about five minutes.")
	return new(p.stuckAfter(retryTime, waitingSince(p.pod), f))
}

// exclusiveClaim names the pod that has a ReadWriteOncePod claim.
func (p *podCheck) exclusiveClaim(general report.Finding) *report.Finding {
	for _, v := range p.volumes {
		if v.Claim == nil || !slices.Contains(v.Claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
			continue
		}
		users, _ := p.usersOf(p.pod.Namespace, v.ClaimName, cluster.Query{}) // the view records the gap
		users = slices.DeleteFunc(users, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" || hasUnmounted(pod) })
		if len(users) == 0 {
			continue
		}
		const held = "the claim %s is ReadWriteOncePod, and the pod %s has it"
		if users[0].DeletionTimestamp != nil {
			return new(p.leaving(users).AsCauseOf(held, v.ClaimName, podNames(users)))
		}
		if deadlock := p.rolloutDeadlock(users); deadlock != nil {
			return deadlock
		}
		return new(found(general.Code, held, v.ClaimName, podNames(users)))
	}
	return nil
}

// absentDriver explains a driver whose CSIDriver keeps pods off the nodes where it is not registered.
func (p *podCheck) absentDriver(name string) *report.Finding {
	inventory := p.inCluster(name)
	if inventory.NodesErr != nil || inventory.CSINodesErr != nil {
		return new(found(report.DriverNotRegistered, "the pod is not scheduled, because the driver %s is not registered on some nodes", name).
			WithFix(`Run "kubectl registrar nodes" to see why.`))
	}
	var broken, leftOut *plugins.State
	registered := false
	for _, node := range inventory.Nodes() {
		if !p.couldRunOn(node.Object) {
			continue
		}
		switch s := inventory.Check(inventory.Driver(name), node); {
		case s.Registered():
			registered = true
		case s.Problem != nil && s.LeftOut:
			leftOut = &s
		case s.Problem != nil && broken == nil:
			broken = &s
		}
	}
	switch {
	case broken == nil && registered && leftOut == nil:
		return p.schedulerIsBehind("the driver " + name + " is registered now on every node that could run the pod")
	case broken == nil && (registered || leftOut == nil): // the nodes where it is meant to run fail for another reason
		return nil
	case broken == nil:
		broken = leftOut
	}
	s := inventory.Explain(*broken)
	return new(driverFault(s, *s.Problem).AsCauseOf("the pod is not scheduled, because %s lacks the driver %s", s.Node.Name, name))
}

// couldRunOn says whether nothing lasting keeps the pod from the node.
func (p *podCheck) couldRunOn(node *corev1.Node) bool {
	return node != nil && plugins.UntoleratedTaints(node, p.pod.Spec.Tolerations) == nil && p.suits(node)
}

// suits leaves out the taints, and what other pods use, which is little on a new node.
func (p *podCheck) suits(node *corev1.Node) bool {
	requests := resourcehelper.PodRequests(p.pod, resourcehelper.PodResourcesOptions{})
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if allocatable, known := node.Status.Allocatable[name]; known && allocatable.Cmp(requests[name]) < 0 {
			return false
		}
	}
	return plugins.Selects(&p.pod.Spec, node) &&
		!slices.ContainsFunc(p.volumes, func(v *podVolume) bool { return conflicts(node, v.Affinity) })
}
