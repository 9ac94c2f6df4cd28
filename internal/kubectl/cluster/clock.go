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

func (c *serverClock) follow(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := next.RoundTrip(req)
		if err != nil {
			return nil, err
		}
		if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
			// The header has whole seconds and takes time to arrive, so a small difference says nothing.
			c.ahead.Store(int64(time.Until(date).Truncate(2 * time.Second)))
		}
		return resp, nil
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
