package monitor

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

const (
	infoMethod  = csi.Identity_GetPluginInfo_FullMethodName
	probeMethod = csi.Identity_Probe_FullMethodName
)

// script says how the driver in a bubble behaves.
type script struct {
	absent bool
	delay  map[string]time.Duration
	code   map[string]codes.Code
}

// bubble is a Monitor on a fake clock. It is its own connector and driver.
type bubble struct {
	*testing.T
	*Monitor
	grpc.ClientConnInterface
	script   notify.Value[script]
	session  *session
	signal   notify.Signal
	connects atomic.Int64
	probes   atomic.Int64
}

func inBubble(t *testing.T, first script, test func(*bubble)) {
	runBubble(t, first, Config{}, test)
}

func runBubble(t *testing.T, first script, config Config, test func(*bubble)) {
	synctest.Test(t, func(t *testing.T) {
		config.Address = "/csi/csi.sock"
		monitor, err := New(config)
		testutil.Check(t, err)
		b := &bubble{T: t, Monitor: monitor, signal: notify.NewSignal()}
		b.session, monitor.connector = &session{b, 1, func() bool { return true }}, b
		b.script.Store(first)
		testutil.Go(t, monitor.Run)
		synctest.Wait()
		test(b)
	})
}

func (b *bubble) connect() (*session, error) {
	b.connects.Add(1)
	if b.script.Get().absent {
		return nil, problem.New(api.DriverSocketMissing, "absent")
	}
	return b.session, nil
}

func (b *bubble) changed() notify.Signal { return b.signal }
func (*bubble) lostMount() *api.Problem  { return nil }
func (*bubble) watch(context.Context)    {}

func (b *bubble) Invoke(ctx context.Context, method string, _, _ any, _ ...grpc.CallOption) error {
	if method == probeMethod {
		b.probes.Add(1)
	}
	script := b.script.Get()
	select {
	case <-time.After(script.delay[method]):
		return status.Error(script.code[method], "scripted")
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
}

func (b *bubble) sleep(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// expect takes the empty code for a ready driver.
func (b *bubble) expect(want api.ProblemCode) {
	b.Helper()
	state, _ := b.State()
	var got api.ProblemCode
	if state.Problem != nil {
		got = state.Problem.Code
	}
	if got != want || state.Ready != (want == "") {
		b.Fatalf("the state is %+v with %q, want %q", state, got, want)
	}
}

func TestLateDriverIsNoticedAtOnce(t *testing.T) {
	inBubble(t, script{absent: true}, func(b *bubble) {
		b.sleep(time.Hour)
		b.expect(api.DriverSocketMissing)
		if perSecond := float64(b.connects.Load()) / time.Hour.Seconds(); perSecond > 1.01 {
			b.Errorf("it looked %.1f times a second", perSecond)
		}
		b.script.Store(script{})
		b.signal.Raise()
		b.sleep(0)
		b.expect("")
	})
}

func TestLateDriverIsNoticedWithoutAnEvent(t *testing.T) {
	inBubble(t, script{absent: true}, func(b *bubble) {
		b.sleep(time.Hour)
		b.script.Store(script{})
		b.sleep(time.Second)
		b.expect("")
	})
}

func TestDeadlineGrowsWhileTheDriverIsSlow(t *testing.T) {
	for slowness, within := range map[time.Duration]time.Duration{2500 * time.Millisecond: 6 * time.Second, 100 * time.Second: 4 * time.Minute} {
		inBubble(t, script{delay: map[string]time.Duration{infoMethod: slowness}}, func(b *bubble) {
			b.sleep(time.Second)
			b.expect(api.DriverSlow)
			b.sleep(within - time.Second)
			b.expect("")
		})
	}
}

func TestDeadlineShrinksAgain(t *testing.T) {
	inBubble(t, script{delay: map[string]time.Duration{infoMethod: time.Hour}}, func(b *bubble) {
		b.sleep(10 * time.Minute)
		b.script.Store(script{})
		b.sleep(3 * time.Minute)
		b.expect("")
		b.script.Store(script{absent: true})
		b.sleep(time.Minute)
		b.script.Store(script{delay: map[string]time.Duration{infoMethod: time.Hour}})
		b.sleep(2 * time.Second)
		b.expect(api.DriverSlow)
	})
}

func TestProbeHonorsItsFirstCallersDeadline(t *testing.T) {
	inBubble(t, script{}, func(b *bubble) {
		b.script.Store(slowProbe(time.Hour))
		ctx, cancel := context.WithTimeout(b.Context(), 50*time.Millisecond)
		defer cancel()
		began := time.Now()
		if err := b.Probe(ctx); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != 50*time.Millisecond {
			b.Errorf("Probe returned %v after %v", err, time.Since(began))
		}
		b.expect("")
	})
}

func TestHungProbeEndsAtItsTimeout(t *testing.T) {
	inBubble(t, script{}, func(b *bubble) {
		b.script.Store(script{delay: map[string]time.Duration{probeMethod: time.Hour}})
		began := time.Now()
		if err := b.Probe(b.Context()); status.Code(err) != codes.DeadlineExceeded || time.Since(began) != 3*time.Second {
			b.Errorf("Probe returned %v after %v", err, time.Since(began))
		}
		b.expect(api.DriverSlow)
	})
}

func TestConcurrentCallersShareOneProbe(t *testing.T) {
	inBubble(t, script{}, func(b *bubble) {
		b.script.Store(script{delay: map[string]time.Duration{probeMethod: time.Second}})
		before := b.probes.Load()
		first, leave := context.WithCancel(b.Context())
		var callers sync.WaitGroup
		callers.Go(func() { _ = b.Probe(first) })
		synctest.Wait()
		for range 200 {
			callers.Go(func() {
				if err := b.Probe(b.Context()); err != nil {
					b.Errorf("the first caller's leaving failed another: %v", err)
				}
			})
		}
		leave()
		if err := b.Probe(first); !errors.Is(err, context.Canceled) {
			b.Errorf("a caller that left got %v", err)
		}
		callers.Wait()
		if got := b.probes.Load() - before; got != 1 {
			b.Errorf("the driver got %d calls", got)
		}
	})
}

func TestProbesOnlyIfNobodyElseDoes(t *testing.T) {
	inBubble(t, script{}, func(b *bubble) {
		countDuring := func(do func()) int64 {
			before := b.probes.Load()
			do()
			return b.probes.Load() - before
		}
		if got := countDuring(func() { b.sleep(time.Minute) }); got != 3 {
			b.Errorf("left alone for a minute, it probed %d times", got)
		}
		probeForAMinute := func() {
			for range 6 {
				testutil.Check(b, b.Probe(b.Context()))
				b.sleep(10 * time.Second)
			}
		}
		if got := countDuring(probeForAMinute); got != 6 {
			b.Errorf("6 probes from outside made %d calls", got)
		}
	})
}

func TestRecoveryIsNoticedSoon(t *testing.T) {
	inBubble(t, script{}, func(b *bubble) {
		b.script.Store(script{code: map[string]codes.Code{probeMethod: codes.FailedPrecondition}})
		_ = b.Probe(b.Context())
		b.sleep(0)
		b.expect(api.DriverNotReady)
		b.script.Store(script{})
		b.sleep(2 * time.Second)
		b.expect("")
	})
}

func TestMadeUpCodesAddNoSeries(t *testing.T) {
	inBubble(t, script{}, func(b *bubble) {
		for code := codes.Code(100); code < 200; code++ {
			b.script.Store(script{code: map[string]codes.Code{probeMethod: code}})
			_ = b.Probe(b.Context())
		}
		calls := b.Calls()
		if len(calls) != 3 || !calls[0].Anonymous || calls[1].Anonymous || calls[2].Code != codes.Unknown {
			b.Errorf("the series are %+v", calls)
		}
	})
}
