package registration

import (
	"slices"
	"sync/atomic"

	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/internal/socket"
)

// desk is what the machine shares with the goroutines behind one socket path.
// Callers are answered from it, so that none ever waits for the machine.
type desk struct {
	// instance tells this process from any other at the same path.
	instance string
	offer    notify.Value[offer]
	// note is nil unless we hold the path.
	note notify.Value[*note]
	// generation grows whenever what the kubelet said so far stops counting.
	generation atomic.Uint64

	calls       chan call
	pathChanged notify.Signal
	closed      chan struct{}
}

func newDesk() *desk {
	const burst = 16 // the machine is never busy for longer than a dial
	return &desk{
		instance:    socket.NewID(),
		calls:       make(chan call, burst),
		pathChanged: notify.NewSignal(),
		closed:      make(chan struct{}),
	}
}

func (d *desk) pass(c call) {
	select {
	case d.calls <- c:
	case <-d.closed:
	}
}

// offer is an answer to GetInfo.
type offer struct {
	pluginType Type
	name       string
	endpoint   string
	versions   []string
}

func (o offer) samePlugin(other offer) bool {
	return o.pluginType == other.pluginType && o.name == other.name
}

func (o offer) equal(other offer) bool {
	return o.samePlugin(other) && o.endpoint == other.endpoint && slices.Equal(o.versions, other.versions)
}

// caller is one connection to the socket. The kubelet makes one for each attempt.
type caller struct {
	generation uint64
	askedInfo  atomic.Bool
}

// call is something that a caller other than our own programs did.
type call struct {
	from *caller
	kind callKind
	text string // of a rejection
}

type callKind string

const (
	askedInfo callKind = "GetInfo"
	saidYes   callKind = "NotifyRegistrationStatus: yes"
	saidNo    callKind = "NotifyRegistrationStatus: no"
	hungUp    callKind = "connection closed"
)
