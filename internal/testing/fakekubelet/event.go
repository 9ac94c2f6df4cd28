package fakekubelet

import (
	"fmt"
	"path/filepath"
)

// EventKind names a step that the kubelet took.
type EventKind string

// The steps, in the order in which a socket meets them.
const (
	EventDropped  EventKind = "missed a file event"
	SocketFound   EventKind = "found the socket"
	GotInfo       EventKind = "GetInfo answered"
	Accepted      EventKind = "accepted the plugin"
	Rejected      EventKind = "rejected the plugin"
	AttemptFailed EventKind = "lost the connection to the plugin"
	SocketRemoved EventKind = "saw that the file was removed"
	Deregistered  EventKind = "deregistered the plugin"
)

// Event is one step. Accepted and Rejected come just before the plugin is told.
type Event struct {
	Kind   EventKind
	Socket string
	// Name is the plugin's, once it is known.
	Name string
	// Detail is the answer for GotInfo, and the error for Rejected and AttemptFailed.
	Detail string
}

func (e Event) String() string {
	line := fmt.Sprintf("%s: %s", filepath.Base(e.Socket), e.Kind)
	if e.Detail != "" {
		line += ": " + e.Detail
	}
	return line
}
