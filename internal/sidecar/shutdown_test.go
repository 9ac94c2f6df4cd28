package sidecar

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

const (
	longShutdown = "--shutdown-timeout=1h"
	staying      = "Staying registered"
)

func startSettled(t *testing.T, node *testnode.Node, args ...string) *running {
	r := start(t, node, args...)
	testnode.Await(t, r.Registrar, testnode.Settled)
	return r
}

// terminate does what SIGTERM does first.
func (r *running) terminate() {
	testutil.Go(r.t, func(ctx context.Context) { r.AwaitDriverExit(r.logTo(ctx)) })
}

func (r *running) awaitLog(part string) {
	r.t.Helper()
	testutil.Await(r.t, 30*time.Second, func() error {
		if log := r.logged(); !strings.Contains(log, part) {
			return fmt.Errorf("no %q in\n%s", part, log)
		}
		return nil
	})
}

func needsHandover(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a standby")
	}
}

func TestRegistrationLastsAsLongAsTheDriver(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testnode.Node){
		"exit":    func(n *testnode.Node) { n.Server.Stop() },
		"crash":   func(n *testnode.Node) { n.Server.Kill() },
		"restart": func(n *testnode.Node) { n.Serve(n.Plugin) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := testnode.New(t)
			r := startSettled(t, node, anyPort, longShutdown)
			r.terminate()
			r.awaitLog(staying)
			r.expect(http.MethodGet, api.PathDriverHealthz, http.StatusOK)
			end(node)
			r.awaitLog("the driver has ended")
		})
	}
}

func TestShutdownTimeoutEndsTheWait(t *testing.T) {
	t.Parallel()
	r := startSettled(t, testnode.New(t), "--shutdown-timeout=50ms")
	r.terminate()
	r.awaitLog("after --shutdown-timeout")
}

func TestRejectedSidecarStopsAtOnce(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	node.Collide()
	r := start(t, node, longShutdown)
	testnode.Await(t, r.Registrar, testnode.In(api.Rejected))
	r.terminate()
	r.awaitLog("not registered")
}

func TestEitherOfTwoSidecarsStopsAtOnce(t *testing.T) {
	t.Parallel()
	needsHandover(t)
	node := testnode.New(t)
	old, fresh := startSettled(t, node, longShutdown), startSettled(t, node, longShutdown, "--admin-socket=")
	testnode.Await(t, old.Registrar, testnode.In(api.Standby))
	old.terminate()
	old.awaitLog("another sidecar has the registration")
	fresh.terminate()
	fresh.awaitLog("another sidecar takes the registration over")
}

func TestSuccessorThatCannotRegisterDoesNotEndTheWait(t *testing.T) {
	t.Parallel()
	needsHandover(t)
	for name, flag := range map[string]func(*testnode.Node) string{
		"wrong endpoint":  func(n *testnode.Node) string { return "--kubelet-registration-path=" + n.Endpoint + ".typo" },
		"wrong directory": func(*testnode.Node) string { return "--csi-address=" + testnode.New(t).Endpoint },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := testnode.New(t)
			old := startSettled(t, node, longShutdown)
			fresh := start(t, node, "--admin-socket=", flag(node))
			testnode.Await(t, fresh.Registrar, func(s api.Status) bool {
				return s.State == api.Standby && testnode.Has(api.WrongEndpointPath)(s)
			})
			testnode.Await(t, old.Registrar, testnode.Settled)
			old.terminate()
			old.awaitLog(staying)
			time.Sleep(3 * shutdownPoll)
			if log := old.logged(); strings.Contains(log, `"Stopping"`) {
				t.Errorf("the sidecar stopped waiting:\n%s", log)
			}
		})
	}
}

func TestRestartForLivenessIsNotDelayed(t *testing.T) {
	t.Parallel()
	r := startSettled(t, testnode.New(t), longShutdown)
	status := r.Registrar.Status()
	status.Live = false
	driver, _ := r.driver.State()
	if reason := r.reasonToStop(t.Context(), status, driver.Instance); !strings.Contains(reason, "liveness") {
		t.Errorf("the reason to stop is %q", reason)
	}
}

func TestOnlyAProbedPodWaitsByDefault(t *testing.T) {
	t.Parallel()
	unprobed := startInPod(t, testnode.New(t))
	testnode.Await(t, unprobed.Registrar, testnode.Settled)
	if unprobed.AwaitDriverExit(unprobed.logTo(t.Context())); strings.Contains(unprobed.logged(), staying) {
		t.Error("a sidecar with upstream's manifest has waited for its driver")
	}

	for flag, route := range map[string]string{"--v=0": api.PathReadyz, "--shutdown-timeout=25s": api.PathHealthz} {
		r := startInPod(t, testnode.New(t), anyPort, flag)
		testnode.Await(t, r.Registrar, testnode.Settled)
		r.expect(http.MethodGet, route, http.StatusOK)
		r.terminate()
		r.awaitLog(staying)
	}
}
