package health

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/notify"
	"github.com/registrar/registrar/internal/sidecar/plugin"
	"github.com/registrar/registrar/internal/sidecar/socket"
	"github.com/registrar/registrar/internal/sidecar/socket/mount"
	"github.com/registrar/registrar/internal/sidecar/socket/watch"
	"github.com/registrar/registrar/pkg/api"
)

// connector reaches the plugin. Timing tests replace it.
type connector interface {
	// connect returns a session with whoever listens now, or a Problem.
	connect() (*session, error)
	// changed is raised when connect may have something else to return.
	changed() notify.Signal
	// watch runs until ctx ends, and then closes the connection.
	watch(ctx context.Context)
}

// minSessionLife prevents a busy loop with a plugin that closes every connection at once.
const minSessionLife = 250 * time.Millisecond

var errStopped = errors.New("the monitor has stopped")

type socketConnector struct {
	address string
	isPath  bool
	system  socket.System
	signal  notify.Signal
	// dir is the socket's directory, as it was mounted at first use.
	dir func() *mount.Dir
	// dirLost is what the watch last found, so that a successful connect need not read the mount table.
	dirLost atomic.Bool

	mu      sync.Mutex
	session *session
	conn    *pinnedConn
	// begun: conn has left its first Idle state, so that another one means it was lost.
	begun bool
	// file is the socket that instance belongs to. It is nil where files cannot be compared.
	file     fs.FileInfo
	instance uint64
	closed   bool
	// loss signals the end of the latest connection. With a timer for each, every signal would cause more.
	loss     *time.Timer
	watching sync.WaitGroup
}

func newSocketConnector(address string, isPath bool, system socket.System) *socketConnector {
	dir := sync.OnceValue(func() *mount.Dir { return mount.Watch(filepath.Dir(address)) })
	return &socketConnector{address: address, isPath: isPath, system: system, signal: notify.NewSignal(), dir: dir}
}

func (c *socketConnector) changed() notify.Signal { return c.signal }

func (c *socketConnector) connect() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errStopped
	}
	file, err := c.checkSocket()
	if err != nil || c.dirLost.Load() {
		err = cmp.Or(c.checkDir(), err)
	}
	if err != nil {
		c.disconnect()
		return nil, err
	}
	sameFile := socket.Same(file, c.file)
	if c.session != nil && (sameFile || file == nil) && !c.lost() {
		return c.session, nil
	}

	c.disconnect()
	conn, err := c.dial(file)
	if err != nil {
		return nil, problem.New(api.DriverSocketRefused, "cannot dial %s: %v", c.address, err)
	}
	// A server may end a connection for its age. Only a new socket file shows a new start.
	if !sameFile {
		c.file = file
		c.instance++
	}
	c.conn, c.begun = conn, false
	c.session = &session{conn, c.instance, func() bool { return !conn.replaced.Load() && conn.GetState() == connectivity.Ready }}
	c.watching.Go(func() { c.signalLoss(conn) })
	return c.session, nil
}

// checkSocket does what the kubelet does before each call: it makes a new connection.
func (c *socketConnector) checkSocket() (fs.FileInfo, error) {
	if !c.isPath {
		return nil, nil
	}
	c.dir() // records the mount before the plugin can be reported ready, so that every later change counts
	found := c.system.Inspect(c.address)
	if found.Kind == socket.Missing || found.Kind == socket.Dead {
		c.file = nil // whatever listens next is a new start, even if its file looks the same
	}
	switch {
	case found.Kind == socket.Live && c.system.TrustMode:
		return found.Info, nil
	case found.Kind == socket.Live:
		return nil, nil
	case found.Kind == socket.Missing:
		return nil, problem.New(api.DriverSocketMissing, "there is no socket file at %s", c.address)
	case found.Kind == socket.NotSocket:
		return nil, problem.New(api.DriverSocketMissing, "there is no socket at %s, but another kind of file", c.address)
	case found.Kind == socket.Dead:
		return nil, problem.New(api.DriverSocketRefused, "no process is listening on the socket %s", c.address)
	case socket.IsDenied(found.Err):
		return nil, problem.New(api.DriverSocketDenied, "permission denied: this container (uid %d) may not open the socket %s", os.Getuid(), c.address)
	}
	return nil, problem.New(api.DriverSocketRefused, "the socket accepts no connection: %v", found.Err)
}

// checkDir fails even if the socket still works for us, because the kubelet uses the host's path.
func (c *socketConnector) checkDir() error {
	if !c.isPath {
		return nil
	}
	if how := c.dir().Lost(); how != "" {
		return problem.New(api.DriverDirGone, "the directory that is mounted for the driver's socket %s %s", c.address, how)
	}
	return nil
}

// dial returns a client for the process that listens on file. Without a file, it is for the first process that it reaches.
func (c *socketConnector) dial(file fs.FileInfo) (conn *pinnedConn, err error) {
	var connections atomic.Int64
	conn = &pinnedConn{isSameProcess: func() bool {
		if file == nil {
			return connections.Add(1) == 1
		}
		now, _ := c.system.Describe(c.address) // nil if it is missing
		return socket.Same(file, now)
	}}
	newClient := socket.TargetClient
	if c.isPath {
		newClient = socket.Client
	}
	// A plugin may listen long before it serves. The deadline of each call decides whether that is too slow.
	waitLong := grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: 2 * plugin.KubeletCallTimeout}
	conn.ClientConn, err = newClient(c.address, grpc.WithConnectParams(waitLong), grpc.WithStatsHandler(conn))
	return conn, err
}

func (c *socketConnector) lost() bool {
	state := c.conn.GetState()
	return c.conn.replaced.Load() || state == connectivity.TransientFailure || state == connectivity.Idle && c.begun
}

func (c *socketConnector) signalLoss(conn *pinnedConn) {
	created, forever := time.Now(), context.Background() // closing conn ends every wait
	conn.WaitForStateChange(forever, connectivity.Idle)
	c.mu.Lock()
	c.begun = c.begun || c.conn == conn
	c.mu.Unlock()
	conn.WaitForStateChange(forever, connectivity.Connecting)
	if conn.GetState() == connectivity.TransientFailure {
		return // the call that wanted the connection has failed, and is retried with backoff
	}
	conn.WaitForStateChange(forever, connectivity.Ready)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loss != nil {
		c.loss.Stop()
	}
	c.loss = time.AfterFunc(time.Until(created.Add(minSessionLife)), c.signal.Raise)
}

// disconnect also ends the calls that are under way.
func (c *socketConnector) disconnect() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn, c.session = nil, nil
	}
}

func (c *socketConnector) watch(ctx context.Context) {
	if c.isPath {
		var seen fs.FileInfo
		isSocket := func(name string) bool { return name == filepath.Base(c.address) }
		watch.Dir(ctx, filepath.Dir(c.address), isSocket, func() {
			file, _ := c.system.Describe(c.address) // nil if it is missing
			if !c.system.TrustMode || !socket.Same(file, seen) && (file != nil || seen != nil) {
				c.dropIfReplaced(file)
				c.signal.Raise()
			}
			seen = file
			if lost := c.dir().Lost() != ""; c.dirLost.Swap(lost) != lost {
				c.signal.Raise()
			}
		})
	}
	<-ctx.Done()
	c.mu.Lock()
	c.closed = true
	c.disconnect()
	c.mu.Unlock()
	c.watching.Wait()
}

// dropIfReplaced ends the calls on a process whose socket another one has taken.
func (c *socketConnector) dropIfReplaced(file fs.FileInfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file != nil && !socket.Same(file, c.file) {
		c.disconnect()
	}
}
