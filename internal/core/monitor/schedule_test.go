package monitor

import (
	"context"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

var failing = script{code: map[string]codes.Code{probeMethod: codes.FailedPrecondition}}

func slowProbe(delay time.Duration) script {
	return script{delay: map[string]time.Duration{probeMethod: delay}}
}

func onDemandBubble(t *testing.T, first script, test func(*bubble)) {
	runBubble(t, first, Config{OnDemand: true}, test)
}

// read returns how long the reader waited.
func (b *bubble) read() time.Duration {
	began := time.Now()
	b.Refresh(context.Background())
	return time.Since(began)
}

func TestOnDemandLeavesAHealthyDriverAlone(t *testing.T) {
	onDemandBubble(t, script{}, func(b *bubble) {
		b.sleep(24 * time.Hour)
		b.expect("")
		if got := b.probes.Load(); got != 1 {
			b.Errorf("%d probes, want only the first", got)
		}
	})
}

func TestOnDemandBacksOffFromAFailingDriver(t *testing.T) {
	seen := map[int64]bool{}
	for range 50 {
		onDemandBubble(t, failing, func(b *bubble) {
			b.sleep(90 * time.Second)
			if got := b.probes.Load(); got > 8 {
				b.Errorf("%d probes in 90 s", got)
			}
			b.sleep(time.Hour)
			seen[b.probes.Load()] = true
			b.script.Store(script{})
			b.sleep(61 * time.Second)
			b.expect("")
		})
	}
	if len(seen) == 1 {
		t.Error("all nodes probe at the same times")
	}
}

func TestOnDemandSeesASlowStartBeforeItIsAnError(t *testing.T) {
	onDemandBubble(t, failing, func(b *bubble) {
		b.sleep(10 * time.Second)
		b.script.Store(script{})
		b.sleep(problem.Lookup(api.DriverNotReady).Grace - 10*time.Second)
		b.expect("")
	})
}

func TestReadersGetACurrentAnswer(t *testing.T) {
	onDemandBubble(t, script{}, func(b *bubble) {
		for _, step := range []struct {
			script script
			want   api.ProblemCode
		}{{failing, api.DriverNotReady}, {script{}, ""}, {slowProbe(time.Hour), api.DriverSlow}} {
			b.sleep(time.Hour)
			b.read()
			b.script.Store(step.script)
			b.sleep(30 * time.Second)
			b.read()
			b.expect(step.want)
		}
	})
}

func TestReadersShareResults(t *testing.T) {
	onDemandBubble(t, script{}, func(b *bubble) {
		for range 600 {
			b.read()
			b.sleep(100 * time.Millisecond)
		}
		if got := b.probes.Load(); got != 12 {
			b.Errorf("ten readers a second caused %d probes in a minute", got)
		}
	})
}

func TestSlowDriverDoesNotMakeReadinessProbesTimeOut(t *testing.T) {
	for _, period := range []time.Duration{10 * time.Second, time.Minute} {
		onDemandBubble(t, slowProbe(2*time.Second), func(b *bubble) {
			for range 5 {
				b.sleep(period)
				if waited := b.read(); waited >= time.Second {
					b.Errorf("a reader waited %s", waited)
				}
				b.expect("")
			}
		})
	}
}
