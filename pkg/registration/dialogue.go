package registration

import (
	"time"
)

// dialogue is what the kubelet has said about our socket, and when to ask it again.
type dialogue struct {
	// accepted: the latest verdict is yes, and nothing has voided it.
	accepted bool
	// rejected: the latest verdict is no. It stands through retries, until there is a yes.
	rejected    bool
	lastError   string
	lastContact time.Time
	// instance is the start of the driver that the latest verdict is about, or 0 if the driver was away.
	instance uint64

	attempts map[*caller]attempt
	// unansweredSince is the first publishing after the latest verdict.
	unansweredSince time.Time
	failingSince    time.Time
	retryAt         time.Time
	// rejectedAt is the latest rejection since the socket was last touched.
	rejectedAt time.Time
	// selfRetrying: the kubelet has been seen to retry by itself, as it does from 1.36 on.
	selfRetrying bool
}

// attempt runs from a GetInfo to its verdict. One that ends without a verdict changes nothing: a kubelet
// whose GetInfo failed tries again by itself, and upstream's health check calls GetInfo on our socket too.
type attempt struct {
	began    time.Time
	instance uint64
}

func (d *dialogue) begin(from *caller, driver DriverState) {
	if _, known := d.attempts[from]; known {
		return // a client that polls must not hold repairs off for ever
	}
	if d.attempts == nil {
		d.attempts = map[*caller]attempt{}
	}
	d.attempts[from] = newAttempt(driver)
}

func newAttempt(driver DriverState) attempt {
	if !driver.Reachable {
		return attempt{began: time.Now()}
	}
	return attempt{began: time.Now(), instance: driver.Instance}
}

func (d *dialogue) end(from *caller) { delete(d.attempts, from) }

// busy says whether an attempt is in flight.
func (d *dialogue) busy(alarm *alarm) bool {
	for _, attempt := range d.attempts {
		if !alarm.due(attempt.began.Add(attemptLimit)) {
			return true
		}
	}
	return false
}

// conclude ends the caller's attempt with a verdict, and returns when the wait for that verdict began.
func (d *dialogue) conclude(from *caller, driver DriverState) time.Time {
	attempt, known := d.attempts[from]
	if !known {
		attempt = newAttempt(driver)
	}
	d.end(from)
	began := attempt.began
	if !d.unansweredSince.IsZero() {
		began = d.unansweredSince
	}
	d.lastContact, d.instance, d.unansweredSince = time.Now(), attempt.instance, time.Time{}
	return began
}

// accept records a yes, and returns how long it took.
func (d *dialogue) accept(from *caller, driver DriverState) time.Duration {
	began := d.conclude(from, driver)
	*d = dialogue{accepted: true, lastContact: d.lastContact, instance: d.instance, attempts: d.attempts}
	return time.Since(began)
}

func (d *dialogue) reject(from *caller, driver DriverState, text string, jitter float64) {
	d.conclude(from, driver)
	d.accepted, d.rejected, d.lastError = false, true, text
	delay := retryDelay(d.failingFor(), firstRetry, jitter)
	// No message tells the kubelet's version, but two rejections on an untouched socket show its
	// behaviour. We step in only if its next retry fails to come: then the second was a restart.
	if d.selfRetrying = !d.rejectedAt.IsZero(); d.selfRetrying {
		delay = max(delay, kubeletRetryDeadline(time.Since(d.rejectedAt)))
	}
	d.rejectedAt, d.retryAt = time.Now(), time.Now().Add(delay)
}

// deservesEarlyRetry says whether the driver has restarted since the rejection, which may have mended its cause.
func (d *dialogue) deservesEarlyRetry(instance uint64) bool {
	return !d.rejectedAt.IsZero() && !d.selfRetrying && d.instance != instance
}

func (d *dialogue) published(jitter float64) {
	if d.unansweredSince.IsZero() {
		d.unansweredSince = time.Now()
	}
	d.retryAt = time.Now().Add(retryDelay(d.failingFor(), silenceLimit, jitter))
}

// void forgets a yes and the attempts in flight, because the socket that they were about is gone.
func (d *dialogue) void() {
	d.accepted, d.attempts, d.rejectedAt, d.selfRetrying = false, nil, time.Time{}, false
}

// silent says whether the kubelet has left the socket unanswered for too long.
func (d *dialogue) silent(alarm *alarm) bool {
	limit := silenceLimit
	if d.rejected {
		limit = kubeletBackoffLimit // its backoff outlives the socket
	}
	return !d.unansweredSince.IsZero() && !d.busy(alarm) && alarm.due(d.unansweredSince.Add(limit))
}

// failingFor is the time since the last yes stopped counting, starting that clock if need be.
func (d *dialogue) failingFor() time.Duration {
	if d.failingSince.IsZero() {
		d.failingSince = time.Now()
	}
	return time.Since(d.failingSince)
}
