package e2e

// The options in this file make the pods that users have when they change nothing but the image.

import (
	"net"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/process"
)

// layout turns the pod of asPublished into that of one kind of driver.
type layout func(*trial) option

// asPublished is the most common pod: its registrar has no port, probe, limit or security context.
func asPublished(p *podSpec) {
	p.Liveness, p.Readiness = "", ""
	p.SidecarArgs = slices.DeleteFunc(p.SidecarArgs, func(arg string) bool { return strings.HasPrefix(arg, "--http-endpoint") })
	editing(func(pod *corev1.PodSpec) {
		sidecar := containerOf(pod, sidecarContainer)
		sidecar.Resources, sidecar.SecurityContext = corev1.ResourceRequirements{}, nil
	})(p)
}

func plain(*trial) option { return all() }

// rook is the pod of ceph-csi-operator, which Rook uses.
func rook(*trial) option {
	return all(sidecarFlags("--v=0", "--csi-address=unix:///csi/csi.sock"), editing(func(pod *corev1.PodSpec) {
		pod.HostNetwork = true
		containerOf(pod, sidecarContainer).SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	}))
}

// longhorn starts the driver last. The registrar's hook fails, since neither image has a shell.
func longhorn(tr *trial) option {
	const port = "9808"
	return all(sidecarFlags("--v=2"), editing(func(pod *corev1.PodSpec) {
		driver, sidecar := *containerOf(pod, pluginContainer), *containerOf(pod, sidecarContainer)
		sidecar.SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
		sidecar.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{
			Exec: &corev1.ExecAction{Command: []string{"/bin/sh", "-c", "rm -rf /registration/* /csi/*"}},
		}}
		driver.StartupProbe, driver.LivenessProbe = healthProbe(port), healthProbe(port)
		driver.StartupProbe.FailureThreshold = 36
		pod.Containers = []corev1.Container{sidecar, tr.livenessProbe("--v=4"), driver}
	}))
}

func trident(*trial) option {
	return all(sidecarFlags("--v=2"), editing(func(pod *corev1.PodSpec) {
		pod.HostNetwork, pod.HostIPC, pod.HostPID = true, true, true
		containerOf(pod, sidecarContainer).SecurityContext = &corev1.SecurityContext{ReadOnlyRootFilesystem: new(true)}
	}))
}

// piraeus is the only operator that gives the registrar a liveness probe.
func piraeus(tr *trial) option {
	sidecarPort, driverPort := tr.freePort(), tr.freePort()
	return all(sidecarFlags("--v=5", "--health-port="+sidecarPort), editing(func(pod *corev1.PodSpec) {
		pod.HostNetwork, pod.ShareProcessNamespace = true, new(true)
		sidecar := containerOf(pod, sidecarContainer)
		sidecar.SecurityContext = &corev1.SecurityContext{
			ReadOnlyRootFilesystem: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		}
		sidecar.LivenessProbe = healthProbe(sidecarPort)
		containerOf(pod, pluginContainer).LivenessProbe = healthProbe(driverPort)
		pod.Containers = append(pod.Containers, tr.livenessProbe("--health-port="+driverPort))
	}))
}

// nativeDriver makes the driver a native sidecar, which gets SIGTERM only after the registrar has exited.
func nativeDriver(*trial) option {
	return editing(func(pod *corev1.PodSpec) {
		driver, sidecar := *containerOf(pod, pluginContainer), *containerOf(pod, sidecarContainer)
		driver.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		pod.InitContainers, pod.Containers = []corev1.Container{driver}, []corev1.Container{sidecar}
	})
}

func stubbornDriver(*trial) option {
	return all(pluginFlags("--ignore-sigterm"), editing(func(pod *corev1.PodSpec) { pod.TerminationGracePeriodSeconds = new(int64(10)) }))
}

// recreatedDir has a driver that mounts the parent of its socket's directory. It replaces the directory after the registrar has mounted it.
func recreatedDir(tr *trial) option {
	flags := pluginFlags("--recreate-dir", "--start-delay=5s", "--endpoint=/csi/"+tr.ID+"/csi.sock")
	return all(flags, editing(func(pod *corev1.PodSpec) {
		containerOf(pod, pluginContainer).VolumeMounts[0].Name = mountHostPath(pod, filepath.Dir(tr.dir()))
	}))
}

// socketAsHostPath has a driver that runs on the host, and a registrar that mounts only its socket.
func socketAsHostPath(tr *trial) option {
	return all(withoutDriver, editing(func(pod *corev1.PodSpec) {
		containerOf(pod, sidecarContainer).VolumeMounts[0] = corev1.VolumeMount{Name: mountHostPath(pod, tr.socket()), MountPath: "/csi/csi.sock"}
	}))
}

func mountHostPath(pod *corev1.PodSpec, path string) (volume string) {
	volume = "host"
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}}})
	return volume
}

func healthProbe(port string) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.Parse(port)}},
		InitialDelaySeconds: 5, TimeoutSeconds: 5,
	}
}

func (tr *trial) livenessProbe(flags ...string) corev1.Container {
	return corev1.Container{
		Name: "livenessprobe", Image: tr.livenessProbeImage, Command: []string{"/livenessprobe"},
		Args:         append(flags, "--csi-address=/csi/csi.sock"),
		VolumeMounts: []corev1.VolumeMount{{Name: "plugin", MountPath: "/csi"}},
	}
}

func (tr *trial) freePort() string {
	address, err := process.FreeAddress()
	testutil.Check(tr.t, err)
	_, port, err := net.SplitHostPort(address)
	testutil.Check(tr.t, err)
	return port
}
