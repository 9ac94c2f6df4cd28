package cluster

import (
	"net/http"
	"sync/atomic"
	"time"
)

// serverClock tells the API server's time, from the Date header of its responses.
// Ages are measured against times in objects, so a laptop's wrong clock would hide what is stuck, or raise false alarms.
type serverClock struct{ ahead atomic.Int64 }

func (c *serverClock) now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

func (c *serverClock) follow(next http.RoundTripper) http.RoundTripper { return &dateReader{next, c} }

type dateReader struct {
	next  http.RoundTripper
	clock *serverClock
}

func (r *dateReader) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := r.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		// The header has whole seconds and takes time to arrive, so a small difference says nothing.
		r.clock.ahead.Store(int64(time.Until(date).Truncate(2 * time.Second)))
	}
	return resp, nil
}

// WrappedRoundTripper lets client-go cancel a request.
func (r *dateReader) WrappedRoundTripper() http.RoundTripper { return r.next }
