package rules

// These rules of "nodes" turn something that is absent into a fault, because a pod or a claim waits for it.

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

// maxClaims limits the claims that "nodes" follows to their drivers.
const maxClaims = 500

// includeNeeded turns a node that a driver leaves out into a fault, if a pod there waits for that driver.
func (a diagnoser) includeNeeded(fleets []*fleet) error {
	type place struct{ driver, node string }
	leftOut, nodes := map[place]func(pod string){}, map[string]bool{}
	for _, f := range fleets {
		for i := range f.states {
			if s := &f.states[i]; s.LeftOut && f.Type == api.CSIPlugin && f.Name != "" {
				nodes[s.Node.Name] = true
				leftOut[place{f.Name, s.Node.Name}] = func(pod string) { s.LeftOut, f.neededBy[s.Node.Name] = false, pod }
			}
		}
	}
	if len(nodes) == 0 {
		return nil
	}

	type use struct {
		pod *corev1.Pod
		*podVolume
	}
	var uses []use
	pods, err := cluster.List(a.view, cluster.Pods, cluster.Query{Field: cluster.PodPhase, Value: string(corev1.PodPending)})
	for _, pod := range pods {
		if nodes[pod.Spec.NodeName] && pod.DeletionTimestamp == nil {
			for _, v := range slices.DeleteFunc(volumesOf(pod), func(v *podVolume) bool { return !v.isStorage() }) {
				uses = append(uses, use{pod, v})
			}
		}
	}
	if len(uses) > maxClaims {
		a.view.Skip(fmt.Sprintf("followed only %d of the %d volumes that pending pods use", maxClaims, len(uses)))
		uses = uses[:maxClaims]
	}
	cluster.ForEach(uses, func(u use) { u.resolve(a.view, u.pod.Namespace) })
	for _, u := range slices.Backward(uses) {
		err = cmp.Or(err, u.ClaimErr, u.PVErr)
		if include := leftOut[place{u.Driver, u.pod.Spec.NodeName}]; include != nil {
			include(u.pod.Namespace + "/" + u.pod.Name)
		}
	}
	return err
}

// controllerFaults reports a controller that is down. One that cannot be seen is a fault only while a claim waits for it.
func (a diagnoser) controllerFaults(d *plugins.Driver) []report.Finding {
	if d.Type != api.CSIPlugin || d.Name == "" {
		return nil
	}
	var faults []report.Finding
	for _, role := range []plugins.Role{plugins.Provisioner, plugins.Attacher} {
		switch c := a.everywhere.NearbyController(d, role); {
		case c.Problem != nil && (!c.Starting || a.view.Age(c.Pod.Created) > moveTime):
			faults = append(faults, controllerFault(c))
		case !c.Found && role == plugins.Provisioner:
			faults = append(faults, a.unprovisioned(d.Name)...)
		}
	}
	return faults
}

// unprovisioned finds a waiting claim by the Event that Kubernetes repeats for it, because claims cannot be listed by their phase.
func (a diagnoser) unprovisioned(driver string) []report.Finding {
	events, _ := cluster.List(a.view, cluster.CoreEvents, cluster.Query{Field: cluster.EventReason, Value: "ExternalProvisioning"})
	followed := 0
	for _, e := range events {
		event := cluster.EventOf(e)
		namesDriver, repeats := report.Without(e.Message, driver) != e.Message, event.Last.After(event.First) && a.isRecent(&event)
		if !namesDriver || !repeats || followed == maxClaims {
			continue
		}
		followed++
		claim, _ := cluster.Get(a.view, cluster.Claims, e.InvolvedObject.Namespace, e.InvolvedObject.Name) // the view records the gap
		if claim == nil || claim.Spec.VolumeName != "" || claim.DeletionTimestamp != nil || provisionerOf(claim) != driver ||
			a.eventsOf(claim).LatestOf("Provisioning", "ProvisioningFailed") != nil {
			continue
		}
		if v := a.awaitController(a.trailOf(claim, driver, plugins.Provisioner), event.First, false); v.Explained() {
			return []report.Finding{v.AsCauseOf("the claim %s/%s waits for a volume", claim.Namespace, claim.Name)}
		}
	}
	return nil
}
