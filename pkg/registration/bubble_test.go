package registration

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/core/overlay"
	"github.com/registrar/registrar/internal/core/regsocket"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// bubble is a Registrar on a fake clock. It is its own driver and socket, and the test plays the kubelet.
type bubble struct {
	*testing.T
	*Registrar
	regsocket.Socket // for the methods of a handover, which no test here needs
	driver           notify.Value[api.DriverState]
	overlay          overlay.Overlay
	stop             func()

	created, inspections, nodeInfoCalls atomic.Int64

	mu       sync.Mutex
	service  *regsocket.Service
	atPath   regsocket.PathKind
	nodeInfo func(context.Context) (api.NodeInfo, error)
}

func inBubble(t *testing.T, test func(*bubble)) { inBubbleWith(t, Config{}, test) }

func inBubbleWith(t *testing.T, config Config, test func(*bubble)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bubble{T: t, nodeInfo: func(context.Context) (api.NodeInfo, error) { return api.NodeInfo{NodeID: "n1"}, nil }}
		config.Endpoint, config.Driver = "/var/lib/kubelet/plugins/d/csi.sock", b
		var err error
		b.Registrar, err = New(config)
		testutil.Check(t, err)
		b.jitter = func() float64 { return 0 }
		b.open = func(_ string, service *regsocket.Service) regsocket.Socket { b.service = service; return b }
		b.stop = testutil.Go(t, func(ctx context.Context) {
			_ = b.Registrar.Run(klog.NewContext(overlay.NewContext(ctx, &b.overlay), klog.Logger{}))
		})
		b.startDriver()
		b.expectCreated(1)
		test(b)
	})
}

func (b *bubble) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

func (b *bubble) State() (api.DriverState, <-chan struct{}) { return b.driver.Load() }

func (b *bubble) NodeInfo(ctx context.Context) (api.NodeInfo, error) {
	var answer func(context.Context) (api.NodeInfo, error)
	b.nodeInfoCalls.Add(1)
	b.locked(func() { answer = b.nodeInfo })
	return answer(ctx)
}

func (b *bubble) Inspect(context.Context) (found regsocket.PathState) {
	b.inspections.Add(1)
	b.locked(func() { found.Kind = b.atPath })
	return found
}

func (b *bubble) Create() error {
	b.created.Add(1)
	b.locked(func() { b.atPath = regsocket.OwnSocket })
	return nil
}

func (b *bubble) Withdraw() error {
	b.locked(func() { b.atPath = regsocket.Missing })
	return nil
}

func (*bubble) Close() error { return nil }

func (b *bubble) startDriver() {
	state := api.DriverState{Instance: b.driver.Get().Instance + 1, Reachable: true, Ready: true}
	state.Name = "disk.example.com"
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
	b.locked(func() { b.atPath = regsocket.Missing })
	b.service.Changed.Raise()
	synctest.Wait()
}

func (b *bubble) getInfo() regsocket.Event {
	handshake := regsocket.Event{Conn: b.service.NextConn(), Started: time.Now()}
	b.say(handshake, regsocket.EventGetInfo)
	return handshake
}

func (b *bubble) say(handshake regsocket.Event, kind regsocket.EventKind) {
	handshake.Kind, handshake.Error = kind, "RegisterPlugin error -- plugin registration failed with err: "+cmp.Or(handshake.Error, "no")
	b.service.Events <- handshake
	synctest.Wait()
}

func (b *bubble) accept() { b.say(b.getInfo(), regsocket.EventAccepted) }
func (b *bubble) reject() { b.say(b.getInfo(), regsocket.EventRejected) }

func (b *bubble) sleep(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (b *bubble) expectCreated(want int64) {
	b.Helper()
	if b.created.Load() != want {
		b.Fatalf("the socket was created %d times, want %d", b.created.Load(), want)
	}
}

// expectCreationAfter checks both sides of the deadline.
func (b *bubble) expectCreationAfter(d time.Duration) {
	b.Helper()
	before := b.created.Load()
	b.sleep(d - time.Nanosecond)
	b.expectCreated(before)
	b.sleep(time.Nanosecond)
	b.expectCreated(before + 1)
}

// nextCreation says how long it took.
func (b *bubble) nextCreation() time.Duration {
	began := time.Now()
	for before := b.created.Load(); b.created.Load() == before; {
		b.sleep(100 * time.Millisecond)
	}
	return time.Since(began)
}

func (b *bubble) expect(state api.State, codes ...api.ProblemCode) {
	b.Helper()
	if got := b.Status(); got.State != state || !slices.Equal(CodesOf(got), codes) {
		b.Fatalf("the state is %s with %v, want %s with %v", got.State, CodesOf(got), state, codes)
	}
}
