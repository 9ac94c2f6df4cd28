// Package link is the endpoint as a symlink to one pod's driver, so that two pods can run on a node during an update:
//
//	csi.sock -> 7c9e66-csi.sock   the endpoint, which the kubelet dials for each call
//	1b4f0e-csi.sock               the old pod's driver
//	7c9e66-csi.sock               the new pod's driver
//
// This package only looks and acts. Package registration decides when the link moves.
package link

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/registrar/registrar/internal/core/socket"
)

// Link is the endpoint at Path, and this pod's Driver, whose socket is in the same directory.
type Link struct{ Path, Driver string }

// Kind is what the kubelet finds at the endpoint.
type Kind int

// The kinds.
const (
	Unused      Kind = iota // the sidecar keeps no link
	Vacant                  // nothing, or nothing that listens
	OwnDriver               // our link, and our driver listens
	OwnDead                 // our link, and our driver has ended
	OtherLink               // another pod's link, and its driver listens, or may
	OtherSocket             // a socket that a process has bound there, and on which it listens, or may
	OtherFile               // neither a socket nor a link of this kind, so it must not be replaced
)

// Inspect reports what is at the endpoint now.
func (l Link) Inspect() Kind {
	target, _ := os.Readlink(l.Path) // empty for anything but a link
	found, own := socket.Native().Inspect(l.Path).Kind, target == filepath.Base(l.Driver)
	if found == socket.NotSocket && target != "" {
		if _, err := os.Stat(l.Path); errors.Is(err, fs.ErrNotExist) {
			found = socket.Missing // Inspect has described the dangling link itself
		}
	}
	switch listens := found == socket.Live || found == socket.Unreachable; {
	case found == socket.NotSocket, strings.Contains(target, "/"):
		return OtherFile
	case own && listens:
		return OwnDriver
	case own:
		return OwnDead
	case listens && target != "":
		return OtherLink
	case listens:
		return OtherSocket
	}
	return Vacant
}

// Point makes the endpoint lead to our driver. A rename does that in one step, so that no dial fails.
func (l Link) Point() error {
	dir, name := filepath.Split(l.Driver)
	next := dir + "." + name + ".link"
	if target, _ := os.Readlink(next); target == name {
		_ = os.Remove(next) // a killed process has left it
	}
	if err := os.Symlink(name, next); err != nil {
		return err
	}
	if err := os.Rename(next, l.Path); err != nil {
		return errors.Join(err, os.Remove(next))
	}
	return nil
}

// Remove takes the link away. It leaves a socket that a driver has bound there.
func (l Link) Remove() error {
	if target, err := os.Readlink(l.Path); err != nil || strings.Contains(target, "/") {
		return nil
	}
	if err := os.Remove(l.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveDeadSockets removes what the drivers of this and earlier pods have left, since no later driver binds those names.
// Such a name is ours with another pod's prefix, and perhaps with a suffix for the driver's second socket.
func (l Link) RemoveDeadSockets() {
	dir, endpoint := filepath.Split(l.Path)
	prefix, ok := strings.CutSuffix(filepath.Base(l.Driver), endpoint)
	if !ok {
		return
	}
	entries, _ := os.ReadDir(dir) // Point reports a directory that cannot be used
	var sockets []string
	for _, entry := range entries {
		if name := entry.Name(); entry.Type() == fs.ModeSocket && strings.Index(name, endpoint) == len(prefix) {
			sockets = append(sockets, dir+name)
		}
	}
	socket.Native().RemoveStale(sockets)
}
