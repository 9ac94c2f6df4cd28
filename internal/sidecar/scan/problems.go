package scan

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// claim is what only one socket at a time can register in the kubelet.
type claim struct {
	kind           api.Type
	name, instance string
}

func claimOf(item api.PluginSocket) claim {
	c := claim{kind: item.Type, name: item.Name}
	if item.Type == api.DRAPlugin {
		// A DRA driver may run once per endpoint, and the kubelet takes an empty one for the socket itself.
		c.instance = cmp.Or(item.Endpoint, item.Socket)
	}
	return c
}

// groupBy groups the sockets that the kubelet could register, in the order of Items. doctor's test socket is not one.
func groupBy[K comparable](items []api.PluginSocket, keyOf func(api.PluginSocket) K) (groups [][]api.PluginSocket) {
	index := map[K]int{}
	for _, item := range items {
		if _, err := plugin.KindOf(item.Type); err != nil || item.Name == "" {
			continue
		}
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}

func socketsOf(items []api.PluginSocket) (paths []string) {
	for _, item := range items {
		paths = append(paths, item.Socket)
	}
	return paths
}

func (r *Report) flagDuplicates() {
	for _, group := range groupBy(r.Items, claimOf) {
		if sockets := socketsOf(group); len(sockets) > 1 {
			r.flag(sockets, problem.New(api.DuplicateDriver, "%d live sockets claim the %s %s: %s",
				len(sockets), group[0].Type, group[0].Name, strings.Join(sockets, ", ")))
		}
	}
}

// endpointOf gives one result for all spellings of a path. Windows ignores case, and assumes drive C.
func endpointOf(item api.PluginSocket) string {
	endpoint := filepath.Clean(cmp.Or(item.Endpoint, item.Socket))
	if runtime.GOOS == "windows" {
		return strings.TrimPrefix(strings.ToLower(endpoint), "c:")
	}
	return endpoint
}

func (r *Report) flagSharedEndpoints() {
	for _, group := range groupBy(r.Items, endpointOf) {
		var names []string
		for _, item := range group {
			names = append(names, item.Name)
		}
		slices.Sort(names)
		if names = slices.Compact(names); len(names) > 1 {
			r.flag(socketsOf(group), problem.New(api.EndpointShared,
				"%s advertise the same endpoint %s, so the kubelet sends the calls for all of them to the one that listens there",
				strings.Join(names, " and "), cmp.Or(group[0].Endpoint, group[0].Socket)))
		}
	}
}

func (r *Report) flagLinks(found tree) {
	for _, l := range found.links {
		r.flag(l.sockets, problem.New(api.RegistryDirSymlinked,
			"%s is a link to a directory, and after its next restart the kubelet will not look for sockets there", l.path))
	}
	for _, path := range found.outward {
		r.flag(nil, problem.New(api.RegistryDirSymlinked,
			"%s is a link that only the host can follow; if it leads to a directory, the kubelet will not look for sockets there after its next restart", path))
	}
}

func (r *Report) flag(sockets []string, p api.Problem) {
	p.Since = time.Now() // a scan has no memory
	r.Problems = append(r.Problems, p)
	for _, path := range sockets {
		r.bySocket[path] = append(r.bySocket[path], p)
	}
}
