package registration

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/pkg/api"
)

// retryingKubelet is a kubelet from 1.36 on: it retries while the socket is there, with a backoff that only an acceptance resets.
type retryingKubelet struct {
	*bubble
	// failure is its error, or "" to accept.
	failure   string
	backoff   time.Duration
	notBefore time.Time
}

// run makes passes for as long as d, or until the kubelet has accepted the driver. It returns how long that took.
func (k *retryingKubelet) run(d time.Duration) time.Duration {
	began := time.Now()
	for ; time.Since(began) < d; k.sleep(plugin.KubeletPass) {
		if k.Inspect(k.Context()).Kind != regsocket.OwnSocket || time.Now().Before(k.notBefore) {
			continue
		}
		if k.failure == "" {
			k.accept()
			break
		}
		handshake := k.getInfo()
		handshake.Error = k.failure
		k.say(handshake, regsocket.EventRejected)
		k.backoff = min(max(2*k.backoff, 500*time.Millisecond), plugin.KubeletMaxBackoff)
		k.notBefore = time.Now().Add(k.backoff)
	}
	return time.Since(began)
}

const (
	nodeInfoFailure  = "rpc error: code = Internal desc = the cloud does not answer"
	collisionFailure = `detected topology value collision: driver reported "zone":"b" but existing label is "zone":"a"`
	outageFailure    = `error getting node: Get "https://203.0.113.1/api/v1/nodes/n1": connection refused`
)

// world is what the sidecar's own calls find.
type world struct{ nodeInfoFails, labelCollides, apiDown atomic.Bool }

func inWorld(t *testing.T, canReadNode bool, test func(*retryingKubelet, *world)) {
	var w world
	var config Config
	if canReadNode {
		config.ReadNode = func(context.Context, string) (api.Node, error) {
			switch {
			case w.apiDown.Load():
				return api.Node{}, errors.New("connection refused")
			case w.labelCollides.Load():
				return api.Node{Labels: map[string]string{"zone": "a"}}, nil
			}
			return api.Node{Labels: map[string]string{}}, nil
		}
	}
	inBubbleWith(t, config, func(b *bubble) {
		b.nodeInfo = func(context.Context) (api.NodeInfo, error) {
			if w.nodeInfoFails.Load() {
				return api.NodeInfo{}, status.Error(codes.Internal, "the cloud does not answer")
			}
			return inZone("zone", "b"), nil
		}
		test(&retryingKubelet{bubble: b}, &w)
	})
}

func TestRegistersSoonAfterAFixThatItCanSee(t *testing.T) {
	for name, fault := range map[string]struct {
		failure string
		code    api.ProblemCode
		set     func(k *retryingKubelet, w *world, on bool)
	}{
		"NodeGetInfo fails": {nodeInfoFailure, api.NodeInfoFailed, func(_ *retryingKubelet, w *world, on bool) { w.nodeInfoFails.Store(on) }},
		"a label collides":  {collisionFailure, api.TopologyCollision, func(_ *retryingKubelet, w *world, on bool) { w.labelCollides.Store(on) }},
		"the API is down":   {outageFailure, api.KubeletRejected, func(_ *retryingKubelet, w *world, on bool) { w.apiDown.Store(on) }},
		"the driver is down": {nodeInfoFailure, api.DriverSocketRefused, func(k *retryingKubelet, _ *world, on bool) {
			if on {
				k.stopDriver()
			} else {
				k.startDriver()
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, wasRegistered := range []bool{false, true} { // if so, the kubelet has restarted
				for _, seconds := range []int{1, 10, 60, 121, 140, 245, 600, 961, 1081, 1200} {
					inWorld(t, true, func(k *retryingKubelet, w *world) {
						if wasRegistered {
							k.accept()
						}
						k.failure = fault.failure
						fault.set(k, w, true)
						k.run(time.Duration(seconds) * time.Second)
						k.expect(api.Rejected, fault.code)
						if rejections := k.Status().Totals.Rejected; rejections > 6 {
							k.Errorf("in %d s the kubelet has failed %d times", seconds, rejections)
						}

						k.failure = ""
						fault.set(k, w, false)
						if took := k.run(time.Hour); took > 20*time.Second {
							k.Errorf("after a fault of %d s, registration took %s", seconds, took)
						}
						k.expect(api.Registered)
					})
				}
			}
		})
	}
}

func TestDriverThatRestartsWithItsFaultCausesNoAttempt(t *testing.T) {
	inWorld(t, false, func(k *retryingKubelet, w *world) {
		k.failure = nodeInfoFailure
		w.nodeInfoFails.Store(true)
		for range 10 {
			k.run(10 * time.Second)
			k.startDriver()
		}
		if status := k.Status(); status.Attempts != 1 {
			k.Errorf("the kubelet has made %d attempts", status.Attempts)
		}
	})
}

func TestCauseStaysCurrentWhileTheSocketIsWithdrawn(t *testing.T) {
	inWorld(t, true, func(k *retryingKubelet, w *world) {
		k.failure = collisionFailure
		w.labelCollides.Store(true)
		k.run(20 * time.Second)
		k.failure = nodeInfoFailure
		w.nodeInfoFails.Store(true)
		k.run(20 * time.Second)
		k.expect(api.Rejected, api.NodeInfoFailed)

		k.locked(func() {
			k.nodeInfo = func(context.Context) (api.NodeInfo, error) {
				return api.NodeInfo{}, status.Error(codes.PermissionDenied, "no role")
			}
		})
		k.run(20 * time.Second)
		if got := k.Status(); got.Attempts != 2 || !strings.Contains(got.Problems[0].Message, "no role") {
			k.Errorf("after %d attempts the problems are %+v", got.Attempts, got.Problems)
		}
	})
}

func TestWrongForecastDoesNotKeepTheDriverAway(t *testing.T) {
	for name, fault := range map[string]struct {
		failure       string
		lasts, atMost time.Duration
	}{
		"short":  {nodeInfoFailure, time.Second, firstWithdrawal},
		"long":   {nodeInfoFailure, 5 * time.Hour, maxWithdrawal},
		"outage": {outageFailure, 5 * time.Hour, maxRetry},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, true, func(k *retryingKubelet, w *world) {
				w.nodeInfoFails.Store(fault.failure == nodeInfoFailure) // and it goes on failing, for the sidecar alone
				w.apiDown.Store(true)
				k.failure = fault.failure
				k.run(fault.lasts)
				k.failure = ""
				if took := k.run(24 * time.Hour); took > fault.atMost+plugin.KubeletPass {
					k.Errorf("registration took %s", took)
				}
			})
		})
	}
}

func TestReregisterEndsAWithdrawal(t *testing.T) {
	inWorld(t, false, func(k *retryingKubelet, w *world) {
		k.failure = nodeInfoFailure
		w.nodeInfoFails.Store(true)
		k.run(time.Minute)
		k.failure = ""
		go func() { _ = k.Reregister(k.Context()) }()
		synctest.Wait()
		if took := k.run(time.Hour); took > 0 {
			k.Errorf("registration took %s", took)
		}
	})
}

func TestSaysWhenTheKubeletWillTryAFaultThatItCannotSee(t *testing.T) {
	for name, apiDown := range map[string]bool{"no API access": false, "the pod cannot reach the API server": true} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, apiDown, func(k *retryingKubelet, w *world) {
				w.apiDown.Store(apiDown)
				k.failure = collisionFailure
				k.run(140 * time.Second)
				events := len(k.Events())
				k.run(10 * time.Minute)
				if len(k.Events()) != events {
					k.Errorf("the retries have added to the history: %+v", k.Events())
				}

				// A new socket does not reset the kubelet's backoff.
				go func() { _ = k.Reregister(k.Context()) }()
				synctest.Wait()
				next := k.Status().Kubelet.NextAttempt
				k.failure = ""
				k.run(time.Hour)
				if off := time.Since(next).Abs(); off > 2*plugin.KubeletPass {
					k.Errorf("the kubelet came %s from the time that was given", off)
				}
				k.expectCreated(2)
			})
		})
	}
}
