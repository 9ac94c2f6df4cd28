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
	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/pkg/api"
)

const defaultGracePeriod = 30 * time.Second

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
		if c.names(socket) || c.mountsVolumes() && slices.Contains(c.mountedDirs(), path.Dir(socket)) {
			return c, false
		}
		// One directory of the host can have several names, so any container that mounts volumes may be the driver.
		isOutside = isOutside && !c.mounts(socket) && !c.mountsVolumes() && !c.isHostProcess()
	}
	return nil, isOutside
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
	if driver != nil && !s.flags().has("driver-in-pod") {
		s.enableFlag("driver-in-pod")
	}

	timeout := config.DefaultShutdownTimeout
	if seconds, err := strconv.ParseUint(s.pod.spec.Text("terminationGracePeriodSeconds"), 10, 32); err == nil {
		grace := time.Duration(seconds) * time.Second
		timeout = max(grace-(defaultGracePeriod-config.DefaultShutdownTimeout), grace/2).Truncate(time.Second)
	}
	// The kubelet stops a native sidecar only after the containers that started later, so waiting for such a driver would
	// use up the timeout at every stop. That is worth it only if the driver has a hook that waits for unmounts.
	if isOutside || driver != nil && driver.startsBefore(s.container) && !driver.Get("lifecycle", "preStop").Exists() {
		timeout = 0
	}
	if timeout != config.DefaultShutdownTimeout && !s.flags().has("shutdown-timeout") {
		s.setFlag("shutdown-timeout", strconv.Itoa(int(timeout.Seconds()))+"s")
	}
}

// skipUnusedProbe keeps a new readiness probe from stalling the rollout. Without livenessprobe, nothing has called
// the driver's Probe so far, and it may be slow or fail in a driver that works.
func (s *sidecar) skipUnusedProbe() {
	line := s.flags()
	isUsed := s.livenessprobe != nil || line.has("probe-timeout") || line.has("probe-driver") ||
		slices.ContainsFunc(s.pod.spec.Find("httpGet"), func(get manifest.Node) bool { return get.Text("path") == api.PathDriverHealthz })
	if isUsed || line.has("plugin-name") {
		return
	}
	s.setFlag("probe-driver", "false")
	// The probe then calls GetPluginInfo, which is what --timeout is for.
	if timeout, _ := time.ParseDuration(s.expand(line.value("timeout"))); timeout > plugintype.DefaultProbeTimeout {
		s.setFlag("probe-timeout", line.value("timeout"))
	}
}
