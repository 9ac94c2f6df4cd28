//go:build linux

package page

import (
	"flag"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/process"
)

var screenshot = flag.String("screenshot", "", "the PNG `file` for TestScreenshot to write")

// TestScreenshot makes the README's picture. At the top of the repository, run:
//
//	go test -C test ./page -run TestScreenshot -screenshot "$PWD/docs/status-page.png"
func TestScreenshot(t *testing.T) {
	if *screenshot == "" {
		t.Skip("-screenshot names no file")
	}
	const width, zone = 860, "topology.kubernetes.io/zone"
	binary, err := process.Build(t.TempDir())
	testutil.Check(t, err)
	n := newNode(t, binary, sampleplugin.Behavior{Name: driverName, VendorVersion: "1.4.2", NodeID: nodeName, Topology: map[string]string{zone: "west-b"}})
	n.kubelet.SetLabel(zone, "west-a")
	n.startDriver()
	n.startSidecar()

	b := startBrowser(t)
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 2000, "deviceScaleFactor": 1.5, "mobile": false}, nil)
	b.open(n.url())
	b.awaitText(".to-kubelet.broken", "rejected")
	b.awaitText(".problem", "TopologyCollision")

	// The picture ends above the details, which show this machine's paths.
	if shown, _, _ := strings.Cut(b.eval("document.body.innerText"), "DETAILS"); strings.Contains(shown, n.dir) {
		t.Fatalf("the picture would show a local path:\n%s", shown)
	}
	height, err := strconv.Atoi(b.eval(`Math.floor(document.querySelector("section:has(dl) h2").getBoundingClientRect().top)`))
	testutil.Check(t, err)
	var picture struct{ Data []byte }
	b.call("Page.captureScreenshot", object{"clip": object{"x": 0, "y": 0, "width": width, "height": height, "scale": 1}}, &picture)
	testutil.Check(t, os.WriteFile(*screenshot, picture.Data, 0o644))
}
