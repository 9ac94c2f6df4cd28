package fakekubelet

import (
	"cmp"
	"context"
	"time"
)

// The kubelet's own intervals and timeouts.
const (
	passInterval       = time.Second
	initialBackoff     = 500 * time.Millisecond
	maxBackoff         = 122 * time.Second
	probeInterval      = time.Second
	probeTimeout       = 4 * time.Second
	dialTimeout        = 10 * time.Second
	getInfoTimeout     = time.Second
	notifyTimeout      = 5 * time.Second
	nodeGetInfoTimeout = 2 * time.Minute
)

// clock turns the kubelet's durations into real ones.
type clock struct {
	second time.Duration
}

func newClock(second time.Duration) clock {
	return clock{second: cmp.Or(second, time.Second)}
}

func (c clock) scale(d time.Duration) time.Duration {
	return time.Duration(d.Seconds() * float64(c.second))
}

// getInfoTimeout is longer for a sped-up kubelet, which runs in tests, where a
// loaded machine can stall a healthy plugin for a second.
func (c clock) getInfoTimeout() time.Duration {
	if c.second < time.Second {
		return notifyTimeout
	}
	return getInfoTimeout
}

// sleep reports whether it slept to the end.
func (c clock) sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(c.scale(d)):
		return true
	case <-ctx.Done():
		return false
	}
}
