package monitor

import (
	"io/fs"
	"os"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// locate returns the socket's file, or nil if no mode shows that the file is a socket. It fails if a new
// connection would, because the kubelet makes one for each call.
func (c *socketConnector) locate() (fs.FileInfo, error) {
	if !c.isPath {
		return nil, nil
	}
	c.mount.first() // before the plugin can be reported ready, so that every later change counts
	found := c.system.Inspect(c.address)
	if found.Kind == socket.Missing || found.Kind == socket.Dead {
		c.file = nil // whatever listens next is a new start, even if its file looks the same
	}
	switch {
	case found.Kind == socket.Live && socket.IsSocket(found.Info):
		return found.Info, nil
	case found.Kind == socket.Live:
		return nil, nil
	}
	if lost := c.mount.check(); lost != nil {
		return nil, *lost
	}
	return nil, c.explain(found)
}

// explain says why no connection can be made.
func (c *socketConnector) explain(found socket.Finding) api.Problem {
	switch path := c.address; {
	case found.Kind == socket.Missing:
		return problem.New(api.DriverSocketMissing, "there is no socket file at %s", path)
	case found.Kind == socket.NotSocket:
		return problem.New(api.DriverSocketMissing, "there is no socket at %s, but another kind of file", path)
	case found.Kind == socket.Dead:
		return problem.New(api.DriverSocketRefused, "no process is listening on the socket %s", path)
	case socket.IsDenied(found.Err) && c.system.Windows:
		return problem.Denied(problem.New(api.DriverSocketDenied, "permission denied: this container's user may not open the socket %s", path), true)
	case socket.IsDenied(found.Err):
		return problem.New(api.DriverSocketDenied, "permission denied: this container (uid %d) may not open the socket %s", os.Getuid(), path)
	}
	return problem.New(api.DriverSocketRefused, "the socket accepts no connection: %v", found.Err)
}
