package registration

import (
	"time"

	"github.com/registrar/registrar/internal/sidecar/plugin"
)

const (
	// repairDelay passes before an empty or dead path is repaired. Upstream removes
	// the file and then binds, and exits if someone has created it again in between.
	repairDelay = 500 * time.Millisecond
	// giveBackDelay replaces repairDelay for a sidecar that the kubelet rejected, so that one that works is first.
	giveBackDelay = 3 * time.Second
	// reservedDelay replaces that while another sidecar is known to run, since it may be paused.
	reservedDelay = time.Minute
	// renameDelay is how long another installation's registrar has to appear, before a new name counts as a rename.
	renameDelay = 10 * time.Second
	// renameTrust is how long we must own the new name's socket, before another registrar for it counts as our successor.
	renameTrust = 10 * time.Minute

	// localRetry is for what costs nobody else anything, such as a failed bind.
	localRetry = time.Second
	// peerRetry is the first delay after a lost connection to a peer. It doubles up to localRetry.
	peerRetry = 10 * time.Millisecond
	// frozenAfter calls in a row, of 2 s each, must time out before we take the path from a peer.
	frozenAfter = 3

	// firstRetry gives a kubelet that retries the time to show it, which takes up to two of its passes.
	firstRetry = 2500 * time.Millisecond
	maxRetry   = 5 * time.Minute
	// silenceLimit is far above the two passes that a kubelet needs to notice a socket.
	silenceLimit = 10 * time.Second
	// slowHandshake is far above the time that NodeGetInfo and the kubelet's two writes normally take.
	slowHandshake   = 10 * time.Second
	readNodeTimeout = 30 * time.Second
)

// retryDelay is a tenth of the time spent failing, plus up to a fifth of that at random, so that
// a short fault is fixed quickly and a lasting one on 5,000 nodes does not overload the API server.
func retryDelay(failingFor, atLeast time.Duration, jitter float64) time.Duration {
	delay := min(max(failingFor/10, atLeast), maxRetry)
	return delay + time.Duration(jitter*float64(delay)/5)
}

// kubeletRetryDeadline is when a kubelet that has just retried after lastGap will
// surely have retried again: its backoff doubles, and is rounded up to a pass.
func kubeletRetryDeadline(lastGap time.Duration) time.Duration {
	return min(2*lastGap+firstRetry, plugin.KubeletBackoffLimit)
}

// earliestAfter returns the first of the times that is after now, or the zero time.
func earliestAfter(now time.Time, times ...time.Time) (earliest time.Time) {
	for _, t := range times {
		if t.After(now) && (earliest.IsZero() || t.Before(earliest)) {
			earliest = t
		}
	}
	return earliest
}
