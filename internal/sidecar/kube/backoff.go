package kube

import (
	"errors"
	"math/rand/v2"
	"time"
)

// Backoff is the delay between retries. It doubles from Initial to Max, before jitter.
type Backoff struct {
	Initial, Max time.Duration

	last time.Duration
}

// Next returns how long to wait after err. It is at least what the API server asked for with Retry-After.
func (b *Backoff) Next(err error) time.Duration {
	b.last = min(max(2*b.last, b.Initial), b.Max)
	status, _ := errors.AsType[statusError](err)
	return Jitter(max(b.last, status.retryAfter))
}

// Reset starts again from Initial.
func (b *Backoff) Reset() { b.last = 0 }

// Jitter returns a random time from d up to twice d, so that the nodes of a cluster do not call together.
func Jitter(d time.Duration) time.Duration { return d + rand.N(d) }
