package fakekubelet

import (
	"cmp"
	"context"
	"time"
)

// The kubelet's own figures.
const (
	passInterval     = time.Second
	initialBackoff   = 500 * time.Millisecond
	maxBackoff       = 122 * time.Second
	probeInterval    = time.Second
	probeLimit       = 4 * time.Second
	dialLimit        = 10 * time.Second
	getInfoLimit     = time.Second
	notifyLimit      = 5 * time.Second
	nodeGetInfoLimit = 2 * time.Minute
)

// pace turns the kubelet's durations into real ones.
type pace struct {
	second time.Duration
}

func newPace(second time.Duration) pace {
	return pace{second: cmp.Or(second, time.Second)}
}

func (p pace) scale(d time.Duration) time.Duration {
	return time.Duration(d.Seconds() * float64(p.second))
}

// getInfoLimit is longer for a sped-up kubelet, which runs in tests, where a
// loaded machine can stall a sound plugin for a second.
func (p pace) getInfoLimit() time.Duration {
	if p.second < time.Second {
		return notifyLimit
	}
	return getInfoLimit
}

// sleep reports whether it slept to the end.
func (p pace) sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(p.scale(d)):
		return true
	case <-ctx.Done():
		return false
	}
}
