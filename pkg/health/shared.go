package health

import (
	"context"
	"io/fs"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// otherPlugin is the process that has the address while calls go to this pod's plugin.
// The kubelet calls that one, which is right for our successor or predecessor, and wrong for another driver.
type otherPlugin struct {
	// file is nil if there is no such process.
	file     fs.FileInfo
	answered bool
	name     string
}

func (o otherPlugin) isPending() bool { return o.file != nil && !o.answered }

// conflict returns nil unless the other process has a name that is not ours.
func (o otherPlugin) conflict(address, ownName string) error {
	if o.name == "" || o.name == ownName {
		return nil
	}
	return problem.New(api.EndpointShared,
		"the driver at %s is now %s, and was %s: two installations share this socket, or the driver was renamed", address, o.name, ownName)
}

// identifyOther asks each such process for its name, until it has answered.
func (m *Monitor) identifyOther(ctx context.Context) {
	if file := m.connector.other(); !socket.Same(file, m.other.file) {
		m.other = otherPlugin{file: file}
	}
	if !m.other.isPending() {
		return
	}
	conn, err := socket.Client(m.config.Address)
	if err != nil {
		return
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	identity, err := m.kind.Identify(ctx, conn)
	m.other.answered, m.other.name = err == nil, identity.Name
}
