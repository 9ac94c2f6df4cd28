package monitor

import (
	"context"
	"errors"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestNodeInfoWaitsUntilTheNewProcessIsIdentified(t *testing.T) {
	withEachSystem(t, func(p *pod) {
		p.serve(newDriver())
		before := p.awaitReady()
		next := sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, MaxVolumes: 20, InfoDelay: time.Hour})
		p.serve(next)

		ctx, cancel := context.WithTimeout(p.Context(), 100*time.Millisecond)
		defer cancel()
		if info, err := p.NodeInfo(ctx); !errors.Is(err, context.DeadlineExceeded) || next.Calls("NodeGetInfo") > 0 {
			p.Fatalf("before the process was identified, NodeInfo returned %+v, %v", info, err)
		}
		next.Set(func(b *sampleplugin.Behavior) { b.InfoDelay = 0 })
		info, err := p.NodeInfo(p.Context())
		if state, _ := p.State(); err != nil || info.MaxVolumes != 20 || state.Instance == before.Instance {
			p.Errorf("NodeInfo returned %+v, %v with the state %+v", info, err, state)
		}
	})
}

func TestNodeInfoAsksAgainIfTheProcessIsReplacedDuringTheCall(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this test renames a socket")
	}
	withEachSystem(t, func(p *pod) {
		p.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, MaxVolumes: 10, OnCall: func(method string) {
			if method == "NodeGetInfo" {
				// In one step, because NodeInfo rightly fails while the path is missing.
				beside := pod{T: p.T, path: p.path + ".new"}
				beside.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, VendorVersion: "2", MaxVolumes: 20}))
				if err := os.Rename(beside.path, p.path); err != nil {
					p.Error(err)
				}
			}
		}}))
		p.awaitReady()
		info, err := p.NodeInfo(p.Context())
		if state, _ := p.State(); err != nil || info.MaxVolumes != 20 || state.VendorVersion != "2" {
			p.Errorf("NodeInfo returned %+v, %v with the state %+v", info, err, state)
		}
	})
}

func TestProbeResultBelongsToItsProcess(t *testing.T) {
	t.Run("a failure is not the predecessor's", func(t *testing.T) {
		withEachSystem(t, func(p *pod) {
			p.serve(newDriver())
			p.awaitReady()
			p.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, InfoDelay: time.Hour, NotReady: true}))
			p.expectProbe(false)
			if state, _ := p.State(); state.Problem != nil && state.Problem.Code == api.DriverNotReady {
				p.Errorf("the state is %+v", state)
			}
		})
	})
	t.Run("a success is not the successor's", func(t *testing.T) {
		withEachSystem(t, func(p *pod) {
			p.serve(newDriver())
			before := p.awaitReady()
			p.serve(sampleplugin.NewCSIDriver(sampleplugin.Behavior{Name: driverName, ProbeDelay: time.Hour}))
			if state := p.await("is replaced", func(s api.DriverState) bool { return s.Instance != before.Instance }); state.Ready {
				p.Errorf("the state is %+v", state)
			}
		})
	})
}

func TestSessionNeverReachesAnotherProcess(t *testing.T) {
	t.Parallel()
	for name, system := range map[string]socket.System{"native": socket.Native(), "windows": testutil.WindowsLike()} {
		t.Run(name, func(t *testing.T) {
			p := &pod{T: t, path: testutil.Dir(t) + "/csi.sock"}
			connector := newSocketConnector(p.path, true, system)
			defer func() {
				connector.mu.Lock()
				defer connector.mu.Unlock()
				connector.disconnect()
			}()
			server := p.serve(newDriver())
			first, err := connector.connect()
			testutil.Check(t, err)
			_, err = plugin.AskNodeInfo(t.Context(), first)
			testutil.Check(t, err)

			server.Kill()
			p.serve(newDriver())
			testutil.Eventually(t, "the connection is lost", func() bool { return !first.connected() })
			if _, err := plugin.AskNodeInfo(t.Context(), first); err == nil {
				t.Error("the first process's session got an answer from the second")
			}
			if second, err := connector.connect(); err != nil || second.instance == first.instance {
				t.Errorf("the second process has the session %+v, %v", second, err)
			}
		})
	}
}
