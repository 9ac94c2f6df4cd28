package rules

// These rules of "nodes" turn something that is absent into a fault, because a pod or a claim waits for it.

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
	"github.com/registrar/registrar/pkg/api"
)

// maxClaims limits the claims that "nodes" follows to their drivers.
const maxClaims = 500

// use is one volume of a pod that has a node.
type use struct {
	pod *corev1.Pod
	*podVolume
}

func usesOf(pods []*corev1.Pod) (uses []use) {
	for _, pod := range pods {
		for _, v := range volumesOf(pod) {
			if v.isStorage() && pod.Spec.NodeName != "" {
				uses = append(uses, use{pod, v})
			}
		}
	}
	return uses
}

// pendingUses follows the volumes of the pods that wait on a node to their drivers. If nodes are given, it looks only there.
func (a diagnoser) pendingUses(nodes ...string) ([]use, error) {
	pods, err := cluster.List(a.view, cluster.Pods, cluster.Query{Field: cluster.PodPhase, Value: string(corev1.PodPending)})
	only := sets.New(nodes...)
	uses := usesOf(slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || len(only) > 0 && !only.Has(pod.Spec.NodeName)
	}))
	if len(uses) > maxClaims {
		a.view.Skip(fmt.Sprintf("followed only %d of the %d volumes that pending pods use", maxClaims, len(uses)))
		uses = uses[:maxClaims]
	}
	cluster.ForEach(uses, func(u use) { u.resolve(a.view, u.pod.Namespace) })
	for _, u := range uses {
		err = cmp.Or(err, u.ClaimErr, u.PVErr)
	}
	return uses, err
}

// mountedUses returns the CSI volumes that pods have mounted, if all pods have been read. It follows claims only if it may list them.
func (a diagnoser) mountedUses() []use {
	if !a.view.Has(cluster.Pods.Kind, cluster.Query{}) {
		return nil
	}
	pods, _ := cluster.List(a.view, cluster.Pods, cluster.Query{}) // the inventory has the error
	uses := usesOf(slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending || hasUnmounted(pod) }))
	if slices.ContainsFunc(uses, func(u use) bool { return u.ClaimName != "" }) &&
		a.view.Preload(metav1.NamespaceAll, cluster.Claims.Kind, cluster.Volumes.Kind) {
		for _, u := range uses {
			u.resolve(a.view, u.pod.Namespace)
		}
	}
	return slices.DeleteFunc(uses, func(u use) bool {
		node := a.everywhere.Node(u.pod.Spec.NodeName)
		// A virtual node mounts volumes with no driver, and so may an older kubelet that has the in-tree plugin.
		return u.Driver == "" || u.MigratedFrom != "" || node == nil || !node.TakesWorkloads()
	})
}

// includeNeeded turns a node that a driver leaves out into a fault, if a pod there needs that driver to mount or to unmount.
func (a diagnoser) includeNeeded(fleets []*fleet, mounted []use) error {
	leftOut, nodes := map[driverOnNode]func(pod *corev1.Pod){}, sets.New[string]()
	for _, f := range fleets {
		for i := range f.states {
			if s := &f.states[i]; s.LeftOut && f.Type == api.CSIPlugin && f.Name != "" {
				nodes.Insert(s.Node.Name)
				leftOut[driverOnNode{f.Name, s.Node.Name}] = func(pod *corev1.Pod) { s.LeftOut, f.neededBy[s.Node.Name] = false, pod }
			}
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	pending, err := a.pendingUses(nodes.UnsortedList()...)
	for _, u := range slices.Backward(slices.Concat(pending, mounted)) {
		if include := leftOut[driverOnNode{u.Driver, u.pod.Spec.NodeName}]; include != nil {
			include(u.pod)
		}
	}
	return err
}

// missingReplicas reports a StatefulSet that runs the driver and lacks a pod, or returns nil.
func (a diagnoser) missingReplicas(d *plugins.Driver) *report.Finding {
	f := a.everywhere.Explain(a.everywhere.CheckReplicas(d)).Problem
	if f != nil {
		f.Driver = d.Name
	}
	return f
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
