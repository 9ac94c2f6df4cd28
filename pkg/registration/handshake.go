package registration

import (
	"errors"
	"time"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/regsocket"
)

// result is how the kubelet's last handshake on our socket ended.
type result int

const (
	resultNone result = iota // there was none, its result was lost, or its socket is gone
	resultAccepted
	resultRejected // it stands through the retries, until there is an acceptance
)

// kubeletState is what the kubelet has said about our socket, and when to make it try again.
type kubeletState struct {
	result      result
	lastError   string
	lastContact time.Time
	// instance is the start of the driver that the result is about, or 0 if that is unknown.
	instance uint64

	// Connections up to staleConn no longer count: their socket is gone, or a later one has brought an acceptance.
	staleConn  regsocket.ConnID
	handshakes map[regsocket.ConnID]handshake
	// failedHandshake is the start of the last handshake that did not end in an acceptance. The next owner may not know of it.
	failedHandshake time.Time

	// waitingSince is when the wait for the next result began. It is zero if none is expected.
	waitingSince time.Time
	failingSince time.Time
	retryAt      time.Time
	retryReason  reason
	rejectedAt   time.Time
	// backoff is twice the kubelet's last pause, if it was seen to retry a rejection itself. Otherwise it is 0.
	backoff time.Duration
}

// handshake runs from a GetInfo to its result.
type handshake struct {
	started  time.Time
	instance uint64
}

func (r *reconciler) handleKubeletEvent(event regsocket.Event) {
	s, k, now := r.socket, &r.socket.kubelet, time.Now()
	current := event.Conn > k.staleConn
	r.log.V(4).Info("Call on the registration socket", "event", string(event.Kind), "current", current)
	h, known := k.handshakes[event.Conn]
	if !known {
		h = r.newHandshake(event.Started)
	}
	delete(k.handshakes, event.Conn)

	switch event.Kind {
	case regsocket.EventGetInfo:
		k.lastContact = now
		if current {
			k.begin(event.Conn, h)
		}
	case regsocket.EventAccepted:
		r.totals.Accepted++
		if current {
			r.durations.Observe(k.accept(h, now))
			r.totals = withDurations(r.totals, r.durations)
			k.staleConn = event.Conn - 1 // after a pause, the end of an earlier handshake may still be on its way
			s.proven = true
			s.node.Accept(h.instance)
			r.request.answer(nil)
		}
	case regsocket.EventRejected:
		r.totals.Rejected++
		k.failedHandshake = h.started
		if current {
			k.reject(h, event.Error, now, r.jitter())
			s.node.Doubt()
			r.request.answer(errors.New("the kubelet rejected the plugin: " + event.Error))
		}
	case regsocket.EventResultLost:
		k.failedHandshake = h.started
		if current {
			// If it was GetInfo that failed, the kubelet tries again first.
			k.loseAcceptance(reasonSilent, now.Add(retryDelay(k.failingFor(now), firstRetry, r.jitter())))
		}
	case regsocket.EventConnClosed:
	}
}

// newHandshake credits a handshake to the running driver only if that was there before it began.
func (r *reconciler) newHandshake(started time.Time) handshake {
	switch {
	case started.IsZero(): // its GetInfo went to another connection
		return handshake{started: time.Now()}
	case !r.driver.Reachable, started.Before(r.instanceSince):
		return handshake{started: started}
	}
	return handshake{started, r.driver.Instance}
}

func (k *kubeletState) begin(conn regsocket.ConnID, h handshake) {
	if k.handshakes == nil {
		k.handshakes = map[regsocket.ConnID]handshake{}
	}
	k.handshakes[conn] = h
}

// accept returns how long the registration took.
func (k *kubeletState) accept(h handshake, now time.Time) time.Duration {
	began := h.started
	if !k.waitingSince.IsZero() {
		began = k.waitingSince
	}
	*k = kubeletState{result: resultAccepted, lastContact: now, instance: h.instance, staleConn: k.staleConn, handshakes: k.handshakes}
	return now.Sub(began)
}

func (k *kubeletState) reject(h handshake, kubeletError string, now time.Time, jitter float64) {
	// No message tells the kubelet's version, but two rejections of one socket show that it retries.
	switch pause := max(h.started.Sub(k.rejectedAt), time.Second); {
	case k.rejectedThisSocket():
		k.backoff = 2 * pause
	case pause >= min(k.backoff, plugin.KubeletMaxBackoff)/2: // its backoff outlives the socket
		k.backoff = 2 * min(pause, k.backoff)
	default: // it did not wait, so it has restarted
		k.backoff = 0
	}
	k.result, k.lastError, k.lastContact, k.instance, k.waitingSince = resultRejected, kubeletError, now, h.instance, time.Time{}
	k.startFailing(now)
	k.rejectedAt, k.retryReason = now, reasonRejected
	k.retryAfter(now, retryDelay(k.failingFor(now), firstRetry, jitter))
}

// retryAfter plans our next attempt. A kubelet that retries comes first: we act only if its attempt does not come.
func (k *kubeletState) retryAfter(now time.Time, delay time.Duration) {
	k.retryAt = now.Add(delay)
	switch overdue := k.rejectedAt.Add(min(k.backoff+firstRetry, plugin.KubeletBackoffLimit)); {
	case !now.Before(overdue):
		k.backoff = 0
	case k.backoff > 0 && overdue.After(k.retryAt):
		k.retryAt = overdue
	}
}

// rejectedThisSocket says whether the last result is a rejection, and no socket has been created since.
func (k *kubeletState) rejectedThisSocket() bool {
	return k.result == resultRejected && k.waitingSince.IsZero()
}

// nextAttempt is when a kubelet that retries will have called again, or the zero time.
func (k *kubeletState) nextAttempt() time.Time {
	if k.backoff == 0 {
		return time.Time{}
	}
	return k.rejectedAt.Add(min(k.backoff, plugin.KubeletMaxBackoff) + plugin.KubeletPass)
}

// tryAnywayAt is when to let the kubelet try again although we expect another rejection.
func (k *kubeletState) tryAnywayAt(apiRejected bool) time.Time {
	limit := maxWithdrawal
	if apiRejected {
		limit = maxRetry // the pod's connection to the API server is not the kubelet's, so this forecast is the least certain
	}
	return k.rejectedAt.Add(min(max(k.failingFor(k.rejectedAt), firstWithdrawal), limit))
}

// follow replaces our own state while a peer has the path. failure is the zero value unless the peer is failing.
func (k *kubeletState) follow(failure regsocket.OwnerStatus, lastConn regsocket.ConnID, now time.Time) {
	next := kubeletState{lastContact: k.lastContact, failedHandshake: k.failedHandshake, staleConn: lastConn, retryReason: reasonSilent}
	switch {
	case failure.LastError != "":
		next.result, next.lastError, next.rejectedAt = resultRejected, failure.LastError, failure.LastContact
		next.failingSince = k.failingSince
		next.startFailing(now)
	case failure.Problem != nil && !failure.InFlight: // the kubelet has not called it
		next.waitingSince = now.Add(-silenceLimit)
	}
	*k = next
}

// loseAcceptance is for any sign that the kubelet may have dropped the plugin. Without an acceptance, a retry is planned already.
func (k *kubeletState) loseAcceptance(why reason, retryAt time.Time) {
	if k.result == resultAccepted {
		k.result, k.waitingSince, k.retryAt, k.retryReason = resultNone, time.Now(), retryAt, why
	}
}

// awaitResult follows the creation of a socket.
func (k *kubeletState) awaitResult(now time.Time, jitter float64) {
	if k.waitingSince.IsZero() {
		k.waitingSince = now
	}
	k.startFailing(now)
	k.retryReason, k.failedHandshake = reasonSilent, time.Time{}
	k.retryAfter(now, retryDelay(k.failingFor(now), silenceLimit, jitter))
}

// invalidate forgets an acceptance and the handshakes in progress, because the socket that they were about is gone.
func (k *kubeletState) invalidate(lastConn regsocket.ConnID) {
	if k.result == resultAccepted {
		k.result, k.retryReason = resultNone, reasonMissing
	}
	k.staleConn, k.handshakes = lastConn, nil
}

func (k *kubeletState) startFailing(now time.Time) {
	if k.failingSince.IsZero() {
		k.failingSince = now
	}
}

func (k *kubeletState) failingFor(now time.Time) time.Duration {
	if k.failingSince.IsZero() {
		return 0
	}
	return now.Sub(k.failingSince)
}

// runningFor returns the age of the oldest handshake that the kubelet has not given up.
func (k *kubeletState) runningFor(now time.Time) (age time.Duration, running bool) {
	for _, h := range k.handshakes {
		if d := now.Sub(h.started); d < plugin.KubeletAttemptLimit {
			age, running = max(age, d), true
		}
	}
	return age, running
}

func (k *kubeletState) inProgress(now time.Time) bool {
	_, running := k.runningFor(now)
	return running
}

// silent says whether the kubelet has left the socket unanswered for too long.
func (k *kubeletState) silent(now time.Time) bool {
	return !k.waitingSince.IsZero() && !k.inProgress(now) && !now.Before(k.silentAt())
}

func (k *kubeletState) silentAt() time.Time {
	if k.result == resultRejected {
		return k.waitingSince.Add(plugin.KubeletBackoffLimit) // the kubelet's backoff outlives the socket
	}
	return k.waitingSince.Add(silenceLimit)
}

// deadlines lists the times at which the status changes by itself.
func (k *kubeletState) deadlines() []time.Time {
	times := []time.Time{k.silentAt(), k.nextAttempt()}
	for _, h := range k.handshakes {
		times = append(times, h.started.Add(slowHandshake), h.started.Add(plugin.KubeletAttemptLimit))
	}
	return times
}
