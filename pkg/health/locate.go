package health

import (
	"io/fs"
	"os"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/core/socket/keep"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// target is where calls go. Its file is nil where files cannot be compared.
type target struct {
	address string
	file    fs.FileInfo
}

// locate chooses this pod's plugin if that is known, and otherwise whoever listens at the address.
// It fails if the kubelet could not connect to the address.
func (c *socketConnector) locate() (target, error) {
	if !c.isPath {
		return target{address: c.address}, nil
	}
	c.dir.remember() // before the plugin can be reported ready, so that every later change counts
	view := c.look()
	if view.Own != nil && view.PathWorks {
		return target{view.OwnAddress, view.Own}, nil
	}
	// The kubelet makes a new connection for each call, so we test one too.
	found := c.system.Inspect(c.address)
	if found.Kind == socket.Missing || found.Kind == socket.Dead {
		c.target.file = nil // whatever listens next is a new start, even if its file looks the same
	}
	switch {
	case found.Kind != socket.Live:
		return target{}, explainSocket(c.address, found, view)
	case c.ownOnly && view.HadOwn:
		return target{}, problem.New(api.DriverNotStarted,
			"this pod's driver has stopped and has not started again; another pod's driver listens on %s", c.address)
	case c.ownOnly:
		return target{}, problem.New(api.DriverNotStarted, "this pod's driver has not started; another pod's driver listens on %s", c.address)
	case !c.system.TrustMode:
		return target{address: c.address}, nil
	}
	return target{c.address, found.Info}, nil
}

func (c *socketConnector) look() keep.View {
	if c.keeper == nil {
		return keep.View{}
	}
	return c.keeper.Look()
}

// explainSocket says why no connection can be made to path.
func explainSocket(path string, found socket.Finding, view keep.View) api.Problem {
	var p api.Problem
	switch {
	case found.Kind == socket.Missing:
		p = problem.New(api.DriverSocketMissing, "there is no socket file at %s", path)
	case found.Kind == socket.NotSocket:
		return problem.New(api.DriverSocketMissing, "there is no socket at %s, but another kind of file", path)
	case found.Kind == socket.Dead:
		p = problem.New(api.DriverSocketRefused, "no process is listening on the socket %s", path)
	case socket.IsDenied(found.Err):
		return problem.New(api.DriverSocketDenied, "permission denied: this container (uid %d) may not open the socket %s", os.Getuid(), path)
	default:
		return problem.New(api.DriverSocketRefused, "the socket accepts no connection: %v", found.Err)
	}
	if view.Failure == "" {
		return p
	}
	return problem.New(p.Code, "%s; the driver still runs, but another process removed its socket, which cannot be put back: %s",
		p.Message, view.Failure).
		WithFix("Restart the driver. To put a socket back, this container needs its directory mounted without readOnly, " +
			"and has to run as the user that owns the socket.")
}
