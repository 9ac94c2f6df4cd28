package registration

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/registrar/registrar/internal/socket"
)

// linkedSite is the Linux strategy. The kubelet ignores dot names, and acts only when the public name is made or removed:
//
//	disk.example.com-reg.sock -> .reg-1a2b3c4d   the public name, a symlink to the slot
//	.reg-1a2b3c4d                                the slot, a hard link to its holder's socket
//	.reg-1a2b3c4d-9f8e7d6c                       one private socket for each running process
//
// Replacing the link makes the kubelet register afresh. Replacing the slot hands over unseen.
// The link is made after the slot and removed before it, since a dangling link would stop upstream's bind.
type linkedSite struct {
	siteBase
	linkedNames
	system socket.System
	bound  fs.FileInfo // our private socket, whose inode cannot be reused while we listen
}

// linkedNames are shared between releases: see docs/handover.md.
type linkedNames struct{ slot, private string }

// stagingSuffix, after a private name, marks a link that is about to be renamed into place.
const stagingSuffix = ".new"

func namesFor(path, instance string) linkedNames {
	// A hash, because a name that merely fits as a public name would not with a dot and an instance.
	sum := sha256.Sum256([]byte(filepath.Base(path)))
	slot := filepath.Join(filepath.Dir(path), ".reg-"+hex.EncodeToString(sum[:4]))
	return linkedNames{slot: slot, private: slot + "-" + instance}
}

func openLinkedSite(path string, desk *desk) site {
	s := &linkedSite{linkedNames: namesFor(path, desk.instance), system: socket.Native()}
	s.open(path, desk, filepath.Base(s.slot))
	return s
}

func (s *linkedSite) inspect(context.Context) occupant {
	slot, slotErr := os.Lstat(s.slot)
	public, publicErr := os.Lstat(s.path)
	linked := s.isOurLink(s.path)
	switch {
	case slotErr == nil && !s.system.CouldBeSocket(slot), publicErr == nil && !linked && !s.system.CouldBeSocket(public):
		return occupant{kind: otherFile}
	case publicErr != nil, linked && slotErr != nil:
		return occupant{kind: nothing}
	case linked && os.SameFile(slot, s.bound):
		return occupant{kind: ourSocket}
	}
	// Each look goes by one Lstat, taken before the dial. If the file changes in between, its event brings another look.
	target, file := s.path, public
	if linked {
		target, file = s.slot, slot
	}
	found := occupantOf(s.system.Inspect(target))
	found.linked, found.file = linked, file
	return found
}

func (s *linkedSite) publish() error {
	err := s.takeOver()
	if err == nil {
		err = s.link()
	}
	return s.explain(err)
}

func (s *linkedSite) takeOver() error {
	if !s.isBoundAt(s.private) {
		if err := s.bind(); err != nil {
			return err
		}
	}
	s.sweep()
	if s.isBoundAt(s.slot) {
		return nil
	}
	return s.replace(s.slot, func(staging string) error { return os.Link(s.private, staging) })
}

func (s *linkedSite) announce() {
	if s.isOurLink(s.path) {
		_ = s.link() // the holder reports a directory that cannot be written
	}
}

// close leaves the link and the slot in place if another process is there to take over. Each of two
// that stop together removes its private socket before it looks for the other's, so at least one cleans up.
func (s *linkedSite) close() error {
	defer s.shutDown()
	var errs []error
	if s.isBoundAt(s.private) {
		errs = append(errs, removeIfPresent(s.private))
	}
	s.stopListening() // so that a live slot is another's
	if s.sweep() > 0 || s.system.Inspect(s.slot).Kind == socket.Live {
		return errors.Join(errs...)
	}
	if s.isOurLink(s.path) {
		if err := removeIfPresent(s.path); err != nil {
			return err
		}
	}
	if slot, err := os.Lstat(s.slot); err == nil && s.system.CouldBeSocket(slot) {
		errs = append(errs, removeIfPresent(s.slot))
	}
	return errors.Join(errs...)
}

func (s *linkedSite) bind() (err error) {
	s.bound = nil
	if err := s.listen(s.private); err != nil {
		return err
	}
	s.bound, err = os.Lstat(s.private)
	return err
}

func (s *linkedSite) link() error {
	return s.replace(s.path, func(staging string) error { return os.Symlink(filepath.Base(s.slot), staging) })
}

// replace puts a new link at path in one step.
func (s *linkedSite) replace(path string, makeLink func(staging string) error) error {
	staging := s.private + stagingSuffix
	if err := makeLink(staging); err != nil {
		return err
	}
	if err := os.Rename(staging, path); err != nil {
		return errors.Join(err, removeIfPresent(staging))
	}
	return nil
}

// sweep removes what killed processes left, and counts the private sockets that are live.
func (s *linkedSite) sweep() int {
	dir, prefix := filepath.Dir(s.slot), filepath.Base(s.slot)+"-"
	for _, staging := range socket.Family(dir, prefix, stagingSuffix) {
		ownerGone := s.system.Inspect(strings.TrimSuffix(staging, stagingSuffix)).Kind != socket.Live
		if ownerGone && (s.isOurLink(staging) || s.system.Inspect(staging).Kind == socket.Dead) {
			_ = os.Remove(staging) // the next sweep tries again
		}
	}
	return len(s.system.Sweep(socket.Family(dir, prefix, "")))
}

func (s *linkedSite) isOurLink(path string) bool {
	target, err := os.Readlink(path)
	return err == nil && target == filepath.Base(s.slot)
}

func (s *linkedSite) isBoundAt(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && os.SameFile(info, s.bound)
}
