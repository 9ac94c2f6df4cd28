package api

import "time"

// Event is one entry in the history of a registration.
type Event struct {
	Time time.Time `json:"time"`
	// Reason is StateChanged, Published, Inherited, ProblemFound or ProblemCleared. More may be added.
	Reason  string `json:"reason"`
	Message string `json:"message"`
}
