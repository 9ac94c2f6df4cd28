package cluster

// These functions copy the fields that a rule reads. That keeps a large cluster in little memory, and keeps
// everything else out of a saved file. A rule that needs another field must add it here.

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The annotations of claims that rules read. Their package in component-helpers would link every API group.
const (
	SelectedNode    = "volume.kubernetes.io/selected-node"
	Provisioner     = "volume.kubernetes.io/storage-provisioner"
	BetaProvisioner = "volume.beta.kubernetes.io/storage-provisioner"
)

// trimMeta keeps only the given annotations.
func trimMeta(m metav1.ObjectMeta, annotations ...string) metav1.ObjectMeta {
	trimmed := metav1.ObjectMeta{
		Namespace: m.Namespace, Name: m.Name, UID: m.UID, Generation: m.Generation, Labels: m.Labels,
		CreationTimestamp: m.CreationTimestamp, DeletionTimestamp: m.DeletionTimestamp,
		DeletionGracePeriodSeconds: m.DeletionGracePeriodSeconds, Finalizers: m.Finalizers, OwnerReferences: m.OwnerReferences,
	}
	for _, key := range annotations {
		if value, set := m.Annotations[key]; set {
			metav1.SetMetaDataAnnotation(&trimmed, key, value)
		}
	}
	return trimmed
}

// each returns a list with no spare capacity.
func each[T any](items []T, trim func(*T) T) []T {
	if len(items) == 0 {
		return nil
	}
	trimmed := make([]T, len(items))
	for i := range items {
		trimmed[i] = trim(&items[i])
	}
	return trimmed
}

func trimPod(p *corev1.Pod) *corev1.Pod {
	container := func(s *corev1.ContainerStatus) corev1.ContainerStatus {
		return corev1.ContainerStatus{Name: s.Name, State: s.State, LastTerminationState: s.LastTerminationState}
	}
	s := &p.Status
	pod := &corev1.Pod{ObjectMeta: trimMeta(p.ObjectMeta, corev1.MirrorPodAnnotationKey), Spec: trimPodSpec(&p.Spec)}
	pod.Status = corev1.PodStatus{
		Phase: s.Phase, Reason: s.Reason, Message: s.Message, ResourceClaimStatuses: s.ResourceClaimStatuses, VolumeHealth: s.VolumeHealth,
		InitContainerStatuses: each(s.InitContainerStatuses, container), ContainerStatuses: each(s.ContainerStatuses, container),
	}
	for _, c := range s.Conditions {
		if c.Type == corev1.PodScheduled || c.Type == corev1.PodReadyToStartContainers || c.Type == corev1.PodReady {
			pod.Status.Conditions = append(pod.Status.Conditions, c)
		}
	}
	for _, status := range s.ContainerStatuses { // only a container that was killed needs its limits
		i := slices.IndexFunc(p.Spec.Containers, func(c corev1.Container) bool { return c.Name == status.Name })
		if exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); i >= 0 && exit != nil && exit.Reason == "OOMKilled" {
			pod.Spec.Containers[i].Resources.Limits = p.Spec.Containers[i].Resources.Limits
		}
	}
	if p.Spec.NodeName != "" { // only the scheduler reads these
		// A drain has to find another node for a pod's claims.
		if !slices.ContainsFunc(p.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil }) {
			pod.Spec.Tolerations, pod.Spec.Affinity, pod.Spec.NodeSelector = nil, nil, nil
		}
		for i := range pod.Spec.Containers {
			pod.Spec.Containers[i].Resources.Requests = nil
		}
	}
	return pod
}

func trimPodSpec(s *corev1.PodSpec) corev1.PodSpec {
	spec := corev1.PodSpec{
		InitContainers: each(s.InitContainers, trimContainer), Containers: each(s.Containers, trimContainer),
		Volumes: each(s.Volumes, trimPodVolume), ResourceClaims: s.ResourceClaims, HostNetwork: s.HostNetwork,
		NodeName: s.NodeName, NodeSelector: s.NodeSelector, Affinity: s.Affinity, Tolerations: s.Tolerations,
		SchedulerName: s.SchedulerName, SchedulingGates: s.SchedulingGates, Resources: s.Resources, Overhead: s.Overhead,
	}
	if c := s.SecurityContext; c != nil && (c.FSGroup != nil || c.WindowsOptions != nil) {
		spec.SecurityContext = &corev1.PodSecurityContext{
			FSGroup: c.FSGroup, FSGroupChangePolicy: c.FSGroupChangePolicy, WindowsOptions: trimWindows(c.WindowsOptions),
		}
	}
	return spec
}

func trimWindows(options *corev1.WindowsSecurityContextOptions) *corev1.WindowsSecurityContextOptions {
	if options == nil {
		return nil
	}
	return &corev1.WindowsSecurityContextOptions{HostProcess: options.HostProcess}
}

// trimContainer keeps the arguments and the variables, which may name a driver. Save removes those that do not.
func trimContainer(c *corev1.Container) corev1.Container {
	trimmed := corev1.Container{
		Name: c.Name, Image: c.Image, Command: c.Command, Args: c.Args, RestartPolicy: c.RestartPolicy,
		VolumeMounts: c.VolumeMounts, VolumeDevices: c.VolumeDevices, Resources: corev1.ResourceRequirements{Requests: c.Resources.Requests},
	}
	for _, variable := range c.Env {
		if variable.ValueFrom == nil {
			trimmed.Env = append(trimmed.Env, variable)
		}
	}
	if c.SecurityContext != nil && c.SecurityContext.WindowsOptions != nil {
		trimmed.SecurityContext = &corev1.SecurityContext{WindowsOptions: trimWindows(c.SecurityContext.WindowsOptions)}
	}
	if c.ReadinessProbe != nil {
		trimmed.ReadinessProbe = someProbe
	}
	return trimmed
}

var someProbe = new(corev1.Probe)

func trimPodVolume(v *corev1.Volume) corev1.Volume {
	trimmed := corev1.Volume{Name: v.Name}
	switch {
	case v.CSI != nil:
		trimmed.CSI = &corev1.CSIVolumeSource{Driver: v.CSI.Driver}
	case v.Ephemeral != nil:
		trimmed.Ephemeral = new(corev1.EphemeralVolumeSource)
	case v.FlexVolume != nil:
		trimmed.FlexVolume = &corev1.FlexVolumeSource{Driver: v.FlexVolume.Driver}
	case v.Projected == nil && v.DownwardAPI == nil && v.GitRepo == nil:
		return *v
	}
	return trimmed
}

func trimNode(n *corev1.Node) *corev1.Node {
	node := &corev1.Node{ObjectMeta: trimMeta(n.ObjectMeta), Spec: corev1.NodeSpec{Taints: n.Spec.Taints}, Status: corev1.NodeStatus{
		Allocatable: n.Status.Allocatable, VolumesInUse: n.Status.VolumesInUse,
		NodeInfo: corev1.NodeSystemInfo{KubeletVersion: n.Status.NodeInfo.KubeletVersion},
	}}
	node.Spec.Unschedulable = n.Spec.Unschedulable
	for _, c := range n.Status.Conditions {
		if c.Type == corev1.NodeReady {
			node.Status.Conditions = []corev1.NodeCondition{c}
		}
	}
	return node
}

func trimClaim(c *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	meta := trimMeta(c.ObjectMeta, corev1.BetaStorageClassAnnotation, SelectedNode, Provisioner, BetaProvisioner)
	return &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: c.Spec, Status: c.Status}
}

func trimVolume(v *corev1.PersistentVolume) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{ObjectMeta: trimMeta(v.ObjectMeta, corev1.BetaStorageClassAnnotation), Spec: v.Spec, Status: v.Status}
	volume.Spec.MountOptions, volume.Spec.FlexVolume = nil, nil
	if v.Status.Phase == corev1.VolumeBound {
		volume.Spec.Capacity = nil
	}
	if csi := v.Spec.CSI; csi != nil {
		volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: csi.Driver, VolumeHandle: csi.VolumeHandle}
	}
	return volume
}

func trimEvent(e *corev1.Event) *corev1.Event {
	about := e.InvolvedObject
	return &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: e.Namespace, Name: e.Name},
		InvolvedObject: corev1.ObjectReference{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name, UID: about.UID},
		Type:           e.Type, Reason: e.Reason, Message: e.Message, ReportingController: cmp.Or(e.ReportingController, e.Source.Component),
		FirstTimestamp: e.FirstTimestamp, LastTimestamp: e.LastTimestamp, EventTime: e.EventTime, Series: e.Series,
	}
}

func trimTemplate(t *corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{Spec: trimPodSpec(&t.Spec)}
}

func trimDeployment(d *appsv1.Deployment) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: trimMeta(d.ObjectMeta), Spec: appsv1.DeploymentSpec{
		Selector: d.Spec.Selector, Replicas: d.Spec.Replicas, Strategy: d.Spec.Strategy, Template: trimTemplate(&d.Spec.Template),
	}}
}

// trimSetMeta keeps what tells a driver's updated pods from its old ones, and when the update began.
func trimSetMeta(m metav1.ObjectMeta) metav1.ObjectMeta {
	trimmed := trimMeta(m, appsv1.DeprecatedTemplateGeneration)
	trimmed.ManagedFields = each(m.ManagedFields, trimWrite)
	return trimmed
}

func trimWrite(write *metav1.ManagedFieldsEntry) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Time: write.Time, Subresource: write.Subresource}
}

func trimDaemonSet(d *appsv1.DaemonSet) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{ObjectMeta: trimSetMeta(d.ObjectMeta), Status: d.Status, Spec: appsv1.DaemonSetSpec{
		Selector: d.Spec.Selector, UpdateStrategy: d.Spec.UpdateStrategy, Template: trimTemplate(&d.Spec.Template),
		MinReadySeconds: d.Spec.MinReadySeconds,
	}}
}

func trimStatefulSet(s *appsv1.StatefulSet) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: trimSetMeta(s.ObjectMeta), Status: s.Status, Spec: appsv1.StatefulSetSpec{
		Selector: s.Spec.Selector, Replicas: s.Spec.Replicas, UpdateStrategy: s.Spec.UpdateStrategy, Template: trimTemplate(&s.Spec.Template),
		MinReadySeconds: s.Spec.MinReadySeconds,
	}}
}

func trimJob(j *batchv1.Job) *batchv1.Job {
	return &batchv1.Job{ObjectMeta: trimMeta(j.ObjectMeta), Spec: batchv1.JobSpec{Selector: j.Spec.Selector}}
}

func trimBudget(b *policyv1.PodDisruptionBudget) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: trimMeta(b.ObjectMeta), Spec: b.Spec, Status: b.Status}
}

func trimCSIDriver(d *storagev1.CSIDriver) *storagev1.CSIDriver {
	return &storagev1.CSIDriver{ObjectMeta: trimMeta(d.ObjectMeta), Spec: d.Spec}
}

// trimCSINode keeps the times of the writes, which show when a driver last registered.
func trimCSINode(n *storagev1.CSINode) *storagev1.CSINode {
	node := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: n.Name}, Spec: n.Spec, Status: n.Status}
	node.ManagedFields = each(n.ManagedFields, trimWrite)
	return node
}

func trimStorageClass(c *storagev1.StorageClass) *storagev1.StorageClass {
	return &storagev1.StorageClass{ObjectMeta: trimMeta(c.ObjectMeta), Provisioner: c.Provisioner, VolumeBindingMode: c.VolumeBindingMode}
}

func trimAttachment(a *storagev1.VolumeAttachment) *storagev1.VolumeAttachment {
	attachment := &storagev1.VolumeAttachment{ObjectMeta: trimMeta(a.ObjectMeta), Spec: a.Spec, Status: a.Status}
	attachment.Spec.Source.InlineVolumeSpec, attachment.Status.AttachmentMetadata = nil, nil
	return attachment
}

func trimResourceClaim(c *resourcev1.ResourceClaim) *resourcev1.ResourceClaim {
	claim := &resourcev1.ResourceClaim{ObjectMeta: trimMeta(c.ObjectMeta)}
	claim.Spec.Devices.Requests = c.Spec.Devices.Requests
	if allocation := c.Status.Allocation; allocation != nil {
		claim.Status.Allocation = &resourcev1.AllocationResult{Devices: resourcev1.DeviceAllocationResult{Results: allocation.Devices.Results}}
	}
	return claim
}

func trimDeviceClass(c *resourcev1.DeviceClass) *resourcev1.DeviceClass {
	return &resourcev1.DeviceClass{ObjectMeta: trimMeta(c.ObjectMeta), Spec: resourcev1.DeviceClassSpec{Selectors: c.Spec.Selectors}}
}

func trimNamespace(n *corev1.Namespace) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: trimMeta(n.ObjectMeta), Status: n.Status}
}
