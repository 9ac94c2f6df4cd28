// Package watch reports when the files in a directory may have changed.
package watch

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// resyncPeriod covers events that were lost, and changes that send none, such as a renamed parent.
	// It lets liveness fail within 30 s of such a change.
	resyncPeriod = 20 * time.Second
	// pollPeriod applies while there is no watch: the directory is absent, or the node is out of inotify instances.
	pollPeriod = 500 * time.Millisecond
)

// Dir calls look whenever a file in dir whose name matters may have come or gone, until ctx ends.
func Dir(ctx context.Context, dir string, matters func(name string) bool, look func()) {
	watchDir(ctx, fsnotify.NewWatcher, filepath.Clean(dir), matters, look)
}

func watchDir(ctx context.Context, newWatcher func() (*fsnotify.Watcher, error), dir string, matters func(string) bool, look func()) {
	for {
		if watcher, err := newWatcher(); err == nil {
			if watcher.Add(dir) == nil {
				relay(ctx, watcher, dir, matters, look)
			}
			_ = watcher.Close()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollPeriod):
			look()
		}
	}
}

// relay returns when ctx ends or the watch can no longer be trusted.
func relay(ctx context.Context, watcher *fsnotify.Watcher, dir string, matters func(string) bool, look func()) {
	look() // for what happened before the watch began
	slow := time.NewTimer(untilResync())
	defer slow.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-watcher.Errors:
			return
		case <-slow.C:
			slow.Reset(untilResync())
			look()
		case event, open := <-watcher.Events:
			switch {
			case !open, event.Name == dir && event.Has(fsnotify.Remove|fsnotify.Rename):
				return
			case matters(filepath.Base(event.Name)):
				look()
			}
		}
	}
}

// untilResync makes all watches resync at the same moment, since waking the process costs more than their work.
func untilResync() time.Duration {
	now := time.Now()
	return now.Truncate(resyncPeriod).Add(resyncPeriod).Sub(now)
}
