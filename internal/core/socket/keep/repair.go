package keep

import (
	"io/fs"
	"slices"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/socket"
)

const (
	// bindTime is how long a broken path is left alone. A driver that has removed it fails to bind if it comes back.
	bindTime = time.Second
	// exitTime replaces bindTime when a driver has just ended, since it was that driver's exit that broke the path.
	exitTime = 100 * time.Millisecond
	// maxBroken is how long a View promises that the path will come back.
	maxBroken = bindTime + 500*time.Millisecond
)

// breakage is one state of a path that does not work.
type breakage struct {
	since time.Time
	// dead is nil if the path is missing.
	dead fs.FileInfo
	// err is the result of the latest attempt to put a socket back.
	err error
}

// noteBreakage starts the wait again after each change at the path, because a starting driver may have made it.
func (k *Keeper) noteBreakage(found socket.Finding) {
	switch b := k.broken; {
	case len(k.held) == 0, found.Kind != socket.Missing && found.Kind != socket.Dead:
		k.broken = nil
	case b == nil, (b.dead != nil || found.Info != nil) && !socket.Same(b.dead, found.Info):
		k.broken = &breakage{since: time.Now(), dead: found.Info}
	}
}

// maintain looks, and puts a socket back if that is due.
func (k *Keeper) maintain(log klog.Logger) {
	k.look()
	b := k.broken
	if b == nil || min(time.Since(b.since), time.Since(k.lastEnd)) < k.repairDelay() {
		return
	}
	h := k.replacement()
	if b.err = k.dir.putBack(h, b.dead); b.err == nil {
		h.restored = true
		log.Info("Put back the socket of a driver that still runs", "path", k.config.Path)
	}
	k.look()
}

func (k *Keeper) repairDelay() time.Duration {
	if time.Since(k.lastEnd) < bindTime {
		return exitTime
	}
	return bindTime
}

// replacement is the newest socket that has a link. Every Keeper chooses so, and two never want different ones at the path.
func (k *Keeper) replacement() *held {
	for _, h := range slices.Backward(k.held) {
		if h.linkErr == nil {
			return h
		}
	}
	return k.held[0]
}
