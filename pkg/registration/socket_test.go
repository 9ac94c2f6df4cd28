package registration_test

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/pkg/registration"
)

func TestRegistersAndCleansUp(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()

		got, _ := n.Kubelet.Plugin(testnode.DriverName)
		if got.Type != "CSIPlugin" || got.Endpoint != n.Endpoint || fmt.Sprint(got.Versions) != "[1.0.0]" {
			n.Errorf("the kubelet has %+v", got)
		}
		status := s.Status()
		if status.Socket != n.Socket || status.Attempts != 1 || status.Kubelet.LastContact.IsZero() || status.Driver.VendorVersion != "1.2" {
			n.Errorf("the status is %+v", status)
		}
		if info, err := os.Stat(n.Socket); runtime.GOOS != "windows" && (err != nil || info.Mode() != os.ModeSocket|0o700) {
			n.Errorf("the socket is %v, %v; want one for its owner only", info, err)
		}
		if files := n.Files(); !n.seamless && len(files) != 1 {
			n.Errorf("the registry holds %q, and on Windows each extra file would delay the kubelet", files)
		}
		if calls := n.Plugin.(*sampleplugin.CSIDriver).ControllerCalls(); calls > 0 {
			n.Errorf("the Controller service was called %d times", calls)
		}

		s.stop()
		n.expectEmptyRegistry()
		testutil.Eventually(n, "the driver is deregistered", func() bool { return len(n.Kubelet.Plugins()) == 0 })
	})
}

func TestRepairsItsSocket(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		cause  func(*node)
		reason string
	}{
		"deleted":      {func(n *node) { testutil.Check(n, os.Remove(n.Socket)) }, "missing"},
		"renamed away": {func(n *node) { testutil.Check(n, os.Rename(n.Socket, filepath.Join(n.Registry, "..", "away"))) }, "missing"},
		"dead":         {func(n *node) { testutil.DeadSocket(n, n.Socket) }, "dead"},
		"directory emptied": {func(n *node) {
			for _, name := range n.Files() {
				testutil.Check(n, os.Remove(filepath.Join(n.Registry, name)))
			}
		}, "missing"},
	} {
		t.Run(name, func(t *testing.T) {
			withEachStrategy(t, func(n *node) {
				s := n.startSettled()
				fault.cause(n)
				n.awaitRegistrations(2)
				if repairs := s.awaitReady(api.Registered).Totals.Repairs; repairs[fault.reason] != 1 {
					n.Errorf("the repairs are %v, want one for %s", repairs, fault.reason)
				}
			})
		})
	}
}

func TestKeepsFilesThatAreNotOurs(t *testing.T) {
	t.Parallel()
	for name, create := range map[string]func(*node) error{
		"file":       func(n *node) error { return os.WriteFile(n.Socket, []byte("precious"), 0o600) },
		"empty file": func(n *node) error { return os.WriteFile(n.Socket, nil, 0o600) },
		"directory":  func(n *node) error { return os.Mkdir(n.Socket, 0o700) },
		"link": func(n *node) error {
			if runtime.GOOS == "windows" {
				n.Skip("a symlink needs a privilege on Windows")
			}
			return os.Symlink("elsewhere", n.Socket)
		},
		"socket of another service": func(n *node) error {
			server, err := sampleplugin.Serve(n.Socket, sampleplugin.NewCSIDriver(sampleplugin.Behavior{}))
			n.Cleanup(server.Kill)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			withEachStrategy(t, func(n *node) {
				testutil.Check(n, create(n))
				before, err := os.Lstat(n.Socket)
				testutil.Check(n, err)

				first := n.start()
				if status := first.awaitOnly(api.SocketPathOccupied); status.Ready || !status.Live {
					n.Errorf("the status is %+v, want live and not ready", status)
				}
				first.stop()
				second := n.start()
				second.awaitOnly(api.SocketPathOccupied)
				if after, err := os.Lstat(n.Socket); err != nil || !os.SameFile(before, after) {
					n.Fatalf("the file was replaced or removed: %v", err)
				}

				testutil.Check(n, os.Remove(n.Socket))
				second.awaitReady(api.Registered)
			})
		})
	}
}

func TestStartsAgainAfterKills(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.startSettled().kill()
		afterOneKill := len(n.Files())
		for range 5 {
			n.startSettled().kill()
		}
		if files := n.Files(); len(files) != afterOneKill {
			n.Errorf("leftovers pile up: %q", files)
		}
		n.startSettled().stop()
		n.expectEmptyRegistry()
	})
}

func TestDeletedRegistryFailsLiveness(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		testutil.Check(n, os.RemoveAll(n.Registry))
		if status := s.awaitOnly(api.RegistryDirGone); status.Live || status.Ready {
			n.Errorf("the status is %+v, want neither live nor ready", status)
		}
		testutil.Check(n, n.Kubelet.Restart()) // which makes the directory again
		if !s.awaitReady(api.Registered).Live {
			n.Error("liveness has not come back")
		}
	})
}

func TestRegistryThatWasNeverMounted(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.start(func(c *registration.Config) { c.RegistryDir = filepath.Join(n.Registry, "absent") })
		if !s.awaitOnly(api.WrongRegistryDir).Live {
			n.Error("liveness fails, though a restart would not help")
		}
	})
}

func TestUnwritableRegistry(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's /sys, in which not even root can bind")
	}
	withEachStrategy(t, func(n *node) {
		s := n.start(func(c *registration.Config) { c.RegistryDir = "/sys" })
		if !s.awaitOnly(api.RegistryDirUnwritable).Live {
			n.Error("liveness fails, though a restart would not help")
		}
	})
}

func TestSocketPathLimit(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		if runtime.GOOS == "darwin" {
			n.Skip("macOS allows only 103 bytes")
		}
		// The directory leaves no room for a private name either.
		dir := filepath.Join(n.Registry, strings.Repeat("d", socket.MaxPath-len(n.Registry)-len("//s")))
		testutil.Check(n, os.Mkdir(dir, 0o700))

		tooLong := n.start(func(c *registration.Config) { c.RegistryDir, c.SocketName = dir, "ss" })
		if found := tooLong.awaitOnly(api.SocketPathTooLong).Problems[0]; !strings.Contains(found.Message, "108 bytes") {
			n.Errorf("the message is %q", found.Message)
		}
		n.start(func(c *registration.Config) { c.RegistryDir, c.SocketName = dir, "s" }).awaitReady(api.Registered)
	})
}

func TestOnlyAResultCounts(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		before := s.Status()

		conn := n.dial()
		client, ours := registerapi.NewRegistrationClient(conn), socket.MarkCall(n.Context())
		_, infoErr := client.GetInfo(ours, &registerapi.InfoRequest{})
		_, notifyErr := client.NotifyRegistrationStatus(ours, &registerapi.RegistrationStatus{Error: "no"})
		bare, dialErr := net.Dial("unix", n.Socket)
		testutil.Check(n, errors.Join(infoErr, notifyErr, dialErr))
		testutil.Check(n, bare.Close())
		n.expectUndisturbed()
		if after := s.Status(); after.Kubelet != before.Kubelet || !after.Since.Equal(before.Since) {
			n.Errorf("our own calls changed the status to %+v", after)
		}

		// Upstream's health check looks like this, and reaches us while both run.
		_, err := client.GetInfo(n.Context(), &registerapi.InfoRequest{})
		testutil.Check(n, err)
		s.awaitReady(api.Registering)
		testutil.Check(n, conn.Close())
		s.awaitReady(api.Registered)
		n.expectUndisturbed()
	})
}

func TestStopsWhileAClientSaysNothing(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		mute, err := net.Dial("unix", n.Socket)
		testutil.Check(n, err)
		defer mute.Close()
		_, err = mute.Read(make([]byte, 1)) // the server's greeting shows that it waits for ours
		testutil.Check(n, err)

		var stopped atomic.Bool
		go func() {
			s.stop()
			stopped.Store(true)
		}()
		testutil.Eventually(n, "Run has returned", stopped.Load)
	})
}

func TestRecoversFromARejection(t *testing.T) {
	t.Parallel()
	for _, release := range []fakekubelet.Release{fakekubelet.UpTo135, fakekubelet.From136} {
		for _, strategy := range []strategy{native, windows} {
			t.Run(release.String()+"/"+strategy.name, func(t *testing.T) {
				t.Parallel()
				n := newNode(t, strategy, release)
				n.Kubelet.SetLabel("zone", "a")
				s := n.start()
				status := s.awaitOnly(api.TopologyCollision)
				if status.Ready || !status.Live || !strings.HasPrefix(status.Kubelet.LastError, "RegisterPlugin error -- ") {
					t.Errorf("the status is %+v", status)
				}

				n.Kubelet.DeleteLabel("zone")
				status = s.awaitReady(api.Registered)
				if recreated := status.Totals.Repairs["rejected"] > 0; recreated != (release == fakekubelet.UpTo135) || status.Kubelet.LastError != "" {
					t.Errorf("the status is %+v", status)
				}
			})
		}
	}
}

func TestNamesTheCauseOfARejection(t *testing.T) {
	t.Parallel()
	failNodeInfo := func(text string) func(*node, *registration.Config) {
		return func(n *node, _ *registration.Config) {
			n.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError = errors.New(text) })
		}
	}
	for name, fault := range map[string]struct {
		cause func(*node, *registration.Config)
		want  api.ProblemCode
	}{
		"NodeGetInfo fails": {failNodeInfo("no metadata"), api.NodeInfoFailed},
		"a huge error":      {failNodeInfo(strings.Repeat("x", 1<<20)), api.KubeletRejected},
		"wrong endpoint":    {func(_ *node, c *registration.Config) { c.Endpoint += "x" }, api.WrongEndpointPath},
		"wrong versions":    {func(_ *node, c *registration.Config) { c.SupportedVersions = []string{"2.0.0"} }, api.KubeletRejected},
		"a second socket": {func(n *node, c *registration.Config) {
			n.startSettled()
			c.SocketName = "second.sock"
		}, api.DuplicateDriver},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t, native, fakekubelet.UpTo135)
			status := n.start(func(c *registration.Config) { fault.cause(n, c) }).awaitOnly(fault.want)
			if status.Registered || status.Kubelet.LastError == "" || len(status.Kubelet.LastError) > 5000 {
				t.Errorf("registered is %v, with an error of %d bytes", status.Registered, len(status.Kubelet.LastError))
			}
		})
	}
}

func TestTakesTheNewestResult(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		n.Kubelet.SetLabel("zone", "a")
		testutil.Check(n, n.Kubelet.Restart())
		if s.awaitOnly(api.TopologyCollision).Registered {
			n.Error("the earlier acceptance still counts")
		}
		n.Kubelet.DeleteLabel("zone")
		testutil.Check(n, n.Kubelet.Restart())
		s.awaitReady(api.Registered)
	})
}

func TestReregister(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		testutil.Check(n, s.Reregister(n.Context()))
		if status := s.Status(); status.State != api.Registered || n.counts().Registrations != 2 || status.Totals.Repairs["requested"] != 1 {
			n.Errorf("the kubelet counted %+v, and the status is %+v", n.counts(), status)
		}

		n.Kubelet.SetLabel("zone", "a")
		if err := s.Reregister(n.Context()); err == nil || !strings.Contains(err.Error(), "topology value collision") {
			n.Errorf("got %v, want the kubelet's rejection", err)
		}
		n.Server.Stop()
		s.await("misses the driver", func(status api.Status) bool { return !status.Driver.Reachable })
		if err := s.Reregister(n.Context()); !errors.Is(err, registration.ErrNoDriver) {
			n.Errorf("got %v, want %v", err, registration.ErrNoDriver)
		}
		s.stop()
		if err := s.Reregister(n.Context()); !errors.Is(err, registration.ErrStopping) {
			n.Errorf("got %v, want %v", err, registration.ErrStopping)
		}
	})
}

func TestTouchedSocketIsStillOurs(t *testing.T) {
	n := seamlessNode(t)
	s := n.startSettled()
	later := time.Now().Add(time.Hour)
	testutil.Check(t, os.Chtimes(n.Socket, later, later))
	s.overlay.Report("test", api.Problem{Code: "Wake"}) // any event brings a look at the path
	s.awaitOnly("Wake")
	s.overlay.Report("test")
	n.expectUndisturbed()
	s.awaitReady(api.Registered)
	s.stop()
	n.expectEmptyRegistry()
}

func TestLostResultEndsTheAcceptance(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		n.Plugin.Set(func(b *sampleplugin.Behavior) {
			b.NodeInfoError, b.OnCall = errors.New("down"), func(method string) { s.dropping.Store(s.dropping.Load() || method == "NodeGetInfo") }
		})
		testutil.Check(n, n.Kubelet.Restart())
		s.await("is no longer registered", func(status api.Status) bool { return !status.Registered })

		n.Plugin.Set(func(b *sampleplugin.Behavior) { b.NodeInfoError, b.OnCall = nil, nil })
		s.clear()
		n.awaitRegistrations(2)
		s.awaitReady(api.Registered)
	})
}

func TestFailedWithdrawalIsLoggedOnce(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		s.readOnly.Store(true)
		n.Restart(breakNodeInfo)
		testutil.Check(n, n.Kubelet.Restart())
		testutil.Eventually(n, "the failure is logged", func() bool { return s.failures.Load() > 0 })
		time.Sleep(quietPeriod)
		if lines := s.failures.Load(); lines != 1 {
			n.Errorf("the failure was logged %d times", lines)
		}
	})
}

func TestRefusedReregisterChangesNothing(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		s := n.startSettled()
		s.expectReadyUntilStopped()
		s.readOnly.Store(true)
		if found, _ := errors.AsType[api.Problem](s.Reregister(n.Context())); found.Code != api.RegistryDirUnwritable {
			n.Errorf("got %+v", found)
		}
		s.clear()
		repairs := s.awaitReady(api.Registered).Totals.Repairs
		n.expectUndisturbed()
		if slices.Max(slices.Collect(maps.Values(repairs))) > 0 {
			n.Errorf("the repairs are %v", repairs)
		}
	})
}

func TestRemovesItsOwnLeftoversWhileTheDriverIsDown(t *testing.T) {
	n := seamlessNode(t)
	other := n.withSecondPlugin(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: "other.example.com", NodeID: "n1"}))
	other.startSettled().kill()
	ofOther := n.Files()
	n.startSettled().kill()
	n.Server.Kill()

	s := n.start()
	testutil.Eventually(n, "only the other driver's leftovers remain", func() bool { return slices.Equal(n.Files(), ofOther) })
	n.Serve(n.Plugin)
	s.awaitReady(api.Registered)
}

func TestRemovesADeadSocketAtAConfiguredName(t *testing.T) {
	withEachStrategy(t, func(n *node) {
		n.Server.Kill()
		testutil.DeadSocket(n, n.Socket)
		n.start(func(c *registration.Config) { c.Name = n.name })
		testutil.Eventually(n, "the registry is empty", func() bool { return len(n.Files()) == 0 })
	})
}

func TestKeepsTheSocketOfARunningSidecarWhileTheDriverIsDown(t *testing.T) {
	n := seamlessNode(t)
	n.startSettled()
	n.Server.Kill()
	n.start().awaitOnly(api.DriverSocketRefused)
	n.expectUndisturbed()
}
