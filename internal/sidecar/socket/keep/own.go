package keep

import (
	"slices"
	"time"
)

// headStart lets the previous pod's sidecar claim its restarted driver, before a new pod's takes that for its own.
const headStart = 500 * time.Millisecond

// findOwn keeps a pod with its driver for as long as that listens.
func (k *Keeper) findOwn() {
	if k.own == nil && k.config.FindOwn {
		if i := slices.IndexFunc(k.held, k.mayBeOwn); i >= 0 {
			k.own, k.hadOwn = k.held[i], true
		}
	}
	if k.own != nil {
		k.dir.claim(k.own)
	}
}

// mayBeOwn is the rule for a pod that has no driver: its driver is the oldest that began after the pod did, and that
// no other pod's sidecar has claimed. A socket carries no mark of the container that made it.
func (k *Keeper) mayBeOwn(h *held) bool {
	switch {
	case h.predatesPod:
		return false
	case k.seen == 1 && !k.config.PodStarted.IsZero():
		return true // no earlier pod has a working driver, so its sidecar may have claimed ours by mistake
	}
	return !k.givesHeadStart(h) && !k.dir.isClaimedElsewhere(h)
}

// givesHeadStart is true for a moment if a socket has followed another pod's, and so may be a restart of that driver.
func (k *Keeper) givesHeadStart(h *held) bool {
	return !k.hadOwn && k.seen > 1 && len(k.held) == 1 && time.Since(h.info.ModTime()).Abs() < headStart
}
