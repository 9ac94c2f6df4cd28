package api

import "time"

// Event is one entry in the history of a registration. Repeats during one outage share an entry,
// so an entry can change after it was first listed. Its Time and Reason never change.
type Event struct {
	// Time is when it first happened.
	Time time.Time `json:"time"`
	// Reason is StateChanged, Published, Withdrawn, Inherited, GaveBack, Linked, Removed, ProblemFound, ProblemChanged or ProblemCleared.
	// More may be added.
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Code is set if the entry is about a problem.
	Code ProblemCode `json:"code,omitempty"`
	// LastTime is when it last happened. For a problem that has ended, it is the end.
	LastTime time.Time `json:"lastTime,omitzero"`
	// Count is how often it happened, and at least 1. For a rejection, it counts the kubelet's attempts
	// with this registrar. Those with another owner of the socket are in that one's history.
	Count int `json:"count,omitempty"`
	// Ongoing is true while the problem lasts with this message.
	Ongoing bool `json:"ongoing,omitempty"`
}
