package watch

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/registrar/registrar/internal/testing/testutil"
)

func anyName(string) bool { return true }

func TestPollsWhenTheNodeIsOutOfWatchers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var looks, tries atomic.Int64
		testutil.Go(t, func(ctx context.Context) {
			watchDir(ctx, func() (*fsnotify.Watcher, error) {
				tries.Add(1)
				return nil, syscall.EMFILE
			}, "dir", anyName, func() { looks.Add(1) })
		})
		time.Sleep(10 * time.Second)
		synctest.Wait()
		if looks.Load() != 20 || tries.Load() != 21 {
			t.Errorf("in 10 s it looked %d times and tried for a watcher %d times", looks.Load(), tries.Load())
		}
	})
}

func TestSleepsBetweenEventsThatMatter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var looks atomic.Int64
		watcher := &fsnotify.Watcher{Events: make(chan fsnotify.Event)}
		testutil.Go(t, func(ctx context.Context) {
			relay(ctx, watcher, "dir", func(name string) bool { return name == "ours" }, func() { looks.Add(1) })
		})
		expect := func(after string, want int64) {
			t.Helper()
			synctest.Wait()
			if got := looks.Swap(0); got != want {
				t.Errorf("%s: %d looks, want %d", after, got, want)
			}
		}
		expect("the start", 1)
		watcher.Events <- fsnotify.Event{Name: filepath.Join("dir", "theirs"), Op: fsnotify.Create}
		expect("another's file", 0)
		watcher.Events <- fsnotify.Event{Name: filepath.Join("dir", "ours"), Op: fsnotify.Remove}
		expect("our file", 1)
		time.Sleep(time.Minute)
		expect("a quiet minute", 3)
	})
}

func TestFollowsADirectoryThatIsMadeAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "dir")
	file := filepath.Join(dir, "file")
	var present atomic.Bool
	testutil.Go(t, func(ctx context.Context) {
		Dir(ctx, dir, anyName, func() {
			_, err := os.Stat(file)
			present.Store(err == nil)
		})
	})
	for range 2 {
		testutil.Eventually(t, "the directory can be made", func() bool { return os.Mkdir(dir, 0o700) == nil })
		testutil.Check(t, os.WriteFile(file, nil, 0o600))
		testutil.Eventually(t, "the file is seen", present.Load)
		testutil.Check(t, os.RemoveAll(dir))
		testutil.Eventually(t, "its removal is seen", func() bool { return !present.Load() })
	}
}
