package fakekubelet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// watcher tells the reconciler which sockets exist.
type watcher struct {
	kubelet    *Kubelet
	reconciler *reconciler
	files      *fsnotify.Watcher
}

func newWatcher(ctx context.Context, k *Kubelet, r *reconciler) (*watcher, error) {
	if err := os.MkdirAll(k.config.Dir, 0o755); err != nil {
		return nil, fmt.Errorf("create the registry directory: %w", err)
	}
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", k.config.Dir, err)
	}
	w := &watcher{kubelet: k, reconciler: r, files: files}
	if err := w.walk(ctx, k.config.Dir); err != nil {
		return nil, errors.Join(err, files.Close())
	}
	return w, nil
}

func (w *watcher) run(ctx context.Context) {
	defer w.files.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.files.Errors: // The kubelet only logs these, and never rescans.
		case event := <-w.files.Events:
			w.handle(ctx, event)
		}
	}
}

func (w *watcher) handle(ctx context.Context, event fsnotify.Event) {
	switch {
	case !event.Has(fsnotify.Create) && !event.Has(fsnotify.Remove), isHidden(event.Name):
	case w.kubelet.dropping.Load():
		w.kubelet.emit(Event{Kind: EventDropped, Socket: event.Name})
	case event.Has(fsnotify.Create):
		w.created(ctx, event.Name)
	default:
		w.reconciler.forget(event.Name)
		w.kubelet.emit(Event{Kind: SocketRemoved, Socket: event.Name})
	}
}

func (w *watcher) created(ctx context.Context, path string) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		_ = w.walk(ctx, path) // It may be gone again already.
	} else if w.isSocket(ctx, path) {
		w.found(path)
	}
}

// walk watches root and every directory below it, hidden ones too, but does not
// follow links to directories.
func (w *watcher) walk(ctx context.Context, root string) error {
	if err := w.files.Add(root); err != nil {
		return fmt.Errorf("watch %s: %w", root, err)
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, path == root:
		case entry.IsDir():
			return w.files.Add(path)
		case w.isSocket(ctx, path) && !isHidden(path): // In this order, so hidden files are probed too.
			w.found(path)
		}
		return nil
	})
}

func (w *watcher) found(path string) {
	w.kubelet.emit(Event{Kind: SocketFound, Socket: path})
	w.reconciler.want(path)
}

func (w *watcher) isSocket(ctx context.Context, path string) bool {
	if w.kubelet.config.ProbeSockets {
		return w.acceptsConnections(ctx, path)
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeSocket != 0
}

func (w *watcher) acceptsConnections(ctx context.Context, path string) bool {
	if _, err := os.Lstat(path); err != nil {
		return false
	}
	for range probeTimeout / probeInterval {
		if conn, err := dialUnix(ctx, path); err == nil {
			conn.Close()
			return true
		}
		if !w.kubelet.clock.sleep(ctx, probeInterval) {
			break
		}
	}
	return false
}

func isHidden(path string) bool {
	return strings.HasPrefix(filepath.Base(path), ".")
}
