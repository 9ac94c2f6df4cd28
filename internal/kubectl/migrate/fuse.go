package migrate

import (
	"fmt"
	"path"
	"regexp"
	"slices"
)

// fuseWord matches the device, and a file system type such as fuse.rclone.
var fuseWord = regexp.MustCompile(`/dev/fuse\b|(^|\s)fuse\.\w|^--enable-blobfuse-proxy=false$`)

// checkFUSE refuses a change that would restart the pods by itself, if their FUSE mounts would end with them.
func (w *workload) checkFUSE(allowRestart bool) error {
	i := slices.IndexFunc(w.containers, (*container).runsFUSE)
	if i < 0 {
		return nil
	}
	harm := fmt.Sprintf("container %s runs FUSE, so any restart of this pod breaks the running mounts on its node", w.containers[i].name())
	const drain = "drain each node before you delete the driver's pod there"
	switch {
	case w.surges():
		return fmt.Errorf("%s, also in a surge update; %s, and use the update strategy OnDelete", harm, withoutSurge)
	case !w.Changed():
	case w.updatesOnDelete() || w.Text("kind") == "Pod":
		w.warn("%s; %s", harm, drain)
	case allowRestart:
		w.warn("%s, this rollout included", harm)
	default:
		return fmt.Errorf("%s, this rollout included; use the update strategy OnDelete and %s, or accept that with --allow-fuse-restart", harm, drain)
	}
	return nil
}

// runsFUSE misses a privileged driver that opens the device without naming it.
func (c *container) runsFUSE() bool {
	values := slices.Concat(c.settings(), c.hookCommand("postStart"), c.hookCommand("preStop"), c.mountedDirs(), texts(c.Find("mountPath")))
	isFUSEDevice := func(resource string) bool { return path.Base(resource) == "fuse" }
	return c.keepsRunning() &&
		(slices.ContainsFunc(values, fuseWord.MatchString) || slices.ContainsFunc(c.Get("resources", "limits").Keys(), isFUSEDevice))
}
