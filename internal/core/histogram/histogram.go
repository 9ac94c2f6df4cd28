// Package histogram counts durations without linking Prometheus, which the library must not need.
package histogram

import "time"

// bounds are livenessprobe's, in seconds. They suit a registration as well, which takes from
// under a second to the two minutes that the kubelet gives NodeGetInfo.
var bounds = [...]float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 25, 50, 120, 300, 600}

// Seconds is a cumulative histogram. A copy is independent of its original.
type Seconds struct {
	count  uint64
	sum    float64
	within [len(bounds)]uint64
}

// Observe counts one duration.
func (h *Seconds) Observe(d time.Duration) {
	h.count++
	h.sum += d.Seconds()
	for i, bound := range bounds {
		if d.Seconds() <= bound {
			h.within[i]++
		}
	}
}

// Read returns the number of observations, their sum, and how many were at or under each bound.
func (h Seconds) Read() (count uint64, sum float64, buckets map[float64]uint64) {
	buckets = make(map[float64]uint64, len(bounds))
	for i, bound := range bounds {
		buckets[bound] = h.within[i]
	}
	return h.count, h.sum, buckets
}
