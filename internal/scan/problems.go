package scan

import (
	"cmp"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/plugin"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/pkg/api"
)

// claim is what only one socket at a time can hold in the kubelet.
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

func (r *Report) flagDuplicates() {
	holders := map[claim][]string{}
	var contested []claim
	for _, item := range r.Items {
		if _, err := plugin.KindOf(item.Type); err != nil || item.Name == "" {
			continue // the kubelet registers no such thing, and doctor's test socket is one
		}
		c := claimOf(item)
		if holders[c] = append(holders[c], item.Socket); len(holders[c]) == 2 {
			contested = append(contested, c)
		}
	}
	for _, c := range contested {
		sockets := holders[c]
		r.flag(sockets, problem.New(api.DuplicateDriver, "%d live sockets claim the %s %s: %s",
			len(sockets), c.kind, c.name, strings.Join(sockets, ", ")).
			WithFix("Remove all but one installation of the driver, and then make the one that stays register again."))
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
