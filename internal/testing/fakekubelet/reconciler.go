package fakekubelet

import (
	"context"
	"sync"
	"time"

	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"
)

// handler is the part of the kubelet that knows one type of plugin.
type handler interface {
	Validate(Plugin) error
	Register(context.Context, Plugin) error
	Deregister(Plugin)
}

// creation tells one appearance of a socket from the next at the same path.
type creation uint64

// record is a socket that the kubelet counts as registered, rightly or not.
type record struct {
	creation creation
	plugin   Plugin
}

// retry is the backoff of a path.
type retry struct {
	delay     time.Duration
	notBefore time.Time
}

// reconciler holds all that one kubelet process knows of sockets, by path.
type reconciler struct {
	kubelet  *Kubelet
	handlers map[string]handler
	running  *sync.WaitGroup

	mu      sync.Mutex
	latest  creation
	desired map[string]creation
	actual  map[string]record
	busy    map[string]bool
	retries map[string]retry
}

func newReconciler(k *Kubelet, running *sync.WaitGroup) *reconciler {
	return &reconciler{
		kubelet: k,
		handlers: map[string]handler{
			registerapi.CSIPlugin:    NewCSIHandler(k.Node, k.config.Release),
			registerapi.DRAPlugin:    draHandler{node: k.Node},
			registerapi.DevicePlugin: newDeviceHandler(k, running),
		},
		running: running,
		desired: map[string]creation{},
		actual:  map[string]record{},
		busy:    map[string]bool{},
		retries: map[string]retry{},
	}
}

// want notes a new socket, even at a path that is already registered.
func (r *reconciler) want(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latest++
	r.desired[path] = r.latest
}

func (r *reconciler) forget(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.desired, path)
}

func (r *reconciler) addRecord(path string, rec record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.actual[path] = rec
}

func (r *reconciler) dropRecord(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.actual, path)
}

func (r *reconciler) run(ctx context.Context) {
	r.pass(ctx)
	for r.kubelet.clock.sleep(ctx, passInterval) {
		r.pass(ctx)
	}
}

// pass starts deregistrations first, so a replaced socket is registered only by
// a later pass.
func (r *reconciler) pass(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for path, rec := range r.actual {
		if r.desired[path] != rec.creation {
			r.start(path, func() bool {
				r.deregister(path, rec.plugin)
				return true
			})
		}
	}
	for path, created := range r.desired {
		if r.actual[path].creation != created {
			r.start(path, func() bool { return r.attempt(ctx, path, created) })
		}
	}
}

// start runs operation unless the path is busy or backing off. The caller holds mu.
func (r *reconciler) start(path string, operation func() (succeeded bool)) {
	if r.busy[path] || time.Now().Before(r.retries[path].notBefore) {
		return
	}
	r.busy[path] = true
	r.running.Go(func() { r.finish(path, operation()) })
}

func (r *reconciler) finish(path string, succeeded bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.busy, path)
	if succeeded {
		delete(r.retries, path)
		return
	}
	delay := min(max(2*r.retries[path].delay, initialBackoff), maxBackoff)
	r.retries[path] = retry{delay: delay, notBefore: time.Now().Add(r.kubelet.clock.scale(delay))}
}

func (r *reconciler) deregister(path string, plugin Plugin) {
	r.dropRecord(path)
	r.handlers[plugin.Type].Deregister(plugin)
	r.kubelet.emit(Event{Kind: Deregistered, Socket: path, Name: plugin.Name})
}
