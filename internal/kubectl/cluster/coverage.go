package cluster

// The output of "kubectl get" does not say what was asked for. This file works that out from the objects.

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// listing is the output of one command.
type listing map[*Kind][]Object

// documentedKinds are those of the command in docs/kubectl-plugin.md.
var documentedKinds = []*Kind{
	Pods.Kind, Claims.Kind, Volumes.Kind, CoreEvents.Kind, Nodes.Kind, CSINodes.Kind, CSIDrivers.Kind, StorageClasses.Kind,
	VolumeAttachments.Kind, DaemonSets.Kind, StatefulSets.Kind, Deployments.Kind,
}

// reads returns what the command has listed. One command covers one namespace or all of them.
func (l listing) reads() []savedRead {
	listed, namespaces, expected := sets.KeySet(l), sets.New[string](), sets.New[*Kind]()
	for kind, objects := range l {
		for _, object := range objects {
			if kind.Namespaced {
				namespaces.Insert(object.GetNamespace())
			}
			expected.Insert(kindsImpliedBy(object)...)
		}
	}
	// kubectl prints nothing for a kind with no objects. If the command looks like the documented one,
	// a kind that is absent has none, unless another object shows that it has.
	if listed.HasAll(Pods.Kind, Nodes.Kind, CSINodes.Kind) {
		listed = listed.Union(sets.New(documentedKinds...).Difference(expected))
	}
	if namespaces.Len() != 1 && !l.lacksDriverPods() {
		namespaces = sets.New(metav1.NamespaceAll)
	}
	var reads []savedRead
	for kind := range listed {
		if !kind.Namespaced {
			reads = append(reads, savedRead{Resource: kind.String()})
			continue
		}
		for namespace := range namespaces {
			reads = append(reads, savedRead{Resource: kind.String(), Query: Query{Namespace: namespace}})
		}
	}
	return reads
}

// lacksDriverPods detects a List that was put together from some namespaces: a driver is registered, but no pod could be a driver's.
func (l listing) lacksDriverPods() bool {
	hasDriver := func(o Object) bool { return len(o.(*storagev1.CSINode).Spec.Drivers) > 0 }
	hasHostPath := func(o Object) bool {
		return slices.ContainsFunc(o.(*corev1.Pod).Spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil })
	}
	return len(l[Pods.Kind]) > 0 && slices.ContainsFunc(l[CSINodes.Kind], hasDriver) && !slices.ContainsFunc(l[Pods.Kind], hasHostPath)
}

// kindsImpliedBy returns the kinds of which a cluster with this object probably has some.
func kindsImpliedBy(object Object) []*Kind {
	var implied []*Kind
	add := func(kind *Kind, applies bool) {
		if applies {
			implied = append(implied, kind)
		}
	}
	switch o := object.(type) {
	case *corev1.Pod:
		if owner := metav1.GetControllerOf(o); owner != nil {
			add(DaemonSets.Kind, owner.Kind == DaemonSets.Name)
			add(StatefulSets.Kind, owner.Kind == StatefulSets.Name)
			add(Deployments.Kind, o.Labels[appsv1.DefaultDeploymentUniqueLabelKey] != "")
		}
		add(CoreEvents.Kind, o.Status.Phase == corev1.PodPending)
		for _, volume := range o.Spec.Volumes {
			add(Claims.Kind, volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil)
		}
	case *corev1.PersistentVolumeClaim:
		add(Volumes.Kind, o.Spec.VolumeName != "")
		add(StorageClasses.Kind, o.Annotations[Provisioner] != "" && o.Spec.VolumeName == "")
		add(CoreEvents.Kind, o.Status.Phase == corev1.ClaimPending)
	case *corev1.PersistentVolume:
		add(Claims.Kind, o.Status.Phase == corev1.VolumeBound)
	case *corev1.Node:
		add(VolumeAttachments.Kind, len(o.Status.VolumesInUse) > 0)
	case *storagev1.CSINode:
		add(CSIDrivers.Kind, len(o.Spec.Drivers) > 0)
	}
	return implied
}
