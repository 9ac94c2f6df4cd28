// Package fakekubelet is a stand-in for the kubelet's plugin manager, for tests
// and examples. It watches a real directory, talks over real sockets, and keeps
// the kubelet's timing, error texts and surprising behavior:
//
//   - Any new file at a registered path deregisters the plugin first, while a
//     socket that is renamed away, or dies, goes unnoticed.
//   - Backoff belongs to the path, so re-creating a socket does not reset it.
//   - Up to 1.35 a rejected registration is not retried.
//   - A CSI driver is deregistered by name, whichever socket went away, and its
//     topology labels stay on the node.
//   - Up to 1.36 the end of any instance of a device plugin disconnects the newest.
//     From 1.37 a second registration of an endpoint blocks it until a restart.
package fakekubelet

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Release selects how failed registrations are handled.
type Release int

const (
	// UpTo135 does not retry when a plugin's handler fails to register it.
	UpTo135 Release = iota
	// From136 retries that, and deregisters a plugin that does not take its acceptance.
	From136
	// From137 also tells the instances of a device plugin apart, by the text of their endpoints.
	From137
)

func (r Release) String() string { return [...]string{"1.35", "1.36", "1.37"}[r] }

// Config describes a kubelet. Only Dir is required.
type Config struct {
	// Dir is the plugins_registry directory. It is created if it is missing.
	Dir     string
	Release Release
	// Second is how long one of the kubelet's seconds lasts; zero means real time.
	// It scales the pass, the backoff and the wait for a dead socket, but never
	// shortens the time that a live plugin has to answer.
	Second time.Duration
	// ProbeSockets tests for a socket as Windows kubelets do: with a connection that
	// closes without sending data. A file that does not accept it stalls the watcher for 4 s.
	ProbeSockets bool
	// OnEvent, if set, is called for each step, one at a time. It must not call Stop or Restart.
	OnEvent func(Event)
}

// Kubelet is a running stand-in. Its methods are safe for concurrent use.
type Kubelet struct {
	*Node

	config   Config
	clock    clock
	dropping atomic.Bool
	eventMu  sync.Mutex

	lifecycleMu sync.Mutex
	stop        func()
}

// Start returns once the sockets that are already in the directory have been found.
func Start(config Config) (*Kubelet, error) {
	k := &Kubelet{Node: NewNode(), config: config, clock: newClock(config.Second), stop: func() {}}
	if err := k.Restart(); err != nil {
		return nil, err
	}
	return k, nil
}

// Restart forgets every plugin and all backoff, and walks the directory again.
// Labels, CSINode entries and counts survive. It also starts a stopped kubelet.
func (k *Kubelet) Restart() error {
	k.lifecycleMu.Lock()
	defer k.lifecycleMu.Unlock()
	k.stop()

	ctx, cancel := context.WithCancel(context.Background())
	running := new(sync.WaitGroup)
	reconciler := newReconciler(k, running)
	watcher, err := newWatcher(ctx, k, reconciler)
	if err != nil {
		cancel()
		return err
	}
	running.Go(func() { watcher.run(ctx) })
	running.Go(func() { reconciler.run(ctx) })
	k.stop = func() {
		cancel()
		running.Wait()
		k.forgetPlugins()
	}
	return nil
}

// Stop ends the kubelet, attempts in flight included, and tells no plugin.
// It may be called more than once.
func (k *Kubelet) Stop() {
	k.lifecycleMu.Lock()
	defer k.lifecycleMu.Unlock()
	k.stop()
}

// DropEvents makes the kubelet miss file events, as older ones on Windows do.
// A missed event stays lost until Restart.
func (k *Kubelet) DropEvents(drop bool) {
	k.dropping.Store(drop)
}

func (k *Kubelet) emit(event Event) {
	if k.config.OnEvent == nil {
		return
	}
	k.eventMu.Lock()
	defer k.eventMu.Unlock()
	k.config.OnEvent(event)
}
