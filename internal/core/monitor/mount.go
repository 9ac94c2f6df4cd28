package monitor

import (
	"sync"
	"sync/atomic"

	"github.com/registrar/registrar/internal/core/socket/mount"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// socketMount tells when the mount that holds the socket is no longer the host's.
// The socket may still work for us then, but the kubelet uses the host's path.
type socketMount struct {
	address string
	// first is the mount as it was at first use.
	first func() *mount.Dir
	// lost is what check last found, so that a probe need not read the mount table.
	lost atomic.Pointer[api.Problem]
}

func newSocketMount(address string) *socketMount {
	return &socketMount{address: address, first: sync.OnceValue(func() *mount.Dir { return mount.Watch(address) })}
}

// check reads the mount table, and returns nil if the mount is unchanged.
func (m *socketMount) check() (lost *api.Problem) {
	if how := m.first().Lost(); how != "" {
		lost = new(problem.New(api.DriverDirGone, "what is mounted for the driver's socket %s %s", m.address, how))
	}
	m.lost.Store(lost)
	return lost
}
