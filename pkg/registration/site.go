package registration

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/internal/socket/watch"
	"github.com/registrar/registrar/pkg/api"
)

// site is the registration socket's path, with everything that touches files or sockets.
// The machine decides, and the site acts. Only follow may be called concurrently.
type site interface {
	inspect(ctx context.Context) occupant
	// publish makes the path ours, such that the kubelet sees a new socket. Its error is a Problem.
	publish() error
	// takeOver makes the path ours without the kubelet noticing, if the site can.
	takeOver() error
	// announce shows the kubelet a new socket and leaves the path with its holder, if the site can.
	announce()
	follow(ctx context.Context, report func(peerNews))
	// close removes what is ours and nobody else needs.
	close() error
}

// occupant is what is at the path.
type occupant struct {
	kind occupantKind
	// linked: the path is our link, so a socket behind it belongs to one of our sidecars.
	linked bool
	// accepting is false for a socket that we could not connect to, and that may be live all the same.
	accepting bool
	// A socket is known by its file or, where files cannot be compared, by the instance that answers.
	file     fs.FileInfo
	instance string
}

type occupantKind int

const (
	nothing occupantKind = iota
	ourSocket
	deadSocket
	otherSocket
	otherFile
)

func (o occupant) is(other occupant) bool {
	return o.instance == other.instance && (o.file == nil && other.file == nil || socket.Same(o.file, other.file))
}

func occupantOf(found socket.Finding) occupant {
	switch found.Kind {
	case socket.Missing:
		return occupant{kind: nothing}
	case socket.NotSocket:
		return occupant{kind: otherFile}
	case socket.Dead:
		return occupant{kind: deadSocket}
	default:
		return occupant{kind: otherSocket, accepting: found.Kind == socket.Live}
	}
}

func openNativeSite(path string, desk *desk) site {
	if runtime.GOOS == "linux" && len(namesFor(path, desk.instance).private) <= socket.MaxPath {
		return openLinkedSite(path, desk)
	}
	return openDirectSite(path, desk, socket.Native())
}

// siteBase is what both kinds of site have: a server, and a watch on the directory.
type siteBase struct {
	path     string
	desk     *desk
	server   *socket.Server
	listener net.Listener
	sawDir   bool

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

func (s *siteBase) open(path string, desk *desk, alsoWatch string) {
	s.path, s.desk, s.server = path, desk, newServer(desk)
	ctx, cancel := context.WithCancel(context.Background())
	s.stopWatching = cancel
	matters := func(name string) bool { return name == filepath.Base(path) || name == alsoWatch }
	s.watching.Go(func() { watch.Dir(ctx, filepath.Dir(path), matters, desk.pathChanged.Raise) })
}

// listen replaces the listener. Connections that the old one accepted stay open.
func (s *siteBase) listen(path string) (err error) {
	s.stopListening()
	s.listener, err = s.server.Listen(path)
	s.sawDir = s.sawDir || err == nil
	return err
}

func (s *siteBase) stopListening() {
	if s.listener != nil {
		_ = s.listener.Close()
		s.listener = nil
	}
}

func (s *siteBase) follow(ctx context.Context, report func(peerNews)) {
	followPeer(ctx, s.path, report)
}

func (s *siteBase) shutDown() {
	s.stopListening() // first, so that a peer which sees us hang up finds the socket dead
	s.stopWatching()
	s.server.Stop()
	s.watching.Wait()
}

// explain turns a failure to publish into a Problem.
func (s *siteBase) explain(err error) error {
	if err == nil {
		return nil
	}
	dir := filepath.Dir(s.path)
	info, statErr := os.Stat(dir)
	dirMissing := errors.Is(statErr, fs.ErrNotExist)
	_, inBind := errors.AsType[*net.OpError](err)
	switch {
	case dirMissing && !s.sawDir, statErr == nil && !info.IsDir():
		return problem.New(api.WrongRegistryDir, "there is no directory %s in this container, so the kubelet's registry is not mounted there", dir)
	case dirMissing, inBind && errors.Is(err, fs.ErrNotExist): // a mount outlives its directory, and can hold nothing new
		return problem.New(api.RegistryDirGone, "the registry directory %s has been deleted", dir)
	}
	return problem.New(api.RegistryDirUnwritable, "cannot create the registration socket in %s: %v", dir, err)
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
