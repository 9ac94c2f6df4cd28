package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// settleTime lets the kubelet act on all that has happened: it reconciles once a second.
const settleTime = 3 * time.Second

var plugins atomic.Int64

// plugin is one test's sample plugin. Its name is unique, so that tests can share the node.
type plugin struct {
	ID   string // for Kubernetes objects
	Name string

	t       *testing.T
	root    string // the kubelet's
	entry   *node.EntryWatch
	started int
	running map[node.Pod]bool
	// pastRestarts are those of the sidecars in pods that were stopped.
	pastRestarts int
}

// newPlugin starts no pod yet.
func newPlugin(t *testing.T) *plugin {
	id := fmt.Sprintf("sample%d", plugins.Add(1))
	p := &plugin{ID: id, Name: id + ".example.com", t: t, root: node.KubeletRoot, running: map[node.Pod]bool{}}
	p.entry = node.WatchEntry(t, p.Name)
	return p
}

// newDriver is newPlugin with the CSIDriver object that mounts need.
func newDriver(t *testing.T) *plugin {
	p := newPlugin(t)
	p.apply("csidriver.yaml")
	return p
}

func (p *plugin) apply(file string) { node.Apply(p.t, render(p.t, file, p)) }

// dir, socket and registrationSocket are paths on the host.
func (p *plugin) dir() string    { return filepath.Join(p.root, "plugins", p.ID) }
func (p *plugin) socket() string { return filepath.Join(p.dir(), "csi.sock") }
func (p *plugin) registrationSocket() string {
	return filepath.Join(p.root, "plugins_registry", p.Name+"-reg.sock")
}

// spec describes the next pod. By default its sidecar has a readiness probe, but only flags that node-driver-registrar has too.
func (p *plugin) spec(options ...option) podSpec {
	p.started++
	spec := podSpec{
		Name:         fmt.Sprintf("%s-%d", p.ID, p.started),
		KubeletRoot:  p.root,
		PluginImage:  node.SampleImage,
		PluginArgs:   []string{"--name=" + p.Name, "--node-id=" + node.Name, "--overrides=/csi/overrides"},
		PluginDir:    p.dir(),
		SidecarImage: node.RegistrarImage,
		SidecarArgs: []string{
			"--csi-address=/csi/csi.sock",
			"--kubelet-registration-path=" + p.socket(),
			fmt.Sprintf("--http-endpoint=:%d", httpPort),
		},
		Liveness:  recommendedLiveness,
		Readiness: eagerReadiness,
		Registry:  filepath.Dir(p.registrationSocket()),
	}
	all(options...)(&spec)
	return spec
}

// start adds a pod.
func (p *plugin) start(options ...option) node.Pod {
	p.t.Helper()
	spec := p.spec(options...)
	pod := node.Pod(spec.Name)
	manifest, err := toJSON(spec.build(p.t))
	testutil.Check(p.t, err)
	pod.Start(p.t, manifest)
	p.running[pod] = spec.SidecarImage != ""
	return pod
}

// startRegistered is start, and returns once the driver is in CSINode and all is quiet.
func (p *plugin) startRegistered(options ...option) node.Pod {
	p.t.Helper()
	pod := p.start(options...)
	p.entry.Await(node.Entry.Present)
	time.Sleep(settleTime)
	return pod
}

// startBeside is start for the second pod of a surge update. It returns once the sidecar serves.
func (p *plugin) startBeside(options ...option) node.Pod {
	p.t.Helper()
	pod := p.start(options...)
	awaitHTTP(p.t, pod, "/healthz", http.StatusOK)
	time.Sleep(settleTime)
	return pod
}

func (p *plugin) stop(pod node.Pod) {
	p.t.Helper()
	if p.running[pod] {
		p.pastRestarts += pod.Container(p.t, sidecarContainer).RestartCount
	}
	delete(p.running, pod)
	pod.Delete(p.t)
}

// restart ends a container with a signal and waits for the kubelet to start it again.
func (p *plugin) restart(pod node.Pod, container, signal string) {
	p.t.Helper()
	before := pod.Container(p.t, container).RestartCount
	pod.Signal(p.t, container, signal)
	awaitRestart(p.t, pod, container, before)
}

func awaitRestart(t *testing.T, pod node.Pod, container string, before int) {
	t.Helper()
	testutil.Await(t, node.Timeout, func() error {
		return expect(pod.Container(t, container).RestartCount > before, "%s of %s has not restarted", container, pod)
	})
}

// override gives the plugin further flags, now and after a restart. With none it fixes all faults.
func (p *plugin) override(flags ...string) {
	p.t.Helper()
	file := filepath.Join(p.dir(), "overrides")
	testutil.Check(p.t, os.MkdirAll(p.dir(), 0o755))
	testutil.Check(p.t, os.WriteFile(file+".new", []byte(strings.Join(flags, "\n")), 0o644))
	testutil.Check(p.t, os.Rename(file+".new", file))
}

// listeningSince says when the plugin last made its socket.
func (p *plugin) listeningSince() time.Time {
	p.t.Helper()
	file, err := os.Stat(p.socket())
	testutil.Check(p.t, err)
	return file.ModTime()
}

// zoneKey is a topology key of the plugin's own, since the Node keeps such labels for good.
func (p *plugin) zoneKey() string { return p.Name + "/zone" }

func (p *plugin) inZone(zone string) string { return "--topology=" + p.zoneKey() + "=" + zone }

func (p *plugin) labelNode(zone string) {
	node.Kubectl(p.t, "label", "node", node.Name, "--overwrite", p.zoneKey()+"="+zone)
}

// absence is how long the driver is out of CSINode because of fault.
func (p *plugin) absence(fault func()) (time.Duration, error) {
	start := time.Now()
	fault()
	for range 2 { // the second round catches a repair that does not hold
		time.Sleep(settleTime)
		if _, err := p.entry.Reached(node.Entry.Present); err != nil {
			return 0, err
		}
	}
	return p.entry.Absence(start), nil
}

func (p *plugin) sidecarRestarts() int {
	restarts := p.pastRestarts
	for pod, hasSidecar := range p.running {
		if hasSidecar {
			restarts += pod.Container(p.t, sidecarContainer).RestartCount
		}
	}
	return restarts
}

func (p *plugin) expectRestarts(want int) {
	p.t.Helper()
	if got := p.sidecarRestarts(); got != want {
		p.t.Errorf("the sidecar restarted %d times, want %d", got, want)
	}
}

// expectWorking ends most tests, since CSINode can look right while mounts fail.
func (p *plugin) expectWorking() {
	p.t.Helper()
	node.Mount(p.t, p.Name)
	p.expectRestarts(0)
}

// plantDeadSocket puts a socket that nobody listens on at path, in one step.
func plantDeadSocket(t *testing.T, path string) {
	t.Helper()
	testutil.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	hidden := filepath.Join(filepath.Dir(path), ".dead-"+filepath.Base(path))
	listener, err := socket.Listen(hidden)
	testutil.Check(t, err)
	testutil.Check(t, listener.Close())
	testutil.Check(t, os.Rename(hidden, path))
}
