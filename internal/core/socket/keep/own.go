package keep

import (
	"slices"
	"time"
)

const (
	// headStart lets the previous pod's sidecar claim its restarted driver, before a new pod's takes that for its own.
	headStart = 500 * time.Millisecond
	// restartTime is for the kubelet to restart our driver. It pauses for 10 s at the second crash.
	restartTime = 15 * time.Second
)

// findOwn keeps a pod with its driver for as long as that listens.
// A socket that was taken in spite of another pod's claim is only a guess, which any better one replaces.
func (k *Keeper) findOwn() {
	if k.config.FindOwn && (k.own == nil || k.guessed) {
		if i := slices.IndexFunc(k.held, k.mayBeOwn); i >= 0 && k.held[i] != k.own {
			if k.own != nil {
				k.dir.release(k.own)
			}
			k.own, k.hadOwn = k.held[i], true
		}
		k.guessed = k.own != nil && k.dir.isClaimedElsewhere(k.own)
	}
	if k.own == nil {
		return
	}
	k.dir.claim(k.own)
	for _, h := range k.held {
		h.besideOwn = h != k.own && !k.dir.isClaimedElsewhere(h)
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

// givesHeadStart is true for a while if a socket is probably another pod's, whose sidecar has not claimed it yet.
func (k *Keeper) givesHeadStart(h *held) bool {
	if h.besideOwn { // so it is no restart of our driver, unless we took the wrong one for ours
		return time.Since(k.lastEnd) < restartTime
	}
	// One that has followed another pod's may be a restart of that driver.
	return !k.hadOwn && k.seen > 1 && len(k.held) == 1 && time.Since(h.info.ModTime()).Abs() < headStart
}
