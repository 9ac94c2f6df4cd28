package regsocket

import (
	"context"
	"os"
	"slices"
)

// HasStandby says whether an earlier sidecar of ours waits for the registration socket at path, and would advertise the
// same plugin there. One that is frozen, runs as another user or has other settings could not keep the registration.
func (sys System) HasStandby(ctx context.Context, path string, plugin Info) bool {
	slot := slotFor(path)
	owner, err := sys.Lstat(slot)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(privateSockets(slot), func(private string) bool {
		// A newer sidecar takes the path as soon as it can, so one that still waits is held back by a fault.
		if file, err := sys.Lstat(private); err != nil || os.SameFile(file, owner) || file.ModTime().After(owner.ModTime()) {
			return false
		}
		// The link to a replaced node-driver-registrar has such a name too, and gives no instance.
		info, instance, err := askOnce(ctx, private, peerTimeout)
		return err == nil && instance != "" && info.Equal(plugin)
	})
}
