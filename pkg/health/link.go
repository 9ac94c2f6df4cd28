package health

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"

	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/socket"
	"github.com/registrar/registrar/internal/socket/watch"
	"github.com/registrar/registrar/pkg/api"
)

// link is the way to the plugin.
type link interface {
	// connect returns a session with whoever listens now, or a Problem.
	connect() (*session, error)
	// changed is raised when connect may have something else to return.
	changed() notify.Signal
	// watch runs until ctx ends, and then closes the link.
	watch(ctx context.Context)
}

// session is one connection to one start of the plugin.
type session struct {
	grpc.ClientConnInterface
	instance  uint64
	connected func() bool
}

// minSessionLife keeps a plugin that hangs up at once from making us spin.
const minSessionLife = 250 * time.Millisecond

var errStopped = errors.New("the monitor has stopped")

type socketLink struct {
	address string
	isPath  bool
	system  socket.System
	signal  notify.Signal

	mu      sync.Mutex
	session *session
	conn    *grpc.ClientConn
	// begun: conn has left its first Idle state, so that another one means it was lost.
	begun bool
	// file is the socket that instance belongs to. It is nil where files cannot be compared.
	file     fs.FileInfo
	instance uint64
	closed   bool
	// loss signals the end of the latest connection. With a timer for each, every signal would breed more.
	loss     *time.Timer
	watching sync.WaitGroup
}

func newSocketLink(address string, isPath bool, system socket.System) *socketLink {
	return &socketLink{address: address, isPath: isPath, system: system, signal: notify.NewSignal()}
}

func (l *socketLink) changed() notify.Signal { return l.signal }

func (l *socketLink) connect() (*session, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errStopped
	}
	file, err := l.checkSocket()
	if err != nil {
		l.hangUp()
		return nil, err
	}
	sameFile := socket.Same(file, l.file)
	if l.session != nil && (sameFile || file == nil) && !l.lost() {
		return l.session, nil
	}

	l.hangUp()
	conn, err := l.dial()
	if err != nil {
		return nil, problem.New(api.DriverSocketRefused, "cannot dial %s: %v", l.address, err)
	}
	// A server may end a connection for its age. Only a new socket file shows a new start.
	if !sameFile {
		l.file = file
		l.instance++
	}
	l.conn, l.begun = conn, false
	l.session = &session{conn, l.instance, func() bool { return conn.GetState() == connectivity.Ready }}
	l.watching.Go(func() { l.signalLoss(conn) })
	return l.session, nil
}

// checkSocket does what the kubelet does before each call: it makes a new connection.
func (l *socketLink) checkSocket() (fs.FileInfo, error) {
	if !l.isPath {
		return nil, nil
	}
	found := l.system.Inspect(l.address)
	if found.Kind == socket.Missing || found.Kind == socket.Dead {
		l.file = nil // whatever listens next is a new start, even if its file looks the same
	}
	switch {
	case found.Kind == socket.Live && l.system.TrustMode:
		return found.Info, nil
	case found.Kind == socket.Live:
		return nil, nil
	case found.Kind == socket.Missing:
		return nil, problem.New(api.DriverSocketMissing, "there is no socket file at %s", l.address)
	case found.Kind == socket.NotSocket:
		return nil, problem.New(api.DriverSocketMissing, "there is no socket at %s, but another kind of file", l.address)
	case found.Kind == socket.Dead:
		return nil, problem.New(api.DriverSocketRefused, "nobody is listening on the socket %s", l.address)
	case socket.IsDenied(found.Err):
		return nil, problem.New(api.DriverSocketDenied, "permission denied: this container (uid %d) may not open the socket %s", os.Getuid(), l.address)
	}
	return nil, problem.New(api.DriverSocketRefused, "the socket accepts no connection: %v", found.Err)
}

func (l *socketLink) dial() (*grpc.ClientConn, error) {
	// A plugin may listen long before it serves. That is slowness, for our own deadlines to judge.
	patient := grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: 2 * maxTimeout})
	if l.isPath {
		return socket.Client(l.address, patient)
	}
	return socket.TargetClient(l.address, patient)
}

func (l *socketLink) lost() bool {
	state := l.conn.GetState()
	return state == connectivity.TransientFailure || state == connectivity.Idle && l.begun
}

func (l *socketLink) signalLoss(conn *grpc.ClientConn) {
	born, forever := time.Now(), context.Background() // closing conn ends every wait
	conn.WaitForStateChange(forever, connectivity.Idle)
	l.mu.Lock()
	l.begun = l.begun || l.conn == conn
	l.mu.Unlock()
	conn.WaitForStateChange(forever, connectivity.Connecting)
	if conn.GetState() == connectivity.TransientFailure {
		return // the call that wanted the connection has failed, and is retried with backoff
	}
	conn.WaitForStateChange(forever, connectivity.Ready)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.loss != nil {
		l.loss.Stop()
	}
	l.loss = time.AfterFunc(time.Until(born.Add(minSessionLife)), l.signal.Raise)
}

// hangUp also ends the calls that are under way.
func (l *socketLink) hangUp() {
	if l.conn != nil {
		_ = l.conn.Close()
		l.conn, l.session = nil, nil
	}
}

func (l *socketLink) watch(ctx context.Context) {
	if l.isPath {
		var seen fs.FileInfo
		isSocket := func(name string) bool { return name == filepath.Base(l.address) }
		watch.Dir(ctx, filepath.Dir(l.address), isSocket, func() {
			file, _ := l.system.Describe(l.address) // nil if it is missing
			if !l.system.TrustMode || !socket.Same(file, seen) && (file != nil || seen != nil) {
				l.dropIfReplaced(file)
				l.signal.Raise()
			}
			seen = file
		})
	}
	<-ctx.Done()
	l.mu.Lock()
	l.closed = true
	l.hangUp()
	l.mu.Unlock()
	l.watching.Wait()
}

// dropIfReplaced frees a call that hangs on a plugin whose socket has gone to another.
func (l *socketLink) dropIfReplaced(file fs.FileInfo) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil && !socket.Same(file, l.file) {
		l.hangUp()
	}
}
