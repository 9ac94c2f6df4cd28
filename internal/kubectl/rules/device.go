package rules

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

const failedToPrepare = "FailedPrepareDynamicResources"

var (
	// missingResource is how the scheduler and the kubelet name a device plugin's resource that they cannot give to a pod.
	missingResource = regexp.MustCompile(`(?:Insufficient|enough resource:|unhealthy devices|unregistered device|unavailable for) ([-\w.]+/[-\w.]*\w)`)
	unregisteredDRA = regexp.MustCompile(`(?:DRA driver|plugin name) (\S+) (?:is not registered|not found)`)
	quotedName      = regexp.MustCompile(`["']([-a-z0-9.]+)["']`)
)

// deviceFault returns the cause of a pod that waits for a DRA driver or a device plugin, or nil.
func (p *podCheck) deviceFault() *report.Finding {
	message := p.pod.Status.Message // of a pod that the kubelet has rejected
	if scheduled := plugins.Condition(p.pod, corev1.PodScheduled); scheduled != nil && p.pod.Spec.NodeName == "" {
		message = scheduled.Message
	}
	for _, match := range missingResource.FindAllStringSubmatch(message, -1) {
		if cause := p.pluginFault(api.DevicePlugin, match[1]); cause != nil {
			return cause
		}
	}

	event := p.events.Latest(func(e cluster.Event) bool { return isMountError(e) || slices.Contains(afterMount, e.Reason) })
	unprepared := event != nil && event.Reason == failedToPrepare && p.mountedAt().IsZero() && !plugins.Ended(p.pod)
	if !unprepared && !strings.Contains(message, "cannot allocate all claims") {
		return nil
	}
	names := p.draDrivers()
	if unprepared {
		if match := unregisteredDRA.FindStringSubmatch(event.Message); match != nil {
			names = []string{match[1]}
		}
	}
	for _, name := range names {
		if cause := p.pluginFault(api.DRAPlugin, name); cause != nil {
			return cause
		}
	}
	if !unprepared {
		return nil
	}
	return new(found(report.DeviceNotPrepared, "the kubelet cannot prepare the pod's devices").Quoting(event.Message).From(event.First).
		GroupedBy(report.GroupingKey(event.Message, p.pod.Name)))
}

// pluginFault looks at the pod's node, or at the nodes that could run it. It knows only the plugins that run this sidecar.
func (p *podCheck) pluginFault(kind api.Type, name string) *report.Finding {
	find := func(inventory *plugins.Inventory) *plugins.Driver {
		named := inventory.Named(name)
		if i := slices.IndexFunc(named, func(d *plugins.Driver) bool { return d.Type == kind }); i >= 0 {
			return named[i]
		}
		return nil
	}
	var inventory *plugins.Inventory
	if p.pod.Spec.NodeName != "" {
		inventory = p.onNode(p.pod.Spec.NodeName)
	} else if inventory = p.installed(); find(inventory) != nil {
		inventory = p.inCluster(name)
	}
	driver := find(inventory)
	if driver == nil {
		return nil
	}
	for _, node := range inventory.Nodes() {
		if node.Name != p.pod.Spec.NodeName && (p.pod.Spec.NodeName != "" || !p.couldRunOn(node.Object)) {
			continue
		}
		if s := inventory.Explain(inventory.Check(driver, node)); s.Problem != nil && (!s.LeftOut || p.pod.Spec.NodeName != "") {
			return new(driverFault(s, *s.Problem).AsCauseOf("the pod needs %s, which does not work on %s", name, node.Name))
		}
	}
	return nil
}

// draDrivers returns the names that the pod's ResourceClaims give for their drivers.
// Before a claim is allocated, only its DeviceClass has the name, in an expression such as device.driver == "NAME".
func (p *podCheck) draDrivers() []string {
	var claims []*string
	for _, claim := range p.pod.Spec.ResourceClaims {
		claims = append(claims, claim.ResourceClaimName)
	}
	for _, status := range p.pod.Status.ResourceClaimStatuses {
		claims = append(claims, status.ResourceClaimName)
	}
	var names []string
	for _, name := range slices.DeleteFunc(claims, func(name *string) bool { return name == nil }) {
		claim, _ := cluster.Get(p.view, cluster.ResourceClaims, p.pod.Namespace, *name) // the view records the gap
		switch {
		case claim == nil:
		case claim.Status.Allocation != nil:
			for _, result := range claim.Status.Allocation.Devices.Results {
				names = append(names, result.Driver)
			}
		default:
			for _, request := range claim.Spec.Devices.Requests {
				names = append(names, p.namesInClasses(request)...)
			}
		}
	}
	return names
}

func (p *podCheck) namesInClasses(request resourcev1.DeviceRequest) []string {
	var classes, names []string
	if request.Exactly != nil {
		classes = append(classes, request.Exactly.DeviceClassName)
	}
	for _, alternative := range request.FirstAvailable {
		classes = append(classes, alternative.DeviceClassName)
	}
	for _, name := range classes {
		class, _ := cluster.Get(p.view, cluster.DeviceClasses, "", name) // the view records the gap
		if names = append(names, name); class == nil {
			continue
		}
		for _, selector := range class.Spec.Selectors {
			if selector.CEL != nil {
				for _, match := range quotedName.FindAllStringSubmatch(selector.CEL.Expression, -1) {
					names = append(names, match[1])
				}
			}
		}
	}
	return names
}
