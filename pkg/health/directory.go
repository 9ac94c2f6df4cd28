package health

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/registrar/registrar/internal/core/socket/mount"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// socketDir tells when the socket's directory is no longer the host's. The socket
// may still work for us then, but the kubelet uses the host's path.
type socketDir struct {
	config Config
	// mounted is the directory as it was mounted at first use.
	mounted func() *mount.Dir
	// lost is what update last found, so that a successful connect need not read the mount table.
	lost atomic.Bool
	// change is the latest one that update has seen. endCheck ends the MoveCheck for it, and waits for that.
	change   string
	endCheck func()
}

func newSocketDir(config Config) *socketDir {
	mounted := sync.OnceValue(func() *mount.Dir { return mount.Watch(filepath.Dir(config.Address)) })
	return &socketDir{config: config, mounted: mounted, endCheck: func() {}}
}

func (d *socketDir) remember() { d.mounted() }

// problem returns nil if the mount is unchanged.
func (d *socketDir) problem() error {
	if how := d.mounted().Lost(); how != "" {
		return problem.New(api.DriverDirGone, "the directory that is mounted for the driver's socket %s %s", d.config.Address, how)
	}
	return nil
}

// update judges a new change of the mount, and calls judged when it has. A MoveCheck may take long, so it runs beside.
func (d *socketDir) update(ctx context.Context, judged func()) {
	change, isMove := d.mounted().Change()
	if change == d.change {
		return
	}
	d.endCheck()
	d.change = change
	ask := isMove && d.config.MoveCheck != nil
	d.lost.Store(change != "" && !ask)
	judged()
	if !ask {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	var checking sync.WaitGroup
	d.endCheck = func() {
		cancel()
		checking.Wait()
	}
	checking.Go(func() {
		if d.config.MoveCheck.ConfirmMove(ctx) != nil && ctx.Err() == nil {
			d.lost.Store(true)
			judged()
		}
	})
}
