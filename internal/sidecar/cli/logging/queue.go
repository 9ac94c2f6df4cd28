package logging

import (
	"bytes"
	"io"
	"sync"
	"time"
)

// maxQueued holds several hundred lines.
const maxQueued = 128 << 10

// queue is a writer that never blocks, because a container's log pipe does when its runtime stops reading.
// Each Write is one entry. When the queue is full it drops the oldest, since the newest name the current problem.
type queue struct {
	out io.Writer
	// reportDropped writes directly to out.
	reportDropped func(count int)

	mu      sync.Mutex
	entries [][]byte
	size    int
	dropped int
	// drained is closed when the goroutine that writes has ended. It is nil while there is none.
	drained chan struct{}
}

func (q *queue) Write(entry []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.entries, q.size = append(q.entries, bytes.Clone(entry)), q.size+len(entry)
	for q.size > maxQueued && len(q.entries) > 1 {
		q.pop()
		q.dropped++
	}
	if q.drained == nil {
		q.drained = make(chan struct{})
		go q.drain()
	}
	return len(entry), nil
}

func (q *queue) pop() []byte {
	entry := q.entries[0]
	q.entries[0] = nil
	q.entries, q.size = q.entries[1:], q.size-len(entry)
	return entry
}

func (q *queue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.entries) > 0 {
		entry, dropped := q.pop(), q.dropped
		q.dropped = 0
		q.mu.Unlock()
		if dropped > 0 {
			q.reportDropped(dropped)
		}
		_, _ = q.out.Write(entry) // there is nowhere to report the error
		q.mu.Lock()
	}
	close(q.drained)
	q.drained = nil
}

// flush waits until everything is written, or for at most limit.
func (q *queue) flush(limit time.Duration) {
	q.mu.Lock()
	drained := q.drained
	q.mu.Unlock()
	if drained != nil {
		select {
		case <-drained:
		case <-time.After(limit):
		}
	}
}
