package health

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/mounttest"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// host is a socket path that the pods of an update share.
type host struct {
	*testing.T
	path string
}

func newHost(t *testing.T) host {
	t.Parallel()
	return host{t, filepath.Join(testutil.Dir(t), "csi.sock")}
}

// updatePod starts its driver and its sidecar separately. Its driver gives the pod's name as its version and node ID.
type updatePod struct {
	pod
	name        string
	config      Config
	driver      *sampleplugin.Server
	stopSidecar func()
}

func (h host) newPod(name string) *updatePod {
	const fileTimeStep = 20 * time.Millisecond
	time.Sleep(fileTimeStep)
	defer time.Sleep(fileTimeStep)
	config := Config{Address: h.path, ProbeTimeout: time.Minute, KeepSocket: true, DriverInPod: true, PodStarted: time.Now()}
	return &updatePod{pod: pod{T: h.T, path: h.path}, name: name, config: config}
}

func (p *updatePod) startDriver() *updatePod {
	p.driver = p.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, VendorVersion: p.name, NodeID: p.name}))
	return p
}

func (p *updatePod) startSidecar() *updatePod {
	var err error
	p.Monitor, err = New(p.config)
	testutil.Check(p, err)
	p.stopSidecar = testutil.Go(p, p.Monitor.Run)
	return p
}

// expectOwn waits until the state and the calls are those of the pod's own driver.
func (p *updatePod) expectOwn() *updatePod {
	p.Helper()
	p.await("is that of the pod "+p.name, func(s api.DriverState) bool { return s.Ready && s.VendorVersion == p.name && s.Address == p.path })
	if info, err := p.NodeInfo(p.Context()); err != nil || info.NodeID != p.name {
		p.Fatalf("NodeInfo in the pod %s returned %+v, %v", p.name, info, err)
	}
	return p
}

func (h host) startPod(name string) *updatePod {
	return h.newPod(name).startDriver().startSidecar().expectOwn()
}

// answering names the driver that the kubelet would reach.
func (h host) answering() string {
	conn, err := socket.Client(h.path)
	testutil.Check(h, err)
	defer conn.Close()
	info, _ := csi.NewIdentityClient(conn).GetPluginInfo(h.Context(), &csi.GetPluginInfoRequest{})
	return info.GetVendorVersion()
}

func (h host) awaitAnswer(name string) {
	h.Helper()
	testutil.Eventually(h, "the path leads to "+name, func() bool { return h.answering() == name })
}

func (h host) files() (names []string) {
	entries, err := os.ReadDir(filepath.Dir(h.path))
	testutil.Check(h, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (h host) awaitLinks(count int) {
	h.Helper()
	testutil.Eventually(h, "the links are as many as the drivers", func() bool {
		return len(slices.DeleteFunc(h.files(), func(name string) bool { return !strings.HasPrefix(name, ".") })) == count
	})
}

func TestSurvivorKeepsThePath(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		rollBack, withoutFlag, withoutPodStart bool
		end                                    func(*sampleplugin.Server)
	}{
		"update":                       {end: (*sampleplugin.Server).Stop},
		"update, the old one crashes":  {end: (*sampleplugin.Server).Kill},
		"update without DriverInPod":   {end: (*sampleplugin.Server).Stop, withoutFlag: true},
		"update without PodStarted":    {end: (*sampleplugin.Server).Stop, withoutPodStart: true},
		"rollback":                     {end: (*sampleplugin.Server).Stop, rollBack: true},
		"rollback, the new one dies":   {end: (*sampleplugin.Server).Kill, rollBack: true},
		"rollback without DriverInPod": {end: (*sampleplugin.Server).Stop, rollBack: true, withoutFlag: true},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			start := func(name string) *updatePod {
				p := h.newPod(name)
				if p.config.DriverInPod = !test.withoutFlag; test.withoutPodStart {
					p.config.PodStarted = time.Time{}
				}
				return p.startSidecar().startDriver().expectOwn()
			}
			leaves, stays := start("old"), start("new")
			leaves.expectOwn()
			if test.rollBack {
				leaves, stays = stays, leaves
			}
			before, _ := stays.State()
			leaves.stopSidecar()
			test.end(leaves.driver)
			h.awaitAnswer(stays.name)
			h.awaitLinks(1)
			if after, _ := stays.expectOwn().State(); after.Instance != before.Instance {
				t.Errorf("the state went from %+v to %+v", before, after)
			}
			stays.stopSidecar()
			if left := h.files(); !slices.Equal(left, []string{"csi.sock"}) {
				t.Errorf("the directory holds %v", left)
			}
		})
	}
}

func TestPredecessorsDriverIsNotOurs(t *testing.T) {
	t.Parallel()
	for name, predecessor := range map[string]func(host) *updatePod{
		"with our sidecar":        func(h host) *updatePod { return h.startPod("old") },
		"with upstream's sidecar": func(h host) *updatePod { return h.newPod("old").startDriver() },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			old, fresh := predecessor(h), h.newPod("new").startSidecar()
			if state := fresh.awaitProblem(api.DriverNotStarted); state.Reachable || state.Name != "" {
				t.Errorf("the state is %+v", state)
			}
			fresh.expectProbe(false)
			fresh.startDriver().expectOwn()

			fresh.driver.Kill()
			h.awaitAnswer(old.name)
			fresh.awaitProblem(api.DriverNotStarted)
			fresh.startDriver().expectOwn()
		})
	}
}

func TestDriverOutsideThePodIsShared(t *testing.T) {
	h := newHost(t)
	onHost := h.newPod("host").startDriver()
	pods := []*updatePod{h.newPod("host"), h.newPod("host")}
	for _, p := range pods {
		p.config.DriverInPod = false
		p.startSidecar().expectOwn()
	}
	onHost.driver.Stop()
	onHost.name = "restarted"
	onHost.startDriver()
	for _, p := range pods {
		p.name = onHost.name
		p.expectOwn()
	}
}

func TestRestartedSidecarsFindTheirDrivers(t *testing.T) {
	h := newHost(t)
	old, fresh := h.startPod("old"), h.startPod("new")
	for _, p := range []*updatePod{old, fresh, old} {
		p.stopSidecar()
		p.startSidecar().expectOwn()
	}
	fresh.driver.Stop()
	h.awaitAnswer("old")
}

func TestRestartedDriverStaysWithItsPod(t *testing.T) {
	h := newHost(t)
	old, fresh := h.startPod("old"), h.newPod("new").startSidecar()
	fresh.awaitProblem(api.DriverNotStarted)
	old.driver.Kill()
	old.awaitProblem(api.DriverSocketRefused)
	old.startDriver().expectOwn()
	time.Sleep(time.Second) // for a wrong move
	fresh.expectProbe(false)

	fresh.startDriver().expectOwn()
	old.driver.Stop()
	old.awaitProblem(api.DriverNotStarted)
	old.startDriver().expectOwn()
	fresh.expectOwn()
}

func TestRestartedDriverIsNotSwappedForOneWhoseSidecarIsLate(t *testing.T) {
	h := newHost(t)
	old, fresh := h.startPod("old"), h.newPod("new").startDriver()
	h.awaitLinks(2)
	old.driver.Kill()
	old.awaitProblem(api.DriverNotStarted)
	old.startDriver().expectOwn()
	fresh.startSidecar().expectOwn()
}

func TestOwnDriverReplacesAWrongGuess(t *testing.T) {
	h := newHost(t)
	old, fresh := h.startPod("old"), h.newPod("new")
	old.driver.Kill()
	old.awaitProblem(api.DriverSocketRefused)
	old.startDriver().expectOwn()
	fresh.startSidecar().awaitReady() // the only driver is newer than its pod
	fresh.startDriver().expectOwn()
	old.expectOwn()
}

// Upstream's sidecar claims nothing, so only the end of its pod shows the mistake.
func TestWrongChoiceEndsWithTheOtherPod(t *testing.T) {
	h := newHost(t)
	old, fresh := h.newPod("old"), h.newPod("new")
	old.startDriver()
	fresh.startSidecar().awaitReady()
	fresh.startDriver()
	h.awaitLinks(2)
	old.driver.Kill()
	fresh.expectOwn()
}

func TestSocketThatWasPutBackEndsWithItsDriver(t *testing.T) {
	h := newHost(t)
	p := h.startPod("old")
	testutil.Check(t, os.Remove(h.path)) // as a driver does that cleans up first, and then finishes its work
	h.awaitAnswer("old")
	p.driver.Kill()
	testutil.Eventually(t, "the directory is empty", func() bool { return h.files() == nil })
}

func TestPodThatReplacesABrokenOneGetsItsDriver(t *testing.T) {
	h := newHost(t)
	broken, fresh := h.newPod("new").startSidecar(), h.newPod("new").startDriver()
	broken.awaitReady() // it cannot tell that this is not its own
	fresh.startSidecar().expectOwn()
}

func TestSidecarsOfOnePodShareItsDriver(t *testing.T) {
	h := newHost(t)
	old, fresh := h.startPod("old"), h.startPod("new")
	for _, p := range []*updatePod{old, fresh} {
		livenessProbe := *p
		livenessProbe.config.DriverInPod = false
		livenessProbe.startSidecar().expectOwn()
	}
}

// Upstream's sidecar puts nothing back, so ours does that for it before it stops.
func TestLastSidecarWaitsForItsDriversExit(t *testing.T) {
	h := newHost(t)
	h.newPod("old").startDriver()
	fresh := h.newPod("new").startSidecar()
	h.awaitLinks(1)
	fresh.startDriver().expectOwn()
	time.AfterFunc(100*time.Millisecond, fresh.driver.Stop)
	fresh.stopSidecar()
	if got, left := h.answering(), h.files(); got != "old" || len(left) != 1 {
		t.Errorf("%q answers, and the directory holds %v", got, left)
	}
}

func TestDriverThatIsSlowToBindIsNotDisturbed(t *testing.T) {
	h := newHost(t)
	old := h.startPod("old")
	testutil.Check(t, os.Remove(h.path))
	h.awaitAnswer("old") // an earlier repair must not shorten the wait
	testutil.Check(t, os.Remove(h.path))
	removed := time.Now()
	time.Sleep(600 * time.Millisecond)
	old.expectProbe(true) // or the DaemonSet controller would delete the old pod
	listener, err := net.Listen("unix", h.path)
	if err != nil && time.Since(removed) > time.Second {
		t.Skip("this machine is too busy")
	}
	testutil.Check(t, err)
	testutil.Check(t, listener.Close())
	h.awaitAnswer("old")
}

func TestOnlyAMissingOrDeadPathIsReplaced(t *testing.T) {
	h := newHost(t)
	p := h.startPod("old")
	other := filepath.Join(testutil.Dir(t), "file")
	testutil.Check(t, os.WriteFile(other, []byte("data"), 0o600))
	testutil.Check(t, os.Rename(other, h.path))
	p.awaitProblem(api.DriverSocketMissing)
	time.Sleep(1500 * time.Millisecond)
	if data, err := os.ReadFile(h.path); string(data) != "data" {
		t.Fatalf("the file has %q, %v", data, err)
	}
	testutil.DeadSocket(t, h.path)
	h.awaitAnswer("old")
	p.expectOwn()
}

func TestLinksOfAnEarlierBootAreRemoved(t *testing.T) {
	h := newHost(t)
	p := h.startPod("old")
	kept, link := filepath.Join(testutil.Dir(t), "link"), filepath.Join(filepath.Dir(h.path), h.files()[0])
	testutil.Check(t, os.Link(link, kept))
	p.stopSidecar()
	p.driver.Kill()
	testutil.Check(t, os.Link(kept, link))

	p.startSidecar().awaitProblem(api.DriverSocketRefused)
	h.awaitLinks(0)
	p.startDriver().expectOwn()
}

func TestRemovedLinkComesBackButLetsTheDirectoryGo(t *testing.T) {
	h := newHost(t)
	p, dir := h.startPod("old"), filepath.Dir(h.path)
	testutil.Check(t, os.Remove(filepath.Join(dir, h.files()[0])))
	h.awaitLinks(1)

	for _, name := range h.files() {
		testutil.Check(t, os.Remove(filepath.Join(dir, name)))
		time.Sleep(20 * time.Millisecond)
	}
	testutil.Check(t, os.Remove(dir))
	p.awaitProblem(api.DriverSocketMissing)
}

func TestAnotherDriverAtThePathIsReported(t *testing.T) {
	h := newHost(t)
	p := h.startPod("old")
	other := p.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: "other.example.com"}))
	if state := p.awaitProblem(api.EndpointShared); state.Reachable || state.Name != driverName {
		t.Errorf("the state is %+v", state)
	}
	other.Stop()
	h.awaitAnswer("old")
	p.expectOwn()
}

func TestReadOnlyMountNamesTheCause(t *testing.T) {
	t.Parallel()
	mounttest.Run(t, func(t *testing.T) {
		dir := testutil.Dir(t)
		h, mounted := host{t, filepath.Join(dir, "host", "csi.sock")}, filepath.Join(dir, "csi")
		mounttest.Bind(t, filepath.Dir(h.path), mounted)
		if err := syscall.Mount("", mounted, "", syscall.MS_REMOUNT|syscall.MS_BIND|syscall.MS_RDONLY, ""); err != nil {
			t.Skipf("a read-only mount is not allowed here: %v", err)
		}
		old, fresh := h.newPod("old").startDriver(), h.newPod("new")
		fresh.config.Address = filepath.Join(mounted, "csi.sock")
		fresh.startSidecar().awaitProblem(api.DriverNotStarted)
		fresh.startDriver().awaitReady()
		old.driver.Stop()
		if state := fresh.awaitProblem(api.DriverSocketMissing); !strings.Contains(state.Problem.Message, "read-only file system") {
			t.Errorf("the problem is %+v", state.Problem)
		}
		fresh.expectProbe(false)
		fresh.driver.Stop()
		fresh.startDriver().awaitReady()
	})
}

type moveCheck func() error

func (c moveCheck) ConfirmMove(context.Context) error { return c() }

func TestMovedDirectory(t *testing.T) {
	t.Parallel()
	mounttest.Run(t, func(t *testing.T) {
		for name, verdict := range map[string]error{"behind a symlink": nil, "out of the kubelet's reach": os.ErrNotExist} {
			t.Run(name, func(t *testing.T) {
				p, dir := newMountedPod(t)
				asked := make(chan struct{})
				var err error
				p.Monitor, err = New(Config{Address: p.path, MoveCheck: moveCheck(func() error {
					close(asked)
					return verdict
				})})
				testutil.Check(t, err)
				testutil.Go(t, p.Monitor.Run)
				p.awaitReady()
				testutil.Check(t, os.Rename(dir, dir+".moved"))
				<-asked
				if verdict == nil {
					time.Sleep(100 * time.Millisecond)
					p.expectProbe(true)
					testutil.Check(t, os.Remove(p.path)) // a restarted driver may have mounted another directory
				}
				p.awaitProblem(api.DriverDirGone)
			})
		}
	})
}
