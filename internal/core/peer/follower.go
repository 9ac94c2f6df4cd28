package peer

import (
	"context"
	"errors"
	"time"

	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/core/task"
)

// A lost connection is opened again after firstRetry, which doubles up to maxRetry. A killed
// process loses its connections a moment before its listener, and no file event tells of that.
const (
	firstRetry = 10 * time.Millisecond
	maxRetry   = time.Second
)

// Follower keeps a Peer up to date. It belongs to one goroutine, and never blocks it.
type Follower struct {
	Socket regsocket.Socket
	Tasks  *task.Group

	peer *Peer // nil unless another process has, or just had, the path
	// connection ends with the reason why it was lost. Until then it sends to said.
	connection task.Task[error]
	said       chan regsocket.Peer
	retry      task.Task[struct{}]
	failures   int
}

// Observe takes what is at the path now, and returns the peer there. A peer that has died is returned
// for as long as its socket stays. Otherwise the result is the zero Peer.
func (f *Follower) Observe(ctx context.Context, found regsocket.PathState) Peer {
	known := f.peer != nil && f.peer.Path.SameSocket(found)
	if found.Kind != regsocket.OtherSocket && (found.Kind != regsocket.DeadSocket || !known) {
		f.Stop()
		return Peer{}
	}
	if f.peer != nil {
		f.receive(ctx)
	}
	if !known {
		next := &Peer{Path: found}
		if f.peer != nil {
			next.Peer = f.peer.Peer // so that readiness does not flicker while the new one answers
		}
		f.Stop()
		f.peer = next
	}
	if f.retry.Take(); found.Kind == regsocket.OtherSocket && f.connection.Idle() && f.retry.Idle() {
		f.connect(ctx)
	}
	f.peer.Connected = !f.connection.Idle()
	return *f.peer
}

// Stop forgets the peer.
func (f *Follower) Stop() {
	f.connection.Stop()
	f.retry.Stop()
	f.peer, f.said, f.failures = nil, nil, 0
}

func (f *Follower) connect(ctx context.Context) {
	said := make(chan regsocket.Peer, 1)
	f.said = said
	f.connection.Start(ctx, f.Tasks, 0, func(ctx context.Context) error {
		return f.Socket.Follow(ctx, func(latest regsocket.Peer) {
			select {
			case said <- latest:
				f.Tasks.Wake()
			case <-ctx.Done():
			}
		})
	})
}

func (f *Follower) receive(ctx context.Context) {
	p := f.peer
	err, ended := f.connection.Take() // first, so that the last thing it said is not missed
	select {
	case p.Peer = <-f.said:
		p.Contact, p.Timeouts, f.failures = Made, 0, 0
	default:
	}
	if !ended {
		return
	}
	if p.Contact == Pending {
		p.Peer, p.Contact = regsocket.Peer{}, Failed
	}
	if errors.Is(err, regsocket.ErrPeerTimeout) {
		p.Timeouts++
	}
	f.retry.Start(ctx, f.Tasks, min(firstRetry<<min(f.failures, 10), maxRetry), func(context.Context) struct{} { return struct{}{} })
	f.failures++
}
