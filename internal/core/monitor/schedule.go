package monitor

import (
	"math"
	"time"
)

const (
	probeWhenReady   = 20 * time.Second
	probeWhenUnready = 2 * time.Second
)

// periodic says how long after a result Run probes again. It keeps the state current for a reader at any time.
func periodic(last probeResult) time.Duration {
	if last.problem == nil {
		return probeWhenReady
	}
	return probeWhenUnready
}

// onDemand leaves a ready plugin alone, since readers refresh the state. A failing one gets 7 probes in
// its first 90 s, five of them before DriverNotReady is logged as an error, and then about one a minute.
func onDemand(last probeResult) time.Duration {
	if last.problem == nil {
		return math.MaxInt64
	}
	const maxDoublings = 6
	delay := time.Second << min(last.failures-1, maxDoublings)
	return time.Duration(float64(delay) * (0.75 + 0.2*last.jitter))
}

const (
	// freshWhenReady is how long readers share a success, so that many of them do not add up.
	freshWhenReady = 5 * time.Second
	// shortWait fits into the default timeout of a kubelet's probe, which is 1 s.
	shortWait = 500 * time.Millisecond
	// longWait fits into the default timeout of a scrape and of the commands, which is 10 s.
	longWait = 5 * time.Second
)

// isFresh reports whether a reader gets this result without a new probe.
func (r probeResult) isFresh() bool {
	return time.Since(r.at) < min(periodic(r), freshWhenReady)
}

// readerWait is how long a reader waits for a new probe before it gets this result. A driver whose
// Probe is slow must not make readiness probes time out, but an old success must not hide a frozen driver.
func (r probeResult) readerWait() time.Duration {
	if r.problem == nil && r.took < shortWait && time.Since(r.at) > probeWhenReady {
		return longWait
	}
	return shortWait
}
