//go:build linux

package page

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/process"
)

var screenshot = flag.String("screenshot", "", "the PNG `file` for TestScreenshot to write")

// keep saves a picture of the whole page, if the test runs with -artifacts.
func (b *browser) keep(name string) {
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	var picture struct{ Data []byte }
	b.call("Page.captureScreenshot", object{"captureBeyondViewport": true}, &picture)
	testutil.Check(b.t, os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture.Data, 0o644))
}

// TestScreenshot makes the README's picture. At the top of the repository, run:
//
//	go test -C test ./page -run TestScreenshot -screenshot "$PWD/docs/status-page.png"
func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("-screenshot names no file")
	}
	const width, zone = 860, "disk.example.com/zone"
	binary, err := process.Build(t.TempDir())
	testutil.Check(t, err)
	n := newNode(t, binary)
	n.Driver.Set(func(behavior *sampleplugin.Behavior) {
		behavior.VendorVersion, behavior.Topology = "1.4.2", map[string]string{zone: "west-b"}
	})
	n.Kubelet.SetLabel(zone, "west-a")
	n.startSidecar()

	b := startBrowser(t)
	b.resize(width, 2000, 1.5)
	b.open(n.url())
	b.awaitText(".to-kubelet.broken", "rejected")
	b.awaitText(".problem", "TopologyCollision")

	// The picture ends above the details, which show this machine's paths.
	if shown, _, _ := strings.Cut(b.eval("document.body.innerText"), "DETAILS"); strings.Contains(shown, n.Dir) {
		t.Fatalf("the picture would show a local path:\n%s", shown)
	}
	height, err := strconv.Atoi(b.eval(`Math.floor(document.querySelector("section:has(dl) h2").getBoundingClientRect().top)`))
	testutil.Check(t, err)
	var picture struct{ Data []byte }
	b.call("Page.captureScreenshot", object{"clip": object{"x": 0, "y": 0, "width": width, "height": height, "scale": 1}}, &picture)
	testutil.Check(t, os.WriteFile(*screenshot, picture.Data, 0o644))
}
