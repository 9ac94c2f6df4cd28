package sidecar

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/core/socket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// moment is a status, and the time after the start at which it is published.
type moment struct {
	at     time.Duration
	status api.Status
}

func withProblem(status api.Status, code api.ProblemCode) api.Status {
	status.Problems = append([]api.Problem{problem.New(api.EndpointInRegistry, "a warning")}, problem.New(code, "a fault"))
	return status
}

var (
	noDriver   = withProblem(api.Status{}, api.DriverSocketMissing)
	reached    = api.Status{Socket: "/registration/disk-reg.sock"}
	registered = api.Status{Socket: reached.Socket, Registered: true}
	rejected   = withProblem(api.Status{Socket: reached.Socket, Kubelet: api.KubeletStatus{LastError: "no"}}, api.TopologyCollision)
)

// play publishes the moments on a fake clock, and returns the cause and the time of an exit within an hour.
func play(t *testing.T, rule *exitRule, moments []moment) (cause *api.Problem, after time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		began := time.Now()
		cause = rule.await(ctx, func(ctx context.Context) iter.Seq[api.Status] {
			return func(yield func(api.Status) bool) {
				for _, m := range moments {
					select {
					case <-ctx.Done():
						return
					case <-time.After(m.at - time.Since(began)):
						yield(m.status)
					}
				}
			}
		})
		after = time.Since(began)
	})
	return cause, after
}

func TestWhenASidecarExits(t *testing.T) {
	const s = time.Second
	for name, row := range map[string]struct {
		moments          []moment
		probed, liveness bool
		socket           socket.Kind
		want             api.ProblemCode
		after            time.Duration
	}{
		"healthy":                      {moments: []moment{{0, noDriver}, {29 * s, reached}, {31 * s, registered}}},
		"no driver":                    {moments: []moment{{0, noDriver}}, want: api.DriverSocketMissing, after: 30 * s},
		"no driver, liveness probe":    {moments: []moment{{0, noDriver}}, liveness: true, want: api.DriverSocketMissing, after: 30 * s},
		"no driver, probed":            {moments: []moment{{0, noDriver}}, probed: true},
		"a first call within timeout":  {moments: []moment{{0, api.Status{}}, {50 * s, registered}}, socket: socket.Live},
		"a first call that never ends": {moments: []moment{{0, api.Status{}}}, socket: socket.Live, want: api.DriverSlow, after: 90 * s},
		"the driver stops later":       {moments: []moment{{0, registered}, {9 * s, withProblem(registered, api.DriverSocketRefused)}}},

		"rejected":               {moments: []moment{{s, rejected}, {2 * s, rejected}, {4 * s, rejected}}, want: api.TopologyCollision, after: 6 * s},
		"rejected, probed":       {moments: []moment{{s, rejected}}, probed: true},
		"rejected, and repaired": {moments: []moment{{s, rejected}, {5 * s, registered}, {20 * s, rejected}, {24 * s, registered}}},
		"rejected much later":    {moments: []moment{{0, registered}, {1800 * s, rejected}}, want: api.TopologyCollision, after: 1805 * s},

		"a successor that would be rejected": {moments: []moment{{0, withProblem(reached, api.NodeInfoFailed)}}, want: api.NodeInfoFailed, after: 5 * s},
		"the same fault while registered":    {moments: []moment{{0, withProblem(registered, api.NodeInfoFailed)}}},
		"a registry that cannot be written":  {moments: []moment{{0, withProblem(reached, api.RegistryDirUnwritable)}}, want: api.RegistryDirUnwritable, after: 5 * s},
		"a stopped kubelet":                  {moments: []moment{{0, withProblem(reached, api.KubeletSilent)}}},
		"a slow NodeGetInfo":                 {moments: []moment{{0, withProblem(reached, api.NodeInfoSlow)}}},

		"a lost directory":                     {moments: []moment{{0, withProblem(registered, api.DriverDirGone)}}, want: api.DriverDirGone, after: 5 * s},
		"the same, with a liveness probe":      {moments: []moment{{0, withProblem(registered, api.DriverDirGone)}}, liveness: true},
		"the same, probed":                     {moments: []moment{{0, withProblem(registered, api.DriverDirGone)}}, probed: true},
		"a mounted socket that is bound again": {moments: []moment{{0, withProblem(registered, api.DriverDirGone)}}, socket: socket.Dead},
		"the same, not registered":             {moments: []moment{{0, withProblem(reached, api.DriverDirGone)}}, socket: socket.Dead, want: api.DriverDirGone, after: 5 * s},
	} {
		t.Run(name, func(t *testing.T) {
			rule := &exitRule{driverSocket: func() socket.Kind { return row.socket }, callTimeout: time.Minute, askForRestart: func(...api.Problem) {}}
			rule.probed.Store(row.probed)
			rule.livenessAsked.Store(row.liveness)
			switch cause, after := play(t, rule, row.moments); {
			case cause == nil && row.want != "":
				t.Errorf("the sidecar did not exit, want %s", row.want)
			case cause != nil && (cause.Code != row.want || after != row.after):
				t.Errorf("the sidecar exited for %s after %s, want %q after %s", cause.Code, after, row.want, row.after)
			}
		})
	}
}

func TestProbedSidecarAsksForARestartUntilItReachesADriver(t *testing.T) {
	var changes []time.Duration
	rule := &exitRule{}
	rule.askForRestart = func(problems ...api.Problem) {
		if failing := len(problems) > 0 && problem.FailsLiveness(problems[0]); failing != (len(changes)%2 == 1) {
			changes = append(changes, time.Since(rule.started))
		}
	}
	rule.probed.Store(true)
	if cause, _ := play(t, rule, []moment{{0, noDriver}, {12 * time.Minute, reached}, {13 * time.Minute, noDriver}}); cause != nil {
		t.Errorf("a probed sidecar exits: %v", cause)
	}
	if !slices.Equal(changes, []time.Duration{10 * time.Minute, 12 * time.Minute}) {
		t.Errorf("liveness changed at %v, want a failure from 10m to 12m", changes)
	}
}

func TestOnlyAnUnprobedPodExits(t *testing.T) {
	t.Parallel()
	collided := func() *testnode.Node {
		node := testnode.New(t)
		node.Collide()
		return node
	}
	outside, byReadiness, byDriver := start(t, collided()), startInPod(t, collided(), anyPort), startInPod(t, collided(), anyPort)
	byReadiness.expect(http.MethodGet, api.PathReadyz, http.StatusServiceUnavailable)
	byDriver.expect(http.MethodGet, api.PathDriverHealthz, http.StatusOK)

	node := collided()
	r := startInPod(t, node, anyPort)
	r.expect(http.MethodGet, api.PathHealthz, http.StatusOK)
	testutil.Eventually(t, "Run returns", func() bool { return len(r.ended) > 0 })
	if cause, _ := errors.AsType[api.Problem](<-r.ended); cause.Code != api.TopologyCollision || len(node.Files()) > 0 {
		t.Errorf("Run returned %+v, and the registry holds %q", cause, node.Files())
	}
	lines := strings.Split(strings.TrimSpace(r.logged()), "\n")
	if last := lines[len(lines)-1]; !strings.Contains(last, `"code"="TopologyCollision"`) || !strings.Contains(last, `"fix"=`) {
		t.Errorf("the last line is %s", last)
	}
	for name, other := range map[string]*running{"outside a pod": outside, "with /readyz": byReadiness, "with /healthz/driver": byDriver} {
		if len(other.ended) > 0 {
			t.Errorf("the sidecar %s has exited", name)
		}
	}
}
