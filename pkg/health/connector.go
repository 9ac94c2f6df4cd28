package health

import (
	"cmp"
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
	"github.com/registrar/registrar/internal/core/socket/keep"
	"github.com/registrar/registrar/internal/core/socket/watch"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// connector reaches the plugin. Timing tests replace it.
type connector interface {
	// connect returns a session with whoever listens now, or a Problem.
	connect() (*session, error)
	// other returns the socket at the address, if calls go to another one.
	other() fs.FileInfo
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
	dir     *socketDir
	// keeper is nil if calls always follow the address. With ownOnly they never do.
	keeper  *keep.Keeper
	ownOnly bool

	mu      sync.Mutex
	session *session
	conn    *pinnedConn
	// begun: conn has left its first Idle state, so that another one means it was lost.
	begun bool
	// target is the socket that instance belongs to.
	target   target
	instance uint64
	closed   bool
	// loss signals the end of the latest connection. With a timer for each, every signal would cause more.
	loss     *time.Timer
	watching sync.WaitGroup
}

func newSocketConnector(config Config, isPath bool, system socket.System) *socketConnector {
	c := &socketConnector{address: config.Address, isPath: isPath, system: system, signal: notify.NewSignal()}
	c.dir = newSocketDir(config)
	if isPath && (config.KeepSocket || config.DriverInPod) {
		findOwn := config.DriverInPod || !config.PodStarted.IsZero()
		c.keeper = keep.New(keep.Config{Path: c.address, FindOwn: findOwn, PodStarted: config.PodStarted, OnChange: c.signal.Raise})
		c.ownOnly = config.DriverInPod && c.keeper != nil
	}
	return c
}

func (c *socketConnector) changed() notify.Signal { return c.signal }

func (c *socketConnector) other() fs.FileInfo {
	if c.keeper != nil {
		if view := c.keeper.Last(); view.Own != nil {
			return view.Other
		}
	}
	return nil
}

func (c *socketConnector) connect() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errStopped
	}
	to, err := c.locate()
	if err != nil || c.dir.lost.Load() {
		err = cmp.Or(c.dir.problem(), err)
	}
	if err != nil {
		c.disconnect()
		return nil, err
	}
	sameFile := socket.Same(to.file, c.target.file)
	if c.session != nil && (sameFile || to.file == nil) && to.address == c.target.address && !c.lost() {
		return c.session, nil
	}

	c.disconnect()
	conn, err := c.dial(to)
	if err != nil {
		return nil, problem.New(api.DriverSocketRefused, "cannot dial %s: %v", c.address, err)
	}
	// A server may end a connection for its age. Only a new socket file shows a new start.
	if !sameFile {
		c.instance++
	}
	c.target, c.conn, c.begun = to, conn, false
	c.session = &session{conn, c.instance, func() bool { return !conn.replaced.Load() && conn.GetState() == connectivity.Ready }}
	c.watching.Go(func() { c.signalLoss(conn) })
	return c.session, nil
}

// dial returns a client for the process that listens on the target's file. Without a file, it is for the first process that it reaches.
func (c *socketConnector) dial(to target) (conn *pinnedConn, err error) {
	var connections atomic.Int64
	conn = &pinnedConn{isSameProcess: func() bool {
		if to.file == nil {
			return connections.Add(1) == 1
		}
		now, _ := c.system.Describe(to.address) // nil if it is missing
		return socket.Same(to.file, now)
	}}
	newClient := socket.TargetClient
	if c.isPath {
		newClient = socket.Client
	}
	// A plugin may listen long before it serves. The deadline of each call decides whether that is too slow.
	waitLong := grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: 2 * plugin.KubeletCallTimeout}
	conn.ClientConn, err = newClient(to.address, grpc.WithConnectParams(waitLong), grpc.WithStatsHandler(conn))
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
	if c.keeper != nil {
		c.watching.Go(func() { c.keeper.Run(ctx) })
	}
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
	isSocket := func(name string) bool {
		return name == filepath.Base(c.address) || c.keeper != nil && c.keeper.IsLink(name)
	}
	watch.Dir(ctx, filepath.Dir(c.address), isSocket, func() {
		c.look()
		file, _ := c.system.Describe(c.address) // nil if it is missing
		if !c.system.TrustMode || !socket.Same(file, seen) && (file != nil || seen != nil) {
			c.dropIfReplaced(file)
			c.signal.Raise()
		}
		seen = file
		c.dir.update(ctx, c.signal.Raise)
	})
	c.dir.endCheck()
}

// dropIfReplaced ends the calls on a process whose socket another one has taken, unless that process is this pod's.
func (c *socketConnector) dropIfReplaced(file fs.FileInfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.target.address == c.address && c.target.file != nil && !socket.Same(file, c.target.file) {
		c.disconnect()
	}
}
