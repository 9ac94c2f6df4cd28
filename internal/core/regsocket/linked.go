package regsocket

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/core/socket"
)

// linkedSocket is the Linux strategy. The kubelet ignores dot names, and acts only when the public name is created or removed:
//
//	disk.example.com-reg.sock -> .reg-1a2b3c4d   the public name, a symlink to the slot
//	.reg-1a2b3c4d                                the slot, a hard link to its owner's socket
//	.reg-1a2b3c4d-9f8e7d6c                       one private socket for each running process
//
// A new public name makes the kubelet register again. A new slot hands over, and the kubelet does not notice.
// The public name is created after the slot and removed before it, because upstream cannot bind over a dangling link.
// There are no temporary names, because the kubelet logs an error for a new file that is gone when it looks.
type linkedSocket struct {
	server
	slot, private string
	// bound is our private socket, whose inode cannot be reused while we listen.
	bound fs.FileInfo
	// replaced is a hard link to the socket of the upstream registrar that Create replaced, for GiveBack.
	replaced string
}

func openLinked(sys System, path string, service *Service) Socket {
	s := &linkedSocket{slot: slotFor(path)}
	s.start(sys, path, service, func(name string) bool { return strings.HasPrefix(name, filepath.Base(s.slot)) })
	return s
}

func (s *linkedSocket) Inspect(context.Context) PathState {
	slot, slotErr := s.sys.Lstat(s.slot)
	public, publicErr := s.sys.Lstat(s.path)
	target, linkErr := os.Readlink(s.path)
	linked := target == filepath.Base(s.slot)
	if errors.Is(linkErr, fs.ErrNotExist) {
		publicErr = linkErr // a link that was removed just now is not another's file
	}
	// Each result goes by one Lstat, taken before the dial. If the file changes in between, its event causes another Inspect.
	switch {
	case slotErr == nil && !s.sys.CouldBeSocket(slot), publicErr == nil && !linked && !s.sys.CouldBeSocket(public):
		return PathState{Kind: OtherFile}
	case publicErr != nil, linked && slotErr != nil:
		return PathState{Kind: Missing, Reserved: s.othersRun()}
	case linked && os.SameFile(slot, s.bound):
		return PathState{Kind: OwnSocket}
	case linked:
		return s.inspectSlot(slot)
	}
	found := stateOf(s.sys.Inspect(s.path))
	found.file = public
	return found
}

func (s *linkedSocket) inspectSlot(slot fs.FileInfo) PathState {
	found := stateOf(s.sys.Inspect(s.slot))
	// We cannot dial another user's socket, but its owner removes the private name when it exits.
	if found.Denied && !slices.ContainsFunc(privateSockets(s.slot), func(path string) bool { return s.isAt(path, slot) }) {
		found = PathState{Kind: DeadSocket}
	}
	found.Linked, found.file = true, slot
	found.Reserved = found.Kind == DeadSocket && s.othersRun()
	return found
}

// othersRun looks at the slot last, because in the middle of TakeOver a running sidecar has no other name.
func (s *linkedSocket) othersRun() bool {
	return slices.ContainsFunc(append(privateSockets(s.slot), s.slot), func(path string) bool {
		return path != s.replaced && !s.isAt(path, s.bound) && s.sys.Inspect(path).Kind == socket.Live
	})
}

func (s *linkedSocket) Create() error {
	err := s.create()
	// A peer that creates the path at the same moment is no fault of the directory.
	if errors.Is(err, fs.ErrExist) && s.Inspect(context.Background()).Kind != OtherFile {
		err = s.create()
	}
	return s.explain(err)
}

func (s *linkedSocket) create() error {
	if err := s.bind(); err != nil {
		return err
	}
	s.removeStale()
	if !linksTo(s.path, s.slot) && s.sys.Inspect(s.path).Kind == socket.Live {
		s.forgetReplaced()
		s.replaced = s.slot + "-" + socket.NewID()
		_ = s.sys.Link(s.path, s.replaced) // without this link, GiveBack only frees the path
	}
	if err := s.sys.removeIfPresent(s.path); err != nil {
		return err
	}
	if !s.isAt(s.slot, s.bound) {
		if err := s.sys.removeIfPresent(s.slot); err != nil {
			return err
		}
		if err := s.sys.Link(s.private, s.slot); err != nil {
			return err
		}
	}
	return s.sys.Symlink(filepath.Base(s.slot), s.path)
}

func (s *linkedSocket) Reserve() { _ = s.bind() } // TakeOver and Create try again

func (s *linkedSocket) TakeOver() error {
	if err := s.bind(); err != nil {
		return s.explain(err)
	}
	s.removeStale()
	// Only a rename replaces the slot in one step.
	if err := s.sys.Rename(s.private, s.slot); err != nil {
		return s.explain(err)
	}
	// If a third process took the slot in between, the new link is to its socket.
	if s.sys.Link(s.slot, s.private) == nil && !s.isAt(s.private, s.bound) {
		_ = s.sys.Remove(s.private)
	}
	return nil
}

func (s *linkedSocket) Recreate() {
	// If a step fails, the owner finds the path missing and repairs it.
	if linksTo(s.path, s.slot) && s.sys.Remove(s.path) == nil {
		_ = s.sys.Symlink(filepath.Base(s.slot), s.path)
	}
}

// GiveBack puts upstream's socket back, because upstream never creates it again. Our own sidecars repair a missing path.
func (s *linkedSocket) GiveBack() error {
	if s.replaced != "" && s.sys.Rename(s.replaced, s.path) == nil {
		return nil
	}
	return s.Withdraw()
}

// Close leaves the public name and the slot in place if another process is there to take over. Each of two
// that stop together removes its private socket before it looks for the other's, so at least one cleans up.
func (s *linkedSocket) Close() error {
	defer s.stop()
	// In a rollback, the upstream registrar that we replaced still runs.
	if s.replaced != "" && s.sys.Inspect(s.replaced).Kind == socket.Live &&
		s.Inspect(context.Background()).Kind == OwnSocket && !s.othersRun() {
		_ = s.GiveBack() // if this fails, the path is removed below
	}
	s.forgetReplaced()
	var err error
	if s.isAt(s.private, s.bound) {
		err = s.sys.removeIfPresent(s.private)
	}
	s.stopListening() // so that a live slot is another's
	if s.removeStale() > 0 {
		return err
	}
	if slot := s.sys.Inspect(s.slot).Kind; slot == socket.Live || slot == socket.Unreachable {
		return err
	}
	return errors.Join(err, s.sys.removeLinkAndSlot(s.path))
}

func (sys System) removeLinkAndSlot(path string) error {
	slot := slotFor(path)
	if linksTo(path, slot) {
		if err := sys.removeIfPresent(path); err != nil {
			return err
		}
	}
	if info, err := sys.Lstat(slot); err == nil && sys.CouldBeSocket(info) {
		return sys.removeIfPresent(slot)
	}
	return nil
}

// bind makes sure that our private socket exists. If it was deleted, the slot is
// usually the only name left of the old one, and the caller replaces the slot next.
func (s *linkedSocket) bind() (err error) {
	if s.isAt(s.private, s.bound) {
		return nil
	}
	private := newPrivateName(s.slot, s.service.Info.Get().Endpoint)
	if err := s.listen(private); err != nil {
		return err
	}
	s.private = private
	s.bound, err = s.sys.Lstat(private)
	return err
}

func (s *linkedSocket) forgetReplaced() {
	if s.replaced != "" {
		_ = s.sys.Remove(s.replaced) // if this fails, removeStale removes the link once its socket is dead
		s.replaced = ""
	}
}

// removeStale removes what killed processes left, and counts the private sockets that may be live.
func (s *linkedSocket) removeStale() int {
	return len(s.sys.RemoveStale(privateSockets(s.slot)))
}

func (s *linkedSocket) isAt(path string, file fs.FileInfo) bool {
	info, err := s.sys.Lstat(path)
	return err == nil && os.SameFile(info, file)
}
