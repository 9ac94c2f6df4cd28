// Package scan lists the plugin sockets in a registry directory. It finds them
// as the kubelet does, and asks each for GetInfo and for nothing else.
package scan

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/plugin"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/socket"
)

// State is how a socket answered.
type State string

// The states.
const (
	Live    State = "live"    // a registration service answered
	Dead    State = "dead"    // nobody listens, or the path leads nowhere
	Hung    State = "hung"    // somebody listens, and did not answer in time
	Foreign State = "foreign" // what answered is not a registration service
	Denied  State = "denied"  // we may not open it, so the kubelet may know more
)

// Item is one socket. The plugin's own words are clipped, but not escaped.
type Item struct {
	Socket            string      `json:"socket"`
	State             State       `json:"state"`
	Type              plugin.Type `json:"type"`
	Name              string      `json:"name"`
	Endpoint          string      `json:"endpoint"`
	SupportedVersions []string    `json:"supportedVersions"`
	// Error says why the four fields above are empty. A live socket has one if its GetInfo failed.
	Error string `json:"error"`
}

// Report is the result of a scan. None of its slices is nil.
type Report struct {
	// Items are sorted by path.
	Items    []Item            `json:"items"`
	Problems []problem.Problem `json:"problems"`

	bySocket map[string][]problem.Problem
}

// ProblemsOf returns the problems that concern one socket. Only the report that Dir
// returned knows them, and not a copy that went through JSON.
func (r Report) ProblemsOf(socketPath string) []problem.Problem {
	return r.bySocket[filepath.Clean(socketPath)]
}

// Dir scans a registry directory. It fails only if dir itself cannot be read,
// if it holds far more files than a registry would, or if ctx ends.
func Dir(ctx context.Context, sys socket.System, dir string) (Report, error) {
	found, err := walk(sys, dir)
	if err != nil {
		return Report{}, err
	}
	items, err := askAll(ctx, sys, found.sockets)
	if err != nil {
		return Report{}, err
	}
	items = append(items, found.deadEnds...)
	slices.SortFunc(items, func(a, b Item) int { return strings.Compare(a.Socket, b.Socket) })

	report := Report{Items: items, Problems: []problem.Problem{}, bySocket: map[string][]problem.Problem{}}
	report.flagDuplicates()
	report.flagLinks(found)
	return report, nil
}
