package registration

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/registrar/registrar/pkg/api"
)

var (
	errStopping = errors.New("the registrar is stopping")
	errNoDriver = errors.New("the driver is not reachable, so the kubelet would reject it")
	errStandby  = errors.New("this registrar is in Standby; ask the one that owns the registration socket")
)

// caller is one call of Reregister.
type caller struct {
	ctx    context.Context
	joined chan *request
}

// request is shared by all callers who wait for the same new registration. Its methods accept a nil request.
type request struct {
	callers []context.Context
	created bool
	decided bool
	err     error
	// done is closed after the Status that shows the outcome has been stored.
	done chan struct{}
}

func (r *reconciler) joinRequest(caller context.Context) *request {
	// To join a socket that the kubelet is ignoring would do nothing at all,
	// and a handshake in progress may have read what the caller has since changed.
	if r.request == nil {
		r.request = &request{done: make(chan struct{})}
	} else if s := r.socket; s != nil && (s.kubelet.silent(time.Now()) || s.kubelet.inProgress(time.Now())) {
		r.request.created = false
	}
	r.request.callers = append(r.request.callers, caller)
	return r.request
}

// dropAbandonedRequest keeps a canceled call from interrupting the mounts later.
func (r *reconciler) dropAbandonedRequest() {
	if r.request == nil {
		return
	}
	r.request.callers = slices.DeleteFunc(r.request.callers, func(caller context.Context) bool { return caller.Err() != nil })
	if len(r.request.callers) == 0 {
		r.request = nil
	}
}

// finishRequest refuses a request that cannot be met, and releases the callers of one that is decided.
func (r *reconciler) finishRequest(blocked *api.Problem) {
	switch s := r.socket; {
	case r.request == nil:
		return
	case s == nil, !r.driver.Reachable && !r.request.created:
		r.request.decide(errNoDriver)
	case blocked != nil:
		r.request.decide(*blocked)
	case s.owner == ownerPeer:
		r.request.decide(errStandby)
	}
	if r.request.decided {
		close(r.request.done)
		r.request = nil
	}
}

func (r *request) needsNewSocket() bool { return r != nil && !r.created }

func (r *request) markCreated() {
	if r != nil {
		r.created = true
	}
}

// answer passes the kubelet's result on, unless it belongs to a handshake that began before the request.
func (r *request) answer(err error) {
	if r != nil && r.created {
		r.decide(err)
	}
}

func (r *request) decide(err error) {
	if r != nil && !r.decided {
		r.decided, r.err = true, err
	}
}
