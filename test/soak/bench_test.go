//go:build linux

package soak

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

const driverName = "disk.example.com"

// bench is one long-lived sidecar process between a sample driver and a stand-in kubelet.
type bench struct {
	*testing.B
	dir, binary string
	kubelet     *fakekubelet.Kubelet
	driver      sampleplugin.Plugin
	server      *sampleplugin.Server
	sidecar     *sidecar
}

func newBench(tb *testing.B) *bench {
	b := &bench{B: tb, dir: testutil.Dir(tb), driver: sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, NodeID: "n1", MaxVolumes: 1})}
	var err error
	b.binary, err = process.Build(b.dir)
	testutil.Check(b, err)
	b.kubelet, err = fakekubelet.Start(fakekubelet.Config{Dir: b.registry(), Second: 20 * time.Millisecond})
	testutil.Check(b, err)
	b.Cleanup(b.kubelet.Stop)
	b.startDriver()
	b.Cleanup(func() { b.server.Stop() })
	b.recoverFrom(func(b *bench) { b.sidecar = b.startSidecar() })
	return b
}

func (b *bench) registry() string { return filepath.Join(b.dir, "registry") }
func (b *bench) socket() string   { return filepath.Join(b.registry(), driverName+"-reg.sock") }
func (b *bench) endpoint() string { return filepath.Join(b.dir, "csi.sock") }

func (b *bench) startDriver() {
	var err error
	b.server, err = sampleplugin.Serve(b.endpoint(), b.driver)
	testutil.Check(b, err)
}

func (b *bench) restartDriver(change func(*sampleplugin.Behavior)) {
	b.server.Kill()
	b.driver.Set(change)
	b.startDriver()
}

func (b *bench) recoverFrom(fault func(*bench)) {
	before := b.kubelet.Counts(driverName).Registrations
	fault(b)
	testutil.Eventually(b, "the kubelet has registered the driver again", func() bool { return b.kubelet.Counts(driverName).Registrations > before })
	b.sidecar.awaitState("Registered")
}

type usage struct{ heap, goroutines, descriptors, entries int }

// settledUsage takes the least of a few readings, since connections take a moment to close.
func (b *bench) settledUsage() usage {
	least := b.usage()
	for range 5 {
		time.Sleep(100 * time.Millisecond)
		now := b.usage()
		least = usage{min(least.heap, now.heap), min(least.goroutines, now.goroutines), min(least.descriptors, now.descriptors), min(least.entries, now.entries)}
	}
	return least
}

func (b *bench) usage() usage {
	count := func(dir string) int {
		entries, err := os.ReadDir(dir)
		testutil.Check(b, err)
		return len(entries)
	}
	return usage{
		heap:        b.sidecar.number("/debug/pprof/heap?gc=1&debug=1", "# HeapAlloc = "),
		goroutines:  b.sidecar.number("/debug/pprof/goroutine?debug=1", "goroutine profile: total "),
		descriptors: count(fmt.Sprintf("/proc/%d/fd", b.sidecar.PID())),
		entries:     count(b.registry()),
	}
}

type sidecar struct {
	*process.Process
	b   *bench
	url string
}

func (b *bench) startSidecar() *sidecar {
	address, err := process.FreeAddress()
	testutil.Check(b, err)
	running, err := process.Start(b.dir, exec.Command(b.binary, "--csi-address", b.endpoint(), "--kubelet-registration-path", b.endpoint(),
		"--plugin-registration-path", b.registry(), "--http-endpoint", address, "--enable-pprof", "--admin-socket="))
	testutil.Check(b, err)
	b.Cleanup(func() { _ = running.Stop() })
	return &sidecar{running, b, "http://" + address}
}

// get makes a new connection, as the kubelet's probes do.
func (s *sidecar) get(route string) string {
	code, body, err := node.Fetch(s.url+route, 5*time.Second)
	if err != nil || code != http.StatusOK {
		s.b.Fatalf("%s: %d %q %v", route, code, body, err)
	}
	return body
}

func (s *sidecar) number(route, label string) (n int) {
	_, rest, _ := strings.Cut(s.get(route), label)
	_, err := fmt.Sscan(rest, &n)
	testutil.Check(s.b, err)
	return n
}

func (s *sidecar) awaitState(state string) {
	testutil.Eventually(s.b, "the sidecar is "+state, func() bool {
		_, body, _ := node.Fetch(s.url+"/api/v1/registrations", 5*time.Second)
		return strings.Contains(body, `"`+state+`"`)
	})
}
