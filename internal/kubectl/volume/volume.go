// Package volume follows a pod's volumes through their claims to their CSI drivers.
package volume

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	translation "k8s.io/csi-translation-lib"
	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/kubectl/cluster"
)

// Volume is one of a pod's volumes, as far as it could be followed.
type Volume struct {
	// Name is the name in the pod.
	Name string
	// ClaimName is empty for a volume that needs no claim. Generic is true if the pod's template makes the claim.
	ClaimName string
	Generic   bool

	// Claim and PV are nil if they do not exist, or if they could not be read, which sets the error.
	Claim           *corev1.PersistentVolumeClaim
	PV              *corev1.PersistentVolume
	ClaimErr, PVErr error

	// Driver is empty for a volume that no CSI driver serves. Handle is empty for an inline CSI volume, which is never attached.
	Driver, Handle string
	// MigratedFrom is the in-tree plugin that the volume is written for, if a CSI driver serves it.
	MigratedFrom string
	// EventName is what the kubelet calls the volume in Events.
	EventName string
}

// Of returns the volumes that a pod waits for. It makes no request.
func Of(pod *corev1.Pod) []*Volume {
	var volumes []*Volume
	translator := translation.New()
	for _, source := range pod.Spec.Volumes {
		// The scheduler waits for every claim, but the kubelet mounts only what a container uses.
		if pod.Spec.NodeName != "" && !isUsed(pod, source.Name) {
			continue
		}
		v := &Volume{Name: source.Name, EventName: source.Name}
		switch {
		case source.PersistentVolumeClaim != nil:
			v.ClaimName = source.PersistentVolumeClaim.ClaimName
		case source.Ephemeral != nil:
			v.ClaimName, v.Generic = pod.Name+"-"+source.Name, true
		case source.CSI != nil:
			v.Driver = source.CSI.Driver
		case translator.IsInlineMigratable(&source):
			v.MigratedFrom, _ = translator.GetInTreePluginNameFromSpec(nil, &source)
			v.setMigrated(translator.TranslateInTreeInlineVolumeToCSI(klog.Logger{}, &source, pod.Namespace))
		}
		volumes = append(volumes, v)
	}
	return volumes
}

func isUsed(pod *corev1.Pod, name string) bool {
	return slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == name }) ||
			slices.ContainsFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == name })
	})
}

// setMigrated takes the result of a translation. The kubelet's Event reports one that fails.
func (v *Volume) setMigrated(translated *corev1.PersistentVolume, err error) {
	v.Driver, _ = translation.New().GetCSINameFromInTreeName(v.MigratedFrom)
	if err == nil {
		v.Handle, v.EventName = translated.Spec.CSI.VolumeHandle, translated.Name
	}
}

// Resolve reads the volume's claim and PersistentVolume.
func (v *Volume) Resolve(ctx context.Context, reader *cluster.Reader, namespace string) {
	if v.ClaimName == "" {
		return
	}
	v.Claim, v.ClaimErr = cluster.Get(ctx, reader, cluster.Claims, namespace, v.ClaimName)
	if v.Claim == nil || v.Claim.Spec.VolumeName == "" {
		return
	}
	v.EventName = v.Claim.Spec.VolumeName
	v.PV, v.PVErr = cluster.Get(ctx, reader, cluster.Volumes, "", v.Claim.Spec.VolumeName)

	switch translator := translation.New(); {
	case v.PV == nil:
	case v.PV.Spec.CSI != nil:
		v.Driver, v.Handle = v.PV.Spec.CSI.Driver, v.PV.Spec.CSI.VolumeHandle
	case translator.IsPVMigratable(v.PV):
		v.MigratedFrom, _ = translator.GetInTreePluginNameFromSpec(v.PV, nil)
		v.setMigrated(translator.TranslateInTreePVToCSI(klog.Logger{}, v.PV))
	}
}

// Provisioner returns what was asked to create the claim's volume. It need not be a CSI driver.
func (v *Volume) Provisioner() string {
	if v.Claim == nil {
		return ""
	}
	return cmp.Or(v.Claim.Annotations["volume.kubernetes.io/storage-provisioner"], v.Claim.Annotations["volume.beta.kubernetes.io/storage-provisioner"])
}
