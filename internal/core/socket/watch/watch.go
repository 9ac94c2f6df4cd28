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

// Dir calls onChange whenever a file in dir with a relevant name may have been created or removed, until ctx ends.
func Dir(ctx context.Context, dir string, isRelevant func(name string) bool, onChange func()) {
	watchDir(ctx, fsnotify.NewWatcher, filepath.Clean(dir), isRelevant, onChange)
}

func watchDir(ctx context.Context, newWatcher func() (*fsnotify.Watcher, error), dir string, isRelevant func(string) bool, onChange func()) {
	for {
		if watcher, err := newWatcher(); err == nil {
			if watcher.Add(dir) == nil {
				relay(ctx, watcher, dir, isRelevant, onChange)
			}
			_ = watcher.Close()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollPeriod):
			onChange()
		}
	}
}

// relay returns when ctx ends or the watch can no longer be trusted.
func relay(ctx context.Context, watcher *fsnotify.Watcher, dir string, isRelevant func(string) bool, onChange func()) {
	onChange() // for what happened before the watch began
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
			onChange()
		case event, open := <-watcher.Events:
			switch {
			case !open, event.Name == dir && event.Has(fsnotify.Remove|fsnotify.Rename):
				return
			case isRelevant(filepath.Base(event.Name)):
				onChange()
			}
		}
	}
}

// untilResync makes all watches resync at the same moment, since waking the process costs more than their work.
func untilResync() time.Duration {
	now := time.Now()
	return now.Truncate(resyncPeriod).Add(resyncPeriod).Sub(now)
}
