// Package scan lists the plugin sockets in a registry directory. It finds them
// as the kubelet does, and asks each for GetInfo and for nothing else.
package scan

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/pkg/api"
)

// Report is the result of a scan. None of its slices is nil.
type Report struct {
	api.PluginsReport

	bySocket map[string][]api.Problem
}

// ProblemsOf returns the problems that concern one socket. Only the report that Dir
// returned knows them, and not a copy that went through JSON.
func (r Report) ProblemsOf(socketPath string) []api.Problem {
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
	items = append(items, found.unreadable...)
	slices.SortFunc(items, func(a, b api.PluginSocket) int { return strings.Compare(a.Socket, b.Socket) })

	report := Report{PluginsReport: api.PluginsReport{Items: items, Problems: []api.Problem{}}, bySocket: map[string][]api.Problem{}}
	report.flagDuplicates()
	report.flagSharedEndpoints()
	report.flagLinks(found)
	return report, nil
}
