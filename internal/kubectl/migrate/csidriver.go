package migrate

import (
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// setVolumeLimitFlag leaves the volume limit to the kubelet if the CSIDriver asks it to keep the
// limit current. Otherwise each change of the limit would also cause a new registration.
func (s *sidecar) setVolumeLimitFlag(in *input) {
	const name = "track-volume-limit"
	if line := s.flags(); line.has(name) || line.has("plugin-name") || !slices.ContainsFunc(in.csiDrivers, asksForLimitUpdates) {
		return
	}
	switch candidates := in.csiDriversOf(s); {
	case !slices.ContainsFunc(candidates, asksForLimitUpdates):
	case slices.ContainsFunc(candidates, func(d manifest.Object) bool { return !asksForLimitUpdates(d) }):
		s.pod.warn("cannot tell which CSIDriver belongs to container %s; if it has nodeAllocatableUpdatePeriodSeconds, add --%s=false", s.name(), name)
	default:
		s.setFlag(name, "false")
	}
}

func asksForLimitUpdates(csiDriver manifest.Object) bool {
	return csiDriver.Get("spec", "nodeAllocatableUpdatePeriodSeconds").Exists()
}

// csiDriversOf returns the CSIDrivers that may be the sidecar's. Only the running driver knows its
// name, but the name is usually a directory in the registration path.
func (in *input) csiDriversOf(s *sidecar) (candidates []manifest.Object) {
	dirs := s.registrationDirs()
	for _, d := range in.csiDrivers {
		switch name := d.Text("metadata", "name"); {
		case slices.Contains(dirs, name):
			return []manifest.Object{d}
		case !in.registrationDirs[name]:
			candidates = append(candidates, d)
		}
	}
	return candidates
}

func (s *sidecar) registrationDirs() []string {
	return strings.Split(cleanPath(s.expand(s.flags().value(registrationPathFlag))), "/")
}
