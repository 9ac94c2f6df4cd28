// Package keep finds this pod's driver among the processes that listen on one socket path, and keeps that path working.
//
// During a surge update two drivers share the path. Each removes it when it starts and again when it exits, whoever
// listens there, and the kubelet dials it anew for each call. So a Keeper holds every live socket that it sees at the
// path: by a descriptor, which reaches the process when the path does not, and by a hard link, which can become the
// path again. The links and locks are shared between releases: see docs/handover.md.
package keep

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/socket"
)

const (
	// A process can end with no file event, so a Keeper polls while two drivers run, and faster while the path is broken.
	overlapPoll = 250 * time.Millisecond
	brokenPoll  = 50 * time.Millisecond

	// stopTime is how long the last Keeper on a path waits at its end for one of two drivers to exit.
	stopTime = time.Second
)

// Config says which path to keep.
type Config struct {
	Path string
	// FindOwn makes the Keeper decide which socket is this pod's.
	FindOwn bool
	// PodStarted is the zero time if it is unknown.
	PodStarted time.Time
	// OnChange is called when the View has changed. It must not block.
	OnChange func()
}

// View is what a Keeper has found.
type View struct {
	// Own is the socket of this pod's driver, while that listens. OwnAddress reaches it whatever is at the path.
	Own        fs.FileInfo
	OwnAddress string
	// HadOwn is true if this pod's driver has ever listened.
	HadOwn bool
	// Other is the live socket at the path, unless that is Own.
	Other fs.FileInfo
	// PathWorks is true if a process accepts connections at the path, or its socket is about to be put back.
	PathWorks bool
	// Failure says why a socket whose process still listens cannot be put back.
	Failure string
}

// Keeper keeps one path. Its methods are safe for concurrent use.
type Keeper struct {
	config Config
	wake   notify.Signal

	mu  sync.Mutex
	dir directory
	// held has the sockets whose processes listen, oldest first. own and atPath are nil or among them.
	held        []*held
	own, atPath *held
	// guessed is true while another pod claims own too.
	hadOwn, guessed bool
	// seen counts the sockets that were ever held.
	seen int
	// lastEnd is when one of them last ended.
	lastEnd time.Time
	// broken is nil unless the path is missing or dead while a held socket could take its place.
	broken  *breakage
	view    View
	stopped bool
}

// New touches no file. It returns nil where sockets cannot be held, as on Windows.
func New(config Config) *Keeper {
	if !isSupported() {
		return nil
	}
	k := &Keeper{config: config, wake: notify.NewSignal(), dir: newDirectory(config.Path, config.PodStarted)}
	// The monotonic clock keeps the pod's age right when the wall clock is set. A start in the future says nothing.
	if now := time.Now(); config.PodStarted.IsZero() || config.PodStarted.After(now) {
		k.config.PodStarted = time.Time{}
	} else {
		k.config.PodStarted = now.Add(config.PodStarted.Sub(now))
	}
	return k
}

// IsLink says whether a name in the path's directory is that of a socket's lasting link.
// A temporary one needs no Look, or each failed repair would start the next.
func (k *Keeper) IsLink(name string) bool {
	return k.dir.isLink(name) && !strings.Contains(name[len(k.dir.prefix):], "-")
}

// Look brings the View up to date. Call it after each file event, and before each use of an address.
func (k *Keeper) Look() View {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.stopped {
		k.look()
		if k.pollPeriod() > 0 {
			k.wake.Raise()
		}
	}
	return k.view
}

// Last returns the latest View.
func (k *Keeper) Last() View {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.view
}

// Run puts a socket back whenever that is due, until ctx ends. The last Keeper on a path then removes the links.
func (k *Keeper) Run(ctx context.Context) {
	log := klog.FromContext(ctx)
	defer k.stop(log)
	for {
		k.mu.Lock()
		k.maintain(log)
		period := k.pollPeriod()
		k.mu.Unlock()

		var poll <-chan time.Time
		if period > 0 {
			poll = time.After(period)
		}
		select {
		case <-ctx.Done():
			return
		case <-poll:
		case <-k.wake:
		}
	}
}

// pollPeriod is 0 while any change would cause a file event or a lost connection.
func (k *Keeper) pollPeriod() time.Duration {
	switch {
	case k.broken != nil && k.view.Failure == "":
		return brokenPoll
	case len(k.held) == 0:
		return 0
	case len(k.held) > 1, k.atPath == nil, k.givesHeadStart(k.atPath), !k.atPath.relinkAt.IsZero():
		return overlapPoll
	}
	return 0
}

func (k *Keeper) look() {
	found := socket.Native().Inspect(k.config.Path)
	// The usual case needs no second connection and no listing of the directory.
	if len(k.held) != 1 || found.Kind != socket.Live || !k.held[0].is(found.Info) {
		k.dir.enter()
		k.dropEnded()
		for _, path := range append(k.dir.liveLinks(), k.config.Path) {
			k.hold(path)
		}
	}
	k.atPath = k.find(found.Info)
	for _, h := range k.held {
		k.dir.link(h)
	}
	k.findOwn()
	k.noteBreakage(found)
	if view := k.describe(found.Kind); view != k.view {
		k.view = view
		k.config.OnChange()
	}
}

func (k *Keeper) describe(atPath socket.Kind) View {
	// The kubelet may be able to connect to another pod's driver when we are not.
	view := View{HadOwn: k.hadOwn, PathWorks: atPath == socket.Live || atPath == socket.Unreachable && k.atPath != k.own}
	if k.own != nil {
		view.Own, view.OwnAddress = k.own.info, k.own.address
	}
	if k.atPath != nil && k.atPath != k.own {
		view.Other = k.atPath.info
	}
	if b := k.broken; b != nil {
		if err := cmp.Or(k.replacement().linkErr, b.err); errors.Is(err, fs.ErrNotExist) {
			view.Failure = "its hard link was removed too"
		} else if err != nil {
			view.Failure = err.Error()
		}
		view.PathWorks = view.Failure == "" && time.Since(b.since) < maxBroken
	}
	return view
}

func (k *Keeper) find(file fs.FileInfo) *held {
	if i := slices.IndexFunc(k.held, func(h *held) bool { return h.is(file) }); i >= 0 {
		return k.held[i]
	}
	return nil
}

// hold adds the socket at path, if it is new and its process listens.
func (k *Keeper) hold(path string) {
	h, err := openSocket(path)
	if err != nil {
		return
	}
	if k.find(h.info) != nil || !h.listens() {
		h.close()
		return
	}
	now, started := time.Now(), k.config.PodStarted
	h.predatesPod = !started.IsZero() && now.Sub(h.info.ModTime()) > now.Sub(started)
	k.held, k.seen = append(k.held, h), k.seen+1
	slices.SortStableFunc(k.held, func(a, b *held) int { return a.info.ModTime().Compare(b.info.ModTime()) })
}

func (k *Keeper) dropEnded() {
	isOnly := len(k.held) == 1
	k.held = slices.DeleteFunc(k.held, func(h *held) bool {
		if h.listens() {
			return false
		}
		if h == k.own {
			k.dir.release(h)
			k.own = nil
		}
		if h.restored && isOnly {
			k.dir.takeBack(h) // its driver may have removed it for the sake of the next one, which then could not bind
		}
		h.close()
		k.lastEnd = time.Now()
		return true
	})
}

func (k *Keeper) stop(log klog.Logger) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stopped = true
	isLast := k.dir.leave()
	// Our driver is stopping too, and will remove the other's socket. The other pod has nothing that would put it back.
	for began := time.Now(); isLast && time.Since(began) < stopTime+exitTime; time.Sleep(brokenPoll) {
		k.maintain(log)
		if !k.mayNeedRestoring() {
			break
		}
	}
	if isLast {
		k.dir.removeLinks()
	}
	k.dir.close()
	for _, h := range k.held {
		h.close()
	}
	k.view = View{}
}

// mayNeedRestoring is true while two drivers run, for a moment after one has ended, and while the other pod's lacks the path.
func (k *Keeper) mayNeedRestoring() bool {
	if len(k.held) != 1 {
		return len(k.held) > 1
	}
	return time.Since(k.lastEnd) < 3*exitTime || k.broken != nil && k.own == nil && k.hadOwn
}
