package registration

import (
	"math/rand/v2"
	"time"
)

const (
	// vacancyGrace passes before an empty or dead path is repaired. Upstream unlinks
	// and then binds, and exits if someone has made the name again in between.
	vacancyGrace = 500 * time.Millisecond
	// localRetry paces what costs nobody else anything: a failed bind, a lost connection to a peer.
	localRetry = time.Second
	// firstRetry gives a kubelet that retries by itself the time to show it, which takes up to two of its passes.
	firstRetry = 2500 * time.Millisecond
	// silenceLimit is far above the two passes that a kubelet needs to notice a socket.
	silenceLimit = 10 * time.Second
	// kubeletBackoffLimit is the kubelet's longest backoff, 122 s, plus its 10 s dial.
	kubeletBackoffLimit = 135 * time.Second
	// nodeInfoTimeout is what the kubelet allows NodeGetInfo.
	nodeInfoTimeout = 2 * time.Minute
	// attemptLimit adds time for the kubelet's writes to the API server.
	attemptLimit = nodeInfoTimeout + 30*time.Second
	maxRetry     = 5 * time.Minute
)

// retryDelay is a tenth of the time spent failing, plus up to a fifth of that at random, so that
// a short fault is mended quickly and a lasting one on 5,000 nodes spares the API server.
func retryDelay(failingFor, atLeast time.Duration, jitter float64) time.Duration {
	delay := min(max(failingFor/10, atLeast), maxRetry)
	return delay + time.Duration(jitter*float64(delay)/5)
}

// kubeletRetryDeadline is when a kubelet that has just retried after lastGap will
// surely have retried again: its backoff doubles, and is rounded up to a pass.
func kubeletRetryDeadline(lastGap time.Duration) time.Duration {
	return min(2*lastGap+firstRetry, kubeletBackoffLimit)
}

func randomJitter() float64 { return rand.Float64() }

// alarm remembers the earliest of the deadlines that one pass of the machine is waiting for.
type alarm struct{ next time.Time }

// due says whether the deadline has come. If not, the machine will wake when it does.
func (a *alarm) due(deadline time.Time) bool {
	if !time.Now().Before(deadline) {
		return true
	}
	if a.next.IsZero() || deadline.Before(a.next) {
		a.next = deadline
	}
	return false
}

// take returns a channel for the earliest deadline, or nil if there is none, and forgets it.
func (a *alarm) take() <-chan time.Time {
	if a.next.IsZero() {
		return nil
	}
	defer func() { a.next = time.Time{} }()
	return time.After(time.Until(a.next))
}
