package health

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/socket/mount"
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
	// change is the latest one that update has judged.
	change string
}

func newSocketDir(config Config) *socketDir {
	mounted := sync.OnceValue(func() *mount.Dir { return mount.Watch(filepath.Dir(config.Address)) })
	return &socketDir{config: config, mounted: mounted}
}

func (d *socketDir) remember() { d.mounted() }

// problem returns nil if the mount is unchanged.
func (d *socketDir) problem() error {
	if how := d.mounted().Lost(); how != "" {
		return problem.New(api.DriverDirGone, "the directory that is mounted for the driver's socket %s %s", d.config.Address, how)
	}
	return nil
}

// update judges a new change of the mount, and says whether there was one. It waits for the MoveCheck.
func (d *socketDir) update(ctx context.Context) bool {
	change, isMove := d.mounted().Change()
	if change == d.change {
		return false
	}
	d.change = change
	harmless := change == "" || isMove && d.config.MoveCheck != nil && d.config.MoveCheck.ConfirmMove(ctx) == nil
	d.lost.Store(!harmless)
	return true
}
