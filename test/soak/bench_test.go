//go:build linux

package soak

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

// bench is one long-lived sidecar process on a test node.
type bench struct {
	*testing.B
	node    *testnode.Node
	binary  string
	sidecar *sidecar
}

func newBench(tb *testing.B) *bench {
	b := &bench{B: tb, node: testnode.New(tb)}
	var err error
	b.binary, err = process.Build(b.node.Dir)
	testutil.Check(b, err)
	b.recoverFrom(func(b *bench) { b.sidecar = b.startSidecar() })
	return b
}

func (b *bench) recoverFrom(fault func(*bench)) {
	before := b.node.Kubelet.Counts(testnode.DriverName).Registrations
	fault(b)
	testutil.Eventually(b, "the kubelet has registered the driver again", func() bool { return b.node.Kubelet.Counts(testnode.DriverName).Registrations > before })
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
		entries:     count(b.node.Registry),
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
	running, err := process.Start(b.node.Dir, exec.Command(b.binary, b.node.Args("--http-endpoint="+address, "--enable-pprof", "--admin-socket=")...))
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
