package registration

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/core/plugin"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestHealthyRegistrarSleeps(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		inspections, events := b.inspections.Load(), len(b.Events())
		b.sleep(24 * time.Hour)
		b.expect(api.Registered)
		if b.inspections.Load() != inspections || len(b.Events()) != events || b.nodeInfoCalls.Load() != 1 {
			b.Errorf("it woke %d times, and called NodeGetInfo %d times", b.inspections.Load()-inspections, b.nodeInfoCalls.Load())
		}
	})
}

func TestBackoffGrowsWithTheTimeSpentFailing(t *testing.T) {
	inBubble(t, func(b *bubble) {
		began := time.Now()
		b.reject()
		since := b.Status().Problems[0].Since
		b.expectCreationAfter(2500 * time.Millisecond)
		for _, step := range []struct{ failingFor, atLeast, atMost time.Duration }{
			{time.Minute, 6 * time.Second, 7 * time.Second},
			{10 * time.Minute, time.Minute, 67 * time.Second},
			{time.Hour, 5 * time.Minute, 5 * time.Minute},
			{3 * time.Hour, 5 * time.Minute, 5 * time.Minute},
		} {
			for time.Since(began) < step.failingFor {
				b.reject()
				b.nextCreation()
			}
			b.reject()
			if delay := b.nextCreation(); delay < step.atLeast || delay > step.atMost {
				b.Errorf("after %s of failing the delay is %s", step.failingFor, delay)
			}
		}
		if got := b.Status().Problems[0].Since; !got.Equal(since) || len(b.Events()) > 10 {
			b.Errorf("the problem's start moved to %s, and there are %d events", got, len(b.Events()))
		}

		b.accept()
		b.reject()
		b.expectCreationAfter(2500 * time.Millisecond)
	})
}

func TestJitterAddsUpToAFifth(t *testing.T) {
	if got := retryDelay(10*time.Minute, firstRetry, 0.5); got != 66*time.Second {
		t.Errorf("got %s", got)
	}
}

func TestKubeletThatRetriesIsLeftAlone(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.reject()
		for _, backoff := range []int{1, 2, 3, 5, 9, 17, 33, 65, 123, 123, 123} { // each with its wait for a pass
			b.sleep(time.Duration(backoff) * time.Second)
			b.reject()
			b.startDriver()
		}
		b.expectCreated(1)
		b.expectCreationAfter(plugin.KubeletBackoffLimit)
	})
}

func TestKubeletRestartIsNotTakenForARetryForLong(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.reject()
		b.sleep(2 * time.Second)
		b.reject()
		b.expectCreationAfter(6500 * time.Millisecond)
	})
}

func TestSilentKubelet(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.sleep(silenceLimit - time.Nanosecond)
		b.expect(api.WaitingForKubelet)
		b.sleep(time.Nanosecond)
		b.expect(api.WaitingForKubelet, api.KubeletSilent)
		b.expectCreated(2)

		b.sleep(time.Hour)
		b.nextCreation()
		if delay, status := b.nextCreation(), b.Status(); delay != maxRetry || !status.Live || status.Totals.Repairs["silent"] != int(b.created.Load())-1 {
			b.Errorf("the delay is %s, and the status %+v", delay, status)
		}
		b.accept()
		b.expect(api.Registered)
	})
}

func TestSilenceAfterARejectionMayBeBackoff(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.reject()
		b.expectCreationAfter(firstRetry)
		b.sleep(plugin.KubeletBackoffLimit - time.Nanosecond)
		b.expect(api.Rejected, api.KubeletRejected)
		b.sleep(time.Nanosecond)
		b.expect(api.Rejected, api.KubeletSilent)
	})
}

func TestAttemptInFlightIsNotDisturbed(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.getInfo()
		b.sleep(slowHandshake - time.Nanosecond)
		b.expect(api.Registering)
		b.sleep(time.Nanosecond)
		b.expect(api.Registering, api.NodeInfoSlow)
		b.sleep(2*time.Minute - slowHandshake)
		b.expectCreationAfter(plugin.KubeletAttemptLimit - 2*time.Minute)
	})
}

func TestRepairLeavesUpstreamTimeToBind(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		b.deleteSocket()
		if b.Status().Ready {
			b.Error("ready with no socket")
		}
		b.expectCreationAfter(repairDelay)
	})
}

func TestResultOnAnEarlierSocketDoesNotCount(t *testing.T) {
	inBubble(t, func(b *bubble) {
		stale := b.getInfo()
		b.deleteSocket()
		b.expectCreationAfter(repairDelay)
		b.say(stale, regsocket.EventAccepted)
		b.expect(api.WaitingForKubelet)
		b.accept()
		b.say(stale, regsocket.EventRejected)
		b.expect(api.Registered)
	})
}

func TestNothingIsCreatedWhileTheDriverIsAway(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		b.stopDriver()
		b.deleteSocket()
		b.sleep(time.Hour)
		b.expect(api.WaitingForDriver, api.DriverSocketRefused)
		b.expectCreated(1)
		b.startDriver()
		b.expectCreated(2)

		// A restart may have fixed the cause, so it cuts even a long wait short.
		b.reject()
		b.startDriver()
		b.expectCreated(3)
	})
}

func TestRequestsWaitForTheAttemptAndShareTheNext(t *testing.T) {
	inBubble(t, func(b *bubble) {
		inFlight := b.getInfo()
		results := make(chan error, 5)
		for range cap(results) {
			go func() { results <- b.Reregister(b.Context()) }()
		}
		b.sleep(time.Minute)
		b.expectCreated(1)
		b.say(inFlight, regsocket.EventRejected)
		b.expectCreated(2)
		b.accept()
		for range cap(results) {
			testutil.Check(b, <-results)
		}
		b.expectCreated(2)
	})
}

func TestFailingNodeInfoIsRetriedWithBackoff(t *testing.T) {
	inBubble(t, func(b *bubble) {
		working := b.nodeInfo
		b.locked(func() {
			b.nodeInfo = func(context.Context) (api.NodeInfo, error) { return api.NodeInfo{}, errors.New("throttled") }
		})
		b.accept()
		b.sleep(time.Hour)
		b.expect(api.Registered, api.NodeInfoFailed)
		if b.nodeInfoCalls.Load() > 70 {
			b.Errorf("NodeGetInfo was called %d times in an hour", b.nodeInfoCalls.Load())
		}
		b.locked(func() { b.nodeInfo = working })
		b.sleep(maxRetry)
		b.expect(api.Registered)
		b.expectCreated(1)
	})
}

func TestDriverRestartDuringAnAttemptRegistersAgain(t *testing.T) {
	inBubble(t, func(b *bubble) {
		attempt := b.getInfo()
		b.startDriver() // there is now no way to learn what the kubelet was told
		b.say(attempt, regsocket.EventAccepted)
		b.expectCreated(2)
		b.accept()
		b.sleep(time.Hour)
		b.expectCreated(2)
	})
}

func TestStopsAtOnceInEveryPhase(t *testing.T) {
	for name, enter := range map[string]func(*bubble){
		"waiting":     func(*bubble) {},
		"registering": func(b *bubble) { b.getInfo() },
		"rejected":    (*bubble).reject,
		"no driver":   (*bubble).stopDriver,
		"no socket":   (*bubble).deleteSocket,
		"NodeGetInfo hangs": func(b *bubble) {
			b.nodeInfo = func(ctx context.Context) (api.NodeInfo, error) { <-ctx.Done(); return api.NodeInfo{}, ctx.Err() }
			b.accept()
		},
		"a request waits": func(b *bubble) {
			go func() {
				if err := b.Reregister(context.Background()); !errors.Is(err, errStopping) {
					b.Errorf("got %v, want %v", err, errStopping)
				}
			}()
			synctest.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(b *bubble) {
				enter(b)
				began := time.Now()
				b.stop()
				if status := b.Status(); time.Since(began) > 0 || status.State != api.Stopping || status.Ready {
					b.Errorf("stopping took %s, and left %+v", time.Since(began), status)
				}
			})
		})
	}
}

func TestReportedProblemsChangeNothingElse(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		b.overlay.Report("http", problem.New(api.PortInUse, "taken"))
		synctest.Wait()
		b.expect(api.Registered, api.PortInUse)
		if !b.Status().Ready {
			b.Error("a reported problem ended readiness")
		}
		b.overlay.Report("http")
		synctest.Wait()
		b.expect(api.Registered)
	})
}

func TestRequestDoesNotJoinAnAttemptThatHasBegun(t *testing.T) {
	inBubble(t, func(b *bubble) {
		request := func() {
			go func() { _ = b.Reregister(b.Context()) }()
			synctest.Wait()
		}
		b.accept()
		request()
		attempt := b.getInfo() // which may have read what the second caller then changed
		request()
		b.expectCreated(2)
		b.say(attempt, regsocket.EventAccepted)
		b.expectCreated(3)
	})
}

func TestNodeInfoIsRememberedAcrossAKubeletRestart(t *testing.T) {
	for _, zoneAfterRestart := range []string{"b", "vetoed"} {
		inBubble(t, func(b *bubble) {
			answer := func(zone string, err error) {
				info := api.NodeInfo{NodeID: "n1", Topology: map[string]string{"zone": zone}}
				b.locked(func() { b.nodeInfo = func(context.Context) (api.NodeInfo, error) { return info, err } })
			}
			answer("b", nil)
			b.accept()
			answer("", errors.New("throttled"))
			b.accept()
			answer(zoneAfterRestart, nil)
			b.startDriver()
			b.expectCreated(1)
		})
	}
}

func TestLostResultIsRetried(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		b.say(b.getInfo(), regsocket.EventConnClosed)
		b.expect(api.Registered)

		earlier := b.getInfo()
		b.accept()
		b.say(earlier, regsocket.EventResultLost)
		b.expect(api.Registered)

		b.say(b.getInfo(), regsocket.EventResultLost)
		b.expect(api.WaitingForKubelet)
		b.expectCreationAfter(firstRetry)
	})
}

func TestCanceledRequestNeverHappens(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		handshake := b.getInfo()
		ctx, cancel := context.WithTimeout(b.Context(), time.Second)
		defer cancel()
		if err := b.Reregister(ctx); !errors.Is(err, context.DeadlineExceeded) {
			b.Errorf("got %v", err)
		}
		b.say(handshake, regsocket.EventAccepted)
		b.sleep(time.Hour)
		b.expectCreated(1)
	})
}
