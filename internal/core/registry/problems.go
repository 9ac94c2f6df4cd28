package registry

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// Report adds the problems to the sockets.
func (l Listing) Report() api.PluginsReport {
	return api.PluginsReport{Items: l.Sockets, Problems: l.ProblemsOf("")}
}

// ProblemsOf returns the problems that concern one socket, or all problems if socketPath is empty. The result is never nil.
func (l Listing) ProblemsOf(socketPath string) []api.Problem {
	problems := []api.Problem{}
	add := func(concernsSocket bool, p api.Problem) {
		if p.Since = time.Now(); concernsSocket || socketPath == "" { // a listing has no memory
			problems = append(problems, p)
		}
	}
	for _, g := range l.groupBy(claimOf) {
		if len(g.sockets) > 1 {
			add(slices.Contains(g.sockets, socketPath), problem.New(api.DuplicateDriver, "%d live sockets claim the %s %s: %s",
				len(g.sockets), g.first.Type, g.first.Name, strings.Join(g.sockets, ", ")))
		}
	}
	for _, g := range l.groupBy(func(item api.PluginSocket) any { return paths.Canonical(endpointOf(item)) }) {
		if names := slices.Compact(slices.Sorted(slices.Values(g.names))); len(names) > 1 {
			add(slices.Contains(g.sockets, socketPath), problem.New(api.EndpointShared,
				"%s advertise the same endpoint %s, so the kubelet sends the calls for all of them to the one that listens there",
				strings.Join(names, " and "), endpointOf(g.first)))
		}
	}
	for _, link := range l.linkedDirs {
		add(filepath.Dir(socketPath) == link, problem.New(api.RegistryDirSymlinked,
			"%s is a link to a directory, and after its next restart the kubelet will not look for sockets there", link))
	}
	for _, link := range l.hostLinks {
		add(false, problem.New(api.RegistryDirSymlinked,
			"%s is a link that only the host can follow; if it leads to a directory, the kubelet will not look for sockets there after its next restart", link))
	}
	return problems
}

// endpointOf follows the kubelet, which takes an empty endpoint for the socket itself.
func endpointOf(item api.PluginSocket) string { return cmp.Or(item.Endpoint, item.Socket) }

// claimOf is what only one socket at a time can register in the kubelet. A DRA driver may run once for each endpoint.
func claimOf(item api.PluginSocket) any {
	if item.Type == api.DRAPlugin {
		return [...]string{string(item.Type), item.Name, endpointOf(item)}
	}
	return [...]string{string(item.Type), item.Name}
}

type group struct {
	first          api.PluginSocket
	sockets, names []string
}

// groupBy groups the sockets that the kubelet could register, which leaves out doctor's test socket.
func (l Listing) groupBy(keyOf func(api.PluginSocket) any) (groups []*group) {
	byKey := map[any]*group{}
	for _, item := range l.Sockets {
		if _, err := plugintype.TraitsOf(item.Type); err != nil || item.Type == "" || item.Name == "" {
			continue
		}
		g := byKey[keyOf(item)]
		if g == nil {
			g = &group{first: item}
			byKey[keyOf(item)], groups = g, append(groups, g)
		}
		g.sockets, g.names = append(g.sockets, item.Socket), append(g.names, item.Name)
	}
	return groups
}
