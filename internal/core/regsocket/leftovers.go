package regsocket

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/core/socket"
)

// RemoveLeftovers removes the dead registration sockets that an earlier run for endpoint left in dir, and returns
// their paths. ownPath is our socket's path, or empty if it depends on a name that the driver has not given yet.
func (sys System) RemoveLeftovers(dir, endpoint, ownPath string) (removed []string) {
	entries, _ := os.ReadDir(dir) // Create reports a directory that cannot be used
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if sys.removeLeftover(path, endpoint, path == ownPath) {
			removed = append(removed, path)
		}
	}
	return removed
}

func (sys System) removeLeftover(path, endpoint string, isOwnPath bool) bool {
	slot := slotFor(path)
	if !linksTo(path, slot) {
		return isOwnPath && sys.Inspect(path).Kind == socket.Dead && sys.Remove(path) == nil
	}
	private := privateSockets(slot)
	ours := isOwnPath || slices.ContainsFunc(private, func(name string) bool { return strings.HasPrefix(name, privatePrefix(slot, endpoint)) })
	slotIsDead := func() bool { return sys.Inspect(slot).Kind == socket.Dead }
	// The second look is for a standby that has renamed its private socket to the slot in the meantime.
	return ours && slotIsDead() && len(sys.RemoveStale(private)) == 0 && slotIsDead() && sys.removeLinkAndSlot(path) == nil
}
