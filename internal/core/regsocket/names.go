package regsocket

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/registrar/registrar/internal/core/socket"
)

// The file names of the linked strategy are shared between releases: see docs/handover.md.
const (
	idLen = 8
	// tagLen of a private socket's digits come from the endpoint, and the rest are random.
	tagLen = 5
)

// slotFor uses a hash, because a name that just fits as a public name would not fit with a dot and an ID.
func slotFor(path string) string {
	return filepath.Join(filepath.Dir(path), ".reg-"+hash(filepath.Base(path))[:idLen])
}

// privatePrefix starts the name of every private socket for an endpoint. It lets
// a sidecar recognize its files after a reboot, before the driver has given its name.
func privatePrefix(slot, endpoint string) string { return slot + "-" + hash(endpoint)[:tagLen] }

func newPrivateName(slot, endpoint string) string {
	return privatePrefix(slot, endpoint) + socket.NewID()[tagLen:]
}

// privateSockets lists the private sockets of every sidecar for a slot.
func privateSockets(slot string) []string {
	return socket.ListWithID(filepath.Dir(slot), filepath.Base(slot)+"-", "")
}

func linksTo(path, slot string) bool {
	target, err := os.Readlink(path)
	return err == nil && target == filepath.Base(slot)
}

func hash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}
