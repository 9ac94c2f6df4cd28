package node

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

// Machine is the number of one of the cluster's nodes.
type Machine int

// First is the node that the tests themselves run on. The package's functions act on it.
const First Machine = 1

// unused holds the numbers that add-node accepts, the longest unused first.
var unused = func() chan Machine {
	machines := make(chan Machine, 8)
	for i := range cap(machines) {
		machines <- First + 1 + Machine(i)
	}
	return machines
}()

// Add boots more nodes, each with every image, and removes them when the test ends.
//
// Every DaemonSet and scheduled pod of the cluster may land on them. So a parallel test
// passes a kubelet flag such as --register-with-taints=mine=:NoSchedule, and tolerates the taint.
func Add(t testing.TB, count int, kubeletFlags ...string) []Machine {
	t.Helper()
	machines, failures := make([]Machine, count), make([]error, count)
	var booting sync.WaitGroup
	for i := range machines {
		select {
		case machines[i] = <-unused:
		default:
			t.Fatalf("the cluster has room for only %d more nodes", cap(unused))
		}
		m := machines[i]
		t.Cleanup(func() {
			m.Remove(t)
			unused <- m
		})
		booting.Go(func() {
			_, failures[i] = output(exec.Command("add-node", append([]string{m.number()}, kubeletFlags...)...))
		})
	}
	booting.Wait()
	for _, err := range failures {
		testutil.Check(t, err)
	}
	return machines
}

// Name is the name of the Node object.
func (m Machine) Name() string { return "node" + m.number() }

func (m Machine) number() string { return strconv.Itoa(int(m)) }

// Run runs a program on the node, such as kubelet-stop or kubelet-start, and returns its standard output.
// A failure ends the test.
func (m Machine) Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	return Run(t, "on-node", slices.Concat([]string{m.number(), program}, args)...)
}

// Path returns the path by which a test reaches one of the node's files or sockets.
func (m Machine) Path(t testing.TB, path string) string {
	t.Helper()
	if m == First {
		return path
	}
	return fmt.Sprintf("/proc/%s/root%s", strings.TrimSpace(m.read(t, "init.pid")), path)
}

// PowerOff kills everything on an added node at once. Its objects stay in the cluster.
func (m Machine) PowerOff(t testing.TB) {
	t.Helper()
	Run(t, "power-off", m.number())
}

// PowerOn boots a node again after PowerOff, with an empty disk.
func (m Machine) PowerOn(t testing.TB, kubeletFlags ...string) {
	t.Helper()
	Run(t, "add-node", append([]string{m.number()}, kubeletFlags...)...)
}

// Remove powers off an added node, and deletes its objects and pods.
func (m Machine) Remove(t testing.TB) {
	t.Helper()
	Run(t, "remove-node", m.number())
}

// KubeletLog returns all that the node's kubelet has logged, across its restarts.
func (m Machine) KubeletLog(t testing.TB) string {
	t.Helper()
	return m.read(t, "kubelet.log")
}

// read returns one of the files that the scripts keep about the node.
func (m Machine) read(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("NODE_DIR")
	if m != First {
		dir = filepath.Join(dir, m.Name())
	}
	text, err := os.ReadFile(filepath.Join(dir, name))
	testutil.Check(t, err)
	return string(text)
}
