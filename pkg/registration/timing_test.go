package registration

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/history"
	"github.com/registrar/registrar/internal/notify"
	"github.com/registrar/registrar/internal/problem"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// bubble is a Registrar on a fake clock. It is its own driver and site, and the test plays the kubelet.
type bubble struct {
	*testing.T
	*Registrar
	driver notify.Value[DriverState]
	stop   func()

	published, inspections, nodeInfoCalls atomic.Int64

	mu       sync.Mutex
	desk     *desk
	occupant occupantKind
	nodeInfo func(context.Context) (NodeInfo, error)
}

func inBubble(t *testing.T, test func(*bubble)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bubble{T: t, nodeInfo: func(context.Context) (NodeInfo, error) { return NodeInfo{NodeID: "n1"}, nil }}
		var err error
		b.Registrar, err = New(Config{Endpoint: "/var/lib/kubelet/plugins/d/csi.sock", Driver: b})
		testutil.Check(t, err)
		b.jitter = func() float64 { return 0 }
		b.openSite = func(_ string, desk *desk) site { b.desk = desk; return b }
		b.stop = testutil.Go(t, func(ctx context.Context) { _ = b.Registrar.Run(klog.NewContext(ctx, klog.Logger{})) })
		b.startDriver()
		b.expectPublished(1)
		test(b)
	})
}

func (b *bubble) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

func (b *bubble) State() (DriverState, <-chan struct{}) { return b.driver.Load() }

func (b *bubble) NodeInfo(ctx context.Context) (NodeInfo, error) {
	var answer func(context.Context) (NodeInfo, error)
	b.nodeInfoCalls.Add(1)
	b.locked(func() { answer = b.nodeInfo })
	return answer(ctx)
}

func (b *bubble) inspect(context.Context) (found occupant) {
	b.inspections.Add(1)
	b.locked(func() { found.kind = b.occupant })
	return found
}

func (b *bubble) publish() error {
	b.published.Add(1)
	b.locked(func() { b.occupant = ourSocket })
	return nil
}

func (*bubble) takeOver() error                        { return errors.ErrUnsupported }
func (*bubble) announce()                              {}
func (*bubble) follow(context.Context, func(peerNews)) {}
func (*bubble) close() error                           { return nil }

func (b *bubble) startDriver() {
	state := DriverState{Instance: b.driver.Get().Instance + 1, Reachable: true, Ready: true}
	state.Name = driverName
	b.driver.Store(state)
	synctest.Wait()
}

func (b *bubble) stopDriver() {
	state := b.driver.Get()
	state.Reachable, state.Ready, state.Problem = false, false, new(problem.New(api.DriverSocketRefused, "down"))
	b.driver.Store(state)
	synctest.Wait()
}

func (b *bubble) deleteSocket() {
	b.locked(func() { b.occupant = nothing })
	b.desk.pathChanged.Raise()
	synctest.Wait()
}

func (b *bubble) getInfo() *caller {
	from := &caller{generation: b.desk.generation.Load()}
	b.say(from, askedInfo)
	return from
}

func (b *bubble) say(from *caller, kind callKind) {
	b.desk.pass(call{from, kind, "RegisterPlugin error -- plugin registration failed with err: no"})
	synctest.Wait()
}

func (b *bubble) accept() { b.say(b.getInfo(), saidYes) }
func (b *bubble) reject() { b.say(b.getInfo(), saidNo) }

func (b *bubble) sleep(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (b *bubble) expectPublished(want int64) {
	b.Helper()
	if b.published.Load() != want {
		b.Fatalf("published %d times, want %d", b.published.Load(), want)
	}
}

// expectPublishingAfter checks both sides of the deadline.
func (b *bubble) expectPublishingAfter(d time.Duration) {
	b.Helper()
	before := b.published.Load()
	b.sleep(d - time.Nanosecond)
	b.expectPublished(before)
	b.sleep(time.Nanosecond)
	b.expectPublished(before + 1)
}

// nextPublishing says how long it took.
func (b *bubble) nextPublishing() time.Duration {
	began := time.Now()
	for before := b.published.Load(); b.published.Load() == before; {
		b.sleep(100 * time.Millisecond)
	}
	return time.Since(began)
}

func (b *bubble) expect(state State, codes ...api.ProblemCode) {
	b.Helper()
	if got := b.Status(); got.State != state || !slices.Equal(codesOf(got), codes) {
		b.Fatalf("the state is %s with %v, want %s with %v", got.State, codesOf(got), state, codes)
	}
}

func TestHealthyRegistrarSleeps(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		inspections, events := b.inspections.Load(), len(b.Events())
		b.sleep(24 * time.Hour)
		b.expect(Registered)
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
		b.expectPublishingAfter(2500 * time.Millisecond)
		for _, step := range []struct{ failingFor, atLeast, atMost time.Duration }{
			{time.Minute, 6 * time.Second, 7 * time.Second},
			{10 * time.Minute, time.Minute, 67 * time.Second},
			{time.Hour, 5 * time.Minute, 5 * time.Minute},
			{3 * time.Hour, 5 * time.Minute, 5 * time.Minute},
		} {
			for time.Since(began) < step.failingFor {
				b.reject()
				b.nextPublishing()
			}
			b.reject()
			if delay := b.nextPublishing(); delay < step.atLeast || delay > step.atMost {
				b.Errorf("after %s of failing the delay is %s", step.failingFor, delay)
			}
		}
		if got := b.Status().Problems[0].Since; !got.Equal(since) || len(b.Events()) != history.MaxEvents {
			b.Errorf("the problem's start moved to %s, and there are %d events", got, len(b.Events()))
		}

		b.accept()
		b.reject()
		b.expectPublishingAfter(2500 * time.Millisecond)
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
		b.expectPublished(1)
		b.expectPublishingAfter(kubeletBackoffLimit)
	})
}

func TestKubeletRestartIsNotTakenForARetryForLong(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.reject()
		b.sleep(2 * time.Second)
		b.reject()
		b.expectPublishingAfter(6500 * time.Millisecond)
	})
}

func TestSilentKubelet(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.sleep(silenceLimit - time.Nanosecond)
		b.expect(WaitingForKubelet)
		b.sleep(time.Nanosecond)
		b.expect(WaitingForKubelet, api.KubeletSilent)
		b.expectPublished(2)

		b.sleep(time.Hour)
		b.nextPublishing()
		if delay, status := b.nextPublishing(), b.Status(); delay != maxRetry || !status.Live || status.Totals.Repairs[reasonSilent] != int(b.published.Load())-1 {
			b.Errorf("the delay is %s, and the status %+v", delay, status)
		}
		b.accept()
		b.expect(Registered)
	})
}

func TestSilenceAfterARejectionMayBeBackoff(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.reject()
		b.expectPublishingAfter(firstRetry)
		b.sleep(kubeletBackoffLimit - time.Nanosecond)
		b.expect(Rejected, api.KubeletRejected)
		b.sleep(time.Nanosecond)
		b.expect(Rejected, api.KubeletSilent)
	})
}

func TestAttemptInFlightIsNotDisturbed(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.getInfo()
		b.sleep(2 * time.Minute)
		b.expect(Registering)
		b.expectPublishingAfter(attemptLimit - 2*time.Minute)
	})
}

func TestRepairLeavesUpstreamTimeToBind(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		b.deleteSocket()
		if b.Status().Ready {
			b.Error("ready with no socket")
		}
		b.expectPublishingAfter(vacancyGrace)
	})
}

func TestVerdictOnAnEarlierSocketDoesNotCount(t *testing.T) {
	inBubble(t, func(b *bubble) {
		stale := b.getInfo()
		b.deleteSocket()
		b.expectPublishingAfter(vacancyGrace)
		b.say(stale, saidYes)
		b.expect(WaitingForKubelet)
		b.accept()
		b.say(stale, saidNo)
		b.expect(Registered)
	})
}

func TestNothingIsPublishedWhileTheDriverIsAway(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.reject()
		b.stopDriver()
		b.sleep(time.Hour)
		b.expect(Rejected, api.DriverSocketRefused)
		b.expectPublished(1)
		b.startDriver()
		b.expectPublished(2)

		// A restart may have mended the cause, so it cuts even a long wait short.
		b.reject()
		b.startDriver()
		b.expectPublished(3)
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
		b.expectPublished(1)
		b.say(inFlight, saidNo)
		b.expectPublished(2)
		b.accept()
		for range cap(results) {
			testutil.Check(b, <-results)
		}
		b.expectPublished(2)
	})
}

func TestFailingNodeInfoIsRetriedWithBackoff(t *testing.T) {
	inBubble(t, func(b *bubble) {
		working := b.nodeInfo
		b.locked(func() {
			b.nodeInfo = func(context.Context) (NodeInfo, error) { return NodeInfo{}, errors.New("throttled") }
		})
		b.accept()
		b.sleep(time.Hour)
		b.expect(Registered, api.NodeInfoFailed)
		if b.nodeInfoCalls.Load() > 70 {
			b.Errorf("NodeGetInfo was called %d times in an hour", b.nodeInfoCalls.Load())
		}
		b.locked(func() { b.nodeInfo = working })
		b.sleep(maxRetry)
		b.expect(Registered)
		b.expectPublished(1)
	})
}

func TestDriverRestartDuringAnAttemptRegistersAgain(t *testing.T) {
	inBubble(t, func(b *bubble) {
		attempt := b.getInfo()
		b.startDriver() // there is now no way to learn what the kubelet was told
		b.say(attempt, saidYes)
		b.expectPublished(2)
		b.accept()
		b.sleep(time.Hour)
		b.expectPublished(2)
	})
}

func TestStopsAtOnceInEveryPhase(t *testing.T) {
	for name, enter := range map[string]func(*bubble){
		"waiting":     func(*bubble) {},
		"registering": func(b *bubble) { b.getInfo() },
		"rejected":    (*bubble).reject,
		"no driver":   (*bubble).stopDriver,
		"vacancy":     (*bubble).deleteSocket,
		"NodeGetInfo hangs": func(b *bubble) {
			b.nodeInfo = func(ctx context.Context) (NodeInfo, error) { <-ctx.Done(); return NodeInfo{}, ctx.Err() }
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
				if status := b.Status(); time.Since(began) > 0 || status.State != Stopping || status.Ready {
					b.Errorf("stopping took %s, and left %+v", time.Since(began), status)
				}
			})
		})
	}
}

func TestReportedProblemsChangeNothingElse(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		b.Report("http", problem.New(api.PortInUse, "taken"))
		synctest.Wait()
		b.expect(Registered, api.PortInUse)
		if !b.Status().Ready {
			b.Error("a reported problem ended readiness")
		}
		b.Report("http")
		synctest.Wait()
		b.expect(Registered)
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
		b.expectPublished(2)
		b.say(attempt, saidYes)
		b.expectPublished(3)
	})
}

func TestNodeInfoIsRememberedAcrossAKubeletRestart(t *testing.T) {
	for _, zoneAfterRestart := range []string{"b", "vetoed"} {
		inBubble(t, func(b *bubble) {
			answer := func(zone string, err error) {
				info := NodeInfo{NodeID: "n1", Topology: map[string]string{"zone": zone}}
				b.locked(func() { b.nodeInfo = func(context.Context) (NodeInfo, error) { return info, err } })
			}
			answer("b", nil)
			b.accept()
			answer("", errors.New("throttled"))
			b.accept()
			answer(zoneAfterRestart, nil)
			b.startDriver()
			b.expectPublished(1)
		})
	}
}
