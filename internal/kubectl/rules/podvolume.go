package rules

import (
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	translation "k8s.io/csi-translation-lib"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// podVolume is one of a pod's volumes, as far as it could be followed.
type podVolume struct {
	// Name is the name in the pod.
	Name string
	// MountPaths are where containers mount it. AsDevice is true if one has it under volumeDevices.
	MountPaths []string
	AsDevice   bool
	// ClaimName is empty for a volume that needs no claim. Generic is true if the pod's template makes the claim.
	ClaimName string
	Generic   bool
	// InTree is true for a share or a disk that the pod names itself, and that the kubelet mounts with no CSI driver.
	InTree bool

	// Claim and PV are nil if they do not exist, or if they could not be read, which sets the error.
	Claim           *corev1.PersistentVolumeClaim
	PV              *corev1.PersistentVolume
	ClaimErr, PVErr error

	// Driver is empty for a volume that no CSI driver serves. Handle is empty for an inline CSI volume, which is never attached.
	Driver, Handle string
	// MigratedFrom is the in-tree plugin that the volume is written for, if a CSI driver serves it.
	MigratedFrom string
	// Affinity is nil for a volume that any node can use. For a migrated volume it has the driver's labels, as for the scheduler.
	Affinity *corev1.NodeSelector
	// EventName is what the kubelet calls the volume in Events.
	EventName string
}

// volumesOf returns the volumes that a pod waits for, as far as its spec shows them.
func volumesOf(pod *corev1.Pod) []*podVolume {
	var volumes []*podVolume
	translator := translation.New()
	for i := range pod.Spec.Volumes {
		source := &pod.Spec.Volumes[i]
		// The scheduler waits for every claim, but the kubelet mounts only what a container uses.
		v := &podVolume{Name: source.Name, EventName: source.Name, ClaimName: claimOf(pod, source), Generic: source.Ephemeral != nil}
		v.findUses(pod.Spec.InitContainers)
		v.findUses(pod.Spec.Containers)
		if pod.Spec.NodeName != "" && v.MountPaths == nil && !v.AsDevice {
			continue
		}
		switch {
		case source.CSI != nil:
			v.Driver = source.CSI.Driver
		case translator.IsInlineMigratable(source):
			v.MigratedFrom, _ = translator.GetInTreePluginNameFromSpec(nil, source)
			v.setMigrated(translator.TranslateInTreeInlineVolumeToCSI(klog.Logger{}, source.DeepCopy(), pod.Namespace))
		case source.NFS != nil, source.ISCSI != nil, source.FC != nil, source.FlexVolume != nil, source.CephFS != nil, source.RBD != nil:
			v.InTree = true
		}
		volumes = append(volumes, v)
	}
	return volumes
}

func (v *podVolume) findUses(containers []corev1.Container) {
	for _, c := range containers {
		for _, mount := range c.VolumeMounts {
			if mount.Name == v.Name {
				v.MountPaths = append(v.MountPaths, mount.MountPath)
			}
		}
		v.AsDevice = v.AsDevice || slices.ContainsFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == v.Name })
	}
}

// setMigrated takes the result of a translation. The kubelet's Event reports one that fails.
func (v *podVolume) setMigrated(translated *corev1.PersistentVolume, err error) {
	v.Driver, _ = translation.New().GetCSINameFromInTreeName(v.MigratedFrom)
	if err == nil {
		v.Handle, v.EventName = translated.Spec.CSI.VolumeHandle, translated.Name
		v.Affinity = ptr.Deref(translated.Spec.NodeAffinity, corev1.VolumeNodeAffinity{}).Required
	}
}

// resolve reads the volume's claim and PersistentVolume.
func (v *podVolume) resolve(view *cluster.View, namespace string) {
	v.Claim, v.ClaimErr = cluster.Get(view, cluster.Claims, namespace, v.ClaimName)
	if v.Claim == nil || v.Claim.Spec.VolumeName == "" {
		return
	}
	v.EventName = v.Claim.Spec.VolumeName
	if v.PV, v.PVErr = cluster.Get(view, cluster.Volumes, "", v.EventName); v.PV != nil {
		v.setDriver()
	}
}

// volumeOfClaim describes a claim that is not reached through a pod.
func (a diagnoser) volumeOfClaim(claim *corev1.PersistentVolumeClaim) *podVolume {
	v := &podVolume{ClaimName: claim.Name}
	v.resolve(a.view, claim.Namespace)
	v.Claim = claim
	return v
}

// volumeOf describes a PersistentVolume that is not reached through a pod.
func volumeOf(pv *corev1.PersistentVolume) *podVolume {
	v := &podVolume{PV: pv, EventName: pv.Name}
	v.setDriver()
	return v
}

func (v *podVolume) setDriver() {
	v.Affinity = ptr.Deref(v.PV.Spec.NodeAffinity, corev1.VolumeNodeAffinity{}).Required
	switch translator := translation.New(); {
	case v.PV.Spec.CSI != nil:
		v.Driver, v.Handle = v.PV.Spec.CSI.Driver, v.PV.Spec.CSI.VolumeHandle
	case translator.IsPVMigratable(v.PV):
		v.MigratedFrom, _ = translator.GetInTreePluginNameFromSpec(v.PV, nil)
		v.setMigrated(translator.TranslateInTreePVToCSI(klog.Logger{}, v.PV.DeepCopy()))
		v.EventName = v.PV.Name
	}
}

// isStorage is false for a ConfigMap, an emptyDir and the like.
func (v *podVolume) isStorage() bool { return v.ClaimName != "" || v.Driver != "" || v.InTree }

// attachmentName is how Kubernetes names the VolumeAttachment of the volume on a node.
func (v *podVolume) attachmentName(node string) string {
	return fmt.Sprintf("csi-%x", sha256.Sum256([]byte(v.Handle+v.Driver+node)))
}

// claimOf returns the name of the claim behind one of a pod's volumes, or "".
func claimOf(pod *corev1.Pod, source *corev1.Volume) string {
	switch {
	case source.PersistentVolumeClaim != nil:
		return source.PersistentVolumeClaim.ClaimName
	case source.Ephemeral != nil:
		return pod.Name + "-" + source.Name
	}
	return ""
}

// usersOf returns the pods that the query selects and that name the claim.
func (a diagnoser) usersOf(namespace, claim string, query cluster.Query) ([]*corev1.Pod, error) {
	query.Namespace = namespace
	pods, err := cluster.List(a.view, cluster.Pods, query)
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return claim == "" || !slices.ContainsFunc(pod.Spec.Volumes, func(source corev1.Volume) bool { return claimOf(pod, &source) == claim })
	}), err
}

func podNames(pods []*corev1.Pod) string {
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	return report.Names(names)
}
