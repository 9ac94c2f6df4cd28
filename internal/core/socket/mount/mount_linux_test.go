package mount

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/registrar/registrar/internal/shared/mountinfo"
	"github.com/registrar/registrar/internal/testing/mounttest"
	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestLost(t *testing.T) { mounttest.Run(t, testLost) }

func testLost(t *testing.T) {
	const source, target = "host/plugins/my disk", "container/csi"
	for name, test := range map[string]struct {
		watched string
		change  func() error
		want    string
	}{
		"no change":             {target, func() error { return nil }, ""},
		"deleted":               {target, func() error { return os.Remove(source) }, "was deleted on the host"},
		"deleted with a parent": {target, func() error { return os.RemoveAll("host") }, "was deleted on the host"},
		"renamed":               {target, func() error { return os.Rename(source, "host/old disk") }, "/host/old disk on the host"},
		"parent renamed":        {target, func() error { return os.Rename("host/plugins", "host/old") }, "/host/old/my disk on the host"},
		"replaced":              {target, func() error { _ = os.Mkdir("new", 0o700); return syscall.Rename("new", source) }, "was deleted on the host"},
		"renamed and back":      {target, func() error { _ = os.Rename(source, "old"); return os.Rename("old", source) }, ""},
		"unmounted":             {target, func() error { return syscall.Unmount(target, 0) }, "is no longer mounted"},
		"through a link":        {"link/later", func() error { return os.Remove(source) }, "was deleted on the host"},
		"below the mount point": {target + "/sub", func() error { _ = os.Mkdir(source+"/sub", 0o700); return os.Remove(source + "/sub") }, ""},
		"plain directory":       {source, func() error { return os.Remove(source) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			mounttest.Bind(t, source, mountinfo.Resolve(target))
			testutil.Check(t, os.Symlink(target, "link"))
			dir := Watch(test.watched)
			testutil.Check(t, test.change())
			if got := dir.Lost(); !strings.HasSuffix(got, test.want) || (got == "") != (test.want == "") {
				t.Errorf("Lost() = %q, want %q", got, test.want)
			}
			if got := Watch(test.watched).Lost(); got != "" {
				t.Errorf("a restart that finds the same mount would restart again: %q", got)
			}
		})
	}
}

func BenchmarkLost(b *testing.B) {
	dir := Watch("/proc")
	for b.Loop() {
		dir.Lost()
	}
}
