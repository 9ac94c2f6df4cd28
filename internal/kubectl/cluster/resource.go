package cluster

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is an object of any kind.
type Object interface {
	metav1.Object
	runtime.Object
}

// Kind describes one kind of object. Every kind is read in its version v1.
type Kind struct {
	Name       string
	Namespaced bool

	group, plural string
	empty         func() Object
	// trim also masks credentials, so every source must pass its objects through it. It returns false for an object of another kind.
	trim func(runtime.Object) (Object, bool)
}

// Resource is a Kind whose Go type is T.
type Resource[T any] struct{ *Kind }

const namespaced, clusterWide = true, false

// The resources that the plugin reads. manifests/kubectl-plugin grants them.
var (
	Pods              = define("", "Pod", "pods", namespaced, trimPod)
	Nodes             = define("", "Node", "nodes", clusterWide, trimNode)
	Claims            = define("", "PersistentVolumeClaim", "persistentvolumeclaims", namespaced, trimClaim)
	Volumes           = define("", "PersistentVolume", "persistentvolumes", clusterWide, trimVolume)
	CoreEvents        = define("", "Event", "events", namespaced, trimEvent)
	Deployments       = define(appsv1.GroupName, "Deployment", "deployments", namespaced, trimDeployment)
	DaemonSets        = define(appsv1.GroupName, "DaemonSet", "daemonsets", namespaced, trimDaemonSet)
	StatefulSets      = define(appsv1.GroupName, "StatefulSet", "statefulsets", namespaced, trimStatefulSet)
	Jobs              = define(batchv1.GroupName, "Job", "jobs", namespaced, trimJob)
	DisruptionBudgets = define(policyv1.GroupName, "PodDisruptionBudget", "poddisruptionbudgets", namespaced, trimBudget)
	CSIDrivers        = define(storagev1.GroupName, "CSIDriver", "csidrivers", clusterWide, trimCSIDriver)
	CSINodes          = define(storagev1.GroupName, "CSINode", "csinodes", clusterWide, trimCSINode)
	StorageClasses    = define(storagev1.GroupName, "StorageClass", "storageclasses", clusterWide, trimStorageClass)
	VolumeAttachments = define(storagev1.GroupName, "VolumeAttachment", "volumeattachments", clusterWide, trimAttachment)
	ResourceClaims    = define(resourcev1.GroupName, "ResourceClaim", "resourceclaims", namespaced, trimResourceClaim)
	DeviceClasses     = define(resourcev1.GroupName, "DeviceClass", "deviceclasses", clusterWide, trimDeviceClass)
	Namespaces        = define("", "Namespace", "namespaces", clusterWide, trimNamespace)
	Snapshots         = define(SnapshotGroup, "VolumeSnapshot", "volumesnapshots", namespaced, trimSnapshot)
	SnapshotContents  = define(SnapshotGroup, "VolumeSnapshotContent", "volumesnapshotcontents", clusterWide, trimSnapshotContent)
	SnapshotClasses   = define(SnapshotGroup, "VolumeSnapshotClass", "volumesnapshotclasses", clusterWide, trimSnapshotClass)
)

var kinds = map[schema.GroupVersionKind]*Kind{}

func define[T any, P interface {
	*T
	Object
}](group, name, plural string, namespaced bool, trim func(P) P) Resource[T] {
	kind := &Kind{
		Name: name, Namespaced: namespaced, group: group, plural: plural,
		empty: func() Object { return P(new(T)) },
		trim: func(object runtime.Object) (Object, bool) {
			if typed, ok := object.(P); ok {
				trimmed := trim(typed)
				maskMessages(trimmed)
				return trimmed, true
			}
			return nil, false
		},
	}
	kinds[kind.GroupVersionKind()] = kind
	return Resource[T]{kind}
}

// GroupVersionKind returns the apiVersion and the kind of its objects.
func (k *Kind) GroupVersionKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: k.group, Version: "v1", Kind: k.Name}
}

// Optional says whether the kind comes from a CRD. A cluster that lacks the CRD has no such objects.
func (k *Kind) Optional() bool { return k.group == SnapshotGroup }

// String returns the name that "kubectl auth can-i" takes.
func (k *Kind) String() string { return strings.TrimSuffix(k.plural+"."+k.group, ".") }
