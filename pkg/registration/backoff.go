package registration

import "time"

const (
	// repairDelay passes before an empty or dead path is repaired. Upstream removes
	// the file and then binds, and exits if someone has created it again in between.
	repairDelay = 500 * time.Millisecond
	// giveBackDelay replaces repairDelay for a sidecar that was rejected or has never had the path, so that one that works is first.
	giveBackDelay = 3 * time.Second
	// reservedDelay replaces giveBackDelay while another sidecar is known to run, since that sidecar may be paused.
	reservedDelay = time.Minute
	// peerDriverLifetime is how long a driver may outlive its sidecar. It covers the grace periods that drivers use.
	peerDriverLifetime = 2 * time.Minute
	// writeRetry is the pause after a failure to change the registry.
	writeRetry = time.Second

	// Our socket stays away for as long as we have been failing, within these limits, before the kubelet may try anyway.
	// Each such attempt doubles the kubelet's backoff, which thus stays at 16 s or less through the first hour of a fault.
	firstWithdrawal = 2 * time.Minute
	maxWithdrawal   = time.Hour
	// duplicatePeriod is how often we look whether another socket still has our driver's name.
	duplicatePeriod = 5 * time.Second

	// firstRetry gives a kubelet that retries the time to show it, which takes up to two of its passes.
	firstRetry = 2500 * time.Millisecond
	maxRetry   = 5 * time.Minute
	// silenceLimit is far above the two passes that a kubelet needs to notice a socket.
	silenceLimit = 10 * time.Second
	// slowHandshake is far above the time that NodeGetInfo and the kubelet's two writes normally take.
	slowHandshake = 10 * time.Second
)

// retryDelay is a tenth of the time spent failing, plus up to a fifth of that at random, so that
// a short fault is fixed quickly and a lasting one on 5,000 nodes does not overload the API server.
func retryDelay(failingFor, atLeast time.Duration, jitter float64) time.Duration {
	delay := min(max(failingFor/10, atLeast), maxRetry)
	return delay + time.Duration(jitter*float64(delay)/5)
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
