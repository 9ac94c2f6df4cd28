// Package sampleplugin holds a CSI driver, a device plugin and a DRA driver for tests and examples.
// None of them has any registration code, and each can be told to misbehave while it runs.
package sampleplugin

import (
	"context"
	"maps"
	"path"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
)

// Behavior says how a plugin answers. Nothing is filled in, so that tests can give invalid answers.
type Behavior struct {
	// A CSI driver's identity and node information.
	Name          string
	VendorVersion string
	NodeID        string
	MaxVolumes    int64
	Topology      map[string]string

	// Faults of a CSI driver's GetPluginInfo and NodeGetInfo.
	InfoDelay     time.Duration
	InfoError     error
	NodeInfoDelay time.Duration
	NodeInfoError error

	// Faults of a CSI driver's Probe, and of the other plugins' health service.
	ProbeDelay         time.Duration
	ProbeError         error
	ProbeUnimplemented bool
	NotReady           bool

	// These are read when a server or a stream starts.
	Devices        int      // how many devices a device plugin lists
	DRAVersions    []string // which of "v1" and "v1beta1" a DRA driver serves; v1 if empty
	HealthService  bool     // whether a device plugin or DRA driver serves grpc.health.v1
	ControllerOnly bool     // whether a CSI driver leaves out the Node service

	// OnCall, if set, is called as each call arrives, with the name that Calls takes.
	OnCall func(method string)
}

// Plugin is any of the three kinds. It outlives its servers, so a test can restart it.
type Plugin interface {
	// Set changes the behavior for the calls that follow.
	Set(change func(*Behavior))
	// Calls counts the calls of a method so far, by its bare name such as "NodeGetInfo".
	Calls(method string) int

	register(*grpc.Server)
	record(fullMethod string)
}

// core is what the three kinds share: their behavior and a count of their calls.
type core struct {
	mu       sync.Mutex
	behavior Behavior
	calls    map[string]int
}

func newCore(behavior Behavior) *core {
	return &core{behavior: behavior, calls: map[string]int{}}
}

func (c *core) Set(change func(*Behavior)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// An answer in flight may still be reading the old map.
	c.behavior.Topology = maps.Clone(c.behavior.Topology)
	change(&c.behavior)
}

func (c *core) Calls(method string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calls[method]
}

func (c *core) current() Behavior {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.behavior
}

func (c *core) record(fullMethod string) {
	service, method := path.Split(fullMethod)
	c.mu.Lock()
	c.calls[method]++
	c.calls[service]++
	onCall := c.behavior.OnCall
	c.mu.Unlock()
	if onCall != nil {
		onCall(method)
	}
}

// misbehave waits for delay and then returns fault, unless the caller gives up first.
func misbehave(ctx context.Context, delay time.Duration, fault error) error {
	if delay <= 0 {
		return fault
	}
	select {
	case <-time.After(delay):
		return fault
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
}
