package migrate

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/pkg/api"
)

const (
	defaultGracePeriod = 30 * time.Second
	// slowProbeTimeout is as long as the kubelet waits for a driver's answer.
	slowProbeTimeout = "2m"
)

// driverAddress returns the driver's socket in the sidecar's container.
func (s *sidecar) driverAddress() string {
	line := s.flags()
	fallback := defaultCSIAddress
	if line.has("plugin-name") { // a DRA driver or a device plugin
		fallback = line.value(registrationPathFlag)
	}
	return cmp.Or(line.value("plugin-address"), line.value("csi-address"), fallback)
}

// findDriver returns the container that serves the driver's socket. If there is none, isOutside tells a driver that
// cannot be in this pod from one that the manifest does not reveal. A wrong guess would keep the pod from becoming ready.
func (s *sidecar) findDriver() (driver *container, isOutside bool) {
	socket := s.locate(s.driverAddress())
	if !s.isHostProcess() && !s.mounts(socket) { // a network address, or a volume that is added later
		return nil, false
	}
	isOutside = true
	for _, c := range s.pod.containers {
		if !c.keepsRunning() || c == s.container || c.isCSISidecar() {
			continue
		}
		if c.names(socket) || c.mayServe(socket) {
			return c, false
		}
		// One directory of the host can have several names, so any container that mounts volumes may be the driver.
		isOutside = isOutside && !c.mounts(socket) && !c.mountsVolumes() && !c.isHostProcess()
	}
	return nil, isOutside
}

// mayServe reports whether the container has the mounts of the driver that serves a socket.
func (c *container) mayServe(socket string) bool {
	return c.keepsRunning() && c.mountsVolumes() && slices.Contains(c.mountedDirs(), path.Dir(socket))
}

// isCSISidecar recognizes the driver's clients, such as external-provisioner, by the flag that they all take.
func (c *container) isCSISidecar() bool {
	return c.isLivenessprobe() || !c.mountsVolumes() && slices.ContainsFunc(c.words(), func(word string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		return name == "csi-address"
	})
}

// mountsVolumes reports whether the container's mounts reach the host, as a CSI driver's must on Linux.
func (c *container) mountsVolumes() bool {
	return slices.ContainsFunc(c.Items("volumeMounts"), func(m manifest.Node) bool { return m.Text("mountPropagation") == "Bidirectional" })
}

// mountedDirs returns what the container mounts, in the form of locate.
func (c *container) mountedDirs() (dirs []string) {
	for _, mount := range c.Items("volumeMounts") {
		dirs = append(dirs, c.sourceOf(mount))
	}
	return dirs
}

func (c *container) mounts(location string) bool {
	return slices.ContainsFunc(c.mountedDirs(), func(dir string) bool { return isWithin(location, dir) })
}

// names reports whether an argument or a variable of the container is the address of a location.
func (c *container) names(location string) bool {
	expand := c.expander()
	return slices.ContainsFunc(c.settings(), func(value string) bool {
		value = expand(value)
		value = value[strings.LastIndex(value, "=")+1:]
		// HostProcess containers see the host's files, whatever they mount.
		return path.Base(cleanPath(value)) == path.Base(location) &&
			(c.mounts(location) && c.locate(value) == location || c.isHostProcess() && c.socketPath(value) == location)
	})
}

// setLifecycleFlags tells the sidecar whether the driver starts and stops with this pod, and how long the pod has to stop.
func (s *sidecar) setLifecycleFlags() {
	driver, isOutside := s.findDriver()
	if driver != nil && !s.flags().has("driver-in-pod") && !s.pod.isRollingDeployment() && !s.isWindows() {
		s.enableFlag("driver-in-pod")
	}

	timeout := config.DefaultShutdownTimeout
	if seconds, err := strconv.ParseUint(s.pod.spec.Text("terminationGracePeriodSeconds"), 10, 32); err == nil {
		grace := time.Duration(seconds) * time.Second
		timeout = max(grace-(defaultGracePeriod-config.DefaultShutdownTimeout), grace/2).Truncate(time.Second)
	}
	byDefault := config.DefaultShutdownTimeout
	if s.isHostProcess() { // Windows ends such a container early, whatever its grace period is
		byDefault = config.HostProcessShutdownTimeout
		timeout = min(timeout, byDefault)
	}
	// The kubelet stops a native sidecar only after the containers that started later, so waiting for such a driver would
	// use up the timeout at every stop. That is worth it only if the driver has a hook that waits for unmounts.
	if isOutside || driver != nil && driver.startsBefore(s.container) && !driver.Get("lifecycle", "preStop").Exists() {
		timeout = 0
	}
	// The default applies only to a sidecar that is probed.
	if (timeout != byDefault || !s.isProbed()) && !s.flags().has("shutdown-timeout") {
		s.setFlag("shutdown-timeout", strconv.Itoa(int(timeout.Seconds()))+"s")
	}
}

// isRollingDeployment reports whether the old pod may wait on a node for the new one, although both have one socket.
// With --driver-in-pod, the new pod would wait for the old one too.
func (w *workload) isRollingDeployment() bool {
	return w.Text("kind") == "Deployment" && w.Text("spec", "strategy", "type") != "Recreate" &&
		!isZero(w.Text("spec", "strategy", "rollingUpdate", "maxSurge"))
}

// allowSlowProbe keeps a new readiness probe from stalling the rollout. Without livenessprobe, nothing has called the
// driver's Probe so far, and it may be slow in a driver that works. A Probe that fails still stops the rollout.
func (s *sidecar) allowSlowProbe() {
	line := s.flags()
	isUsed := s.livenessprobe != nil || line.has("probe-timeout") || line.has("probe-driver") ||
		slices.ContainsFunc(s.pod.spec.Find("httpGet"), func(get manifest.Node) bool { return get.Text("path") == api.PathDriverHealthz })
	if !isUsed && !line.has("plugin-name") {
		s.setFlag("probe-timeout", slowProbeTimeout)
	}
}
