package monitor

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/connectivity"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/core/socket/watch"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// connector reaches the plugin. Timing tests replace it.
type connector interface {
	// connect returns a session with whoever listens now, or a Problem.
	connect() (*session, error)
	// lostMount is nil unless the kubelet may no longer find the socket that we reach.
	lostMount() *api.Problem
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
	mount   *socketMount

	mu      sync.Mutex
	session *session
	conn    *pinnedConn
	// begun is true once conn has left its first Idle state. Another Idle state then means that the connection was lost.
	begun bool
	// file is the socket that instance belongs to, or nil where files cannot be compared.
	file     fs.FileInfo
	instance uint64
	closed   bool
	// loss signals the end of the latest connection. With a timer for each, every signal would cause more.
	loss     *time.Timer
	watching sync.WaitGroup
}

func newSocketConnector(address string, isPath bool, system socket.System) *socketConnector {
	return &socketConnector{address: address, isPath: isPath, system: system, signal: notify.NewSignal(), mount: newSocketMount(address)}
}

func (c *socketConnector) changed() notify.Signal { return c.signal }

func (c *socketConnector) lostMount() *api.Problem { return c.mount.lost.Load() }

func (c *socketConnector) connect() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errStopped
	}
	file, err := c.locate()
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
		c.instance++
	}
	c.file, c.conn, c.begun = file, conn, false
	c.session = &session{conn, c.instance, func() bool { return !conn.replaced.Load() && conn.GetState() == connectivity.Ready }}
	c.watching.Go(func() { c.signalLoss(conn) })
	return c.session, nil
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
		c.watchDir(ctx)
	}
	<-ctx.Done()
	c.mu.Lock()
	c.closed = true
	c.disconnect()
	c.mu.Unlock()
	c.watching.Wait()
}

func (c *socketConnector) watchDir(ctx context.Context) {
	var seen fs.FileInfo
	watch.Dir(ctx, filepath.Dir(c.address), func(name string) bool { return name == filepath.Base(c.address) }, func() {
		file, _ := c.system.Describe(c.address) // nil if it is missing
		if c.system.Windows && !socket.IsSocket(file) || !socket.Same(file, seen) && (file != nil || seen != nil) {
			c.dropIfReplaced(file)
			c.signal.Raise()
		}
		seen = file
		if c.mount.check() != nil {
			c.signal.Raise()
		}
	})
}

// dropIfReplaced ends the calls on a process whose socket another one has taken.
func (c *socketConnector) dropIfReplaced(file fs.FileInfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file != nil && !socket.Same(file, c.file) {
		c.disconnect()
	}
}
