package registration

import "errors"

var (
	errStopping   = errors.New("the registrar is stopping")
	errNoDriver   = errors.New("the driver is not reachable, so the kubelet would reject it")
	errNotHolding = errors.New("another process holds the registration socket: ask that one")
)

// request is a call of Reregister, shared by all who wait for it. Its methods accept a nil request.
type request struct {
	published bool
	decided   bool
	err       error
	// done is closed after the Status that shows the outcome has been stored.
	done chan struct{}
}

func (m *machine) acceptRequest() *request {
	// To join an attempt that the kubelet is ignoring would do nothing at all,
	// and one that has begun may have read what the caller has since changed.
	if m.request == nil {
		m.request = &request{done: make(chan struct{})}
	} else if m.post != nil && (m.post.kubelet.silent(&m.alarm) || m.post.kubelet.busy(&m.alarm)) {
		m.request.published = false
	}
	return m.request
}

// settleRequest refuses a request that cannot be met, and releases those who wait for one that is decided.
func (m *machine) settleRequest() {
	switch p := m.post; {
	case m.request == nil:
		return
	case p == nil, !m.driver.Reachable && !m.request.published:
		m.request.decide(errNoDriver)
	case p.blocked != nil:
		m.request.decide(*p.blocked)
	case p.peer != nil && p.peer.displaces:
		m.request.decide(errNotHolding)
	}
	if m.request.decided {
		close(m.request.done)
		m.request = nil
	}
}

func (r *request) wantsPublishing() bool { return r != nil && !r.published }

func (r *request) markPublished() {
	if r != nil {
		r.published = true
	}
}

// answer passes a verdict on, unless it belongs to an attempt that began before the request.
func (r *request) answer(err error) {
	if r != nil && r.published {
		r.decide(err)
	}
}

func (r *request) decide(err error) {
	if r != nil && !r.decided {
		r.decided, r.err = true, err
	}
}
