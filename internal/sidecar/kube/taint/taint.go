// Package taint is the controller behind --startup-taint. It removes taints from the Node
// while the plugin is registered and ready, and never adds one.
//
// It needs get, list, watch and patch on nodes.
package taint

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/pkg/api"
)

const (
	// probeInterval applies while a taint waits for a registered plugin to become ready.
	probeInterval = time.Second
	// firstRetry is short, because the usual failure is another driver that removed its taint at the same time.
	firstRetry = 50 * time.Millisecond
	// reportAfter keeps such conflicts out of the status.
	reportAfter = 2 * time.Second
	// removalInterval, with jitter, limits the writes if something keeps putting the taint back.
	removalInterval = 500 * time.Millisecond

	problemSource = "taint"
)

// Config is what the controller works with.
type Config struct {
	Keys      []string
	Client    *kube.Client
	Registrar kube.Registrar
	// Probe returns nil if the plugin is ready now. It is called only while a taint is present.
	Probe func(context.Context) error
	// Report receives the state of each key.
	Report func([]api.TaintStatus)
}

// Run watches the Node until ctx ends, because autoscalers add a taint late or put it back.
func Run(ctx context.Context, config Config) {
	c := &controller{Config: config, backoff: kube.Backoff{Initial: firstRetry, Max: kube.MaxRetryDelay}}
	c.storeStates()
	if actual := c.Client.TokenNode(); actual != "" && actual != c.Client.Node() {
		c.Registrar.Report(problemSource,
			problem.New(api.StartupTaintStuck, "the Node's name is set to %s, but this pod runs on the Node %s", c.Client.Node(), actual).
				WithFix("Remove --node-name and NODE_NAME, or set them to %s.", actual))
		return
	}
	kube.RunWatchController(ctx, c.Client, kube.Nodes, c.Registrar, c.reconcile)
}

type node struct {
	Spec struct {
		Taints []taint `json:"taints"`
	} `json:"spec"`
}

type taint struct {
	Key string `json:"key"`
}

type controller struct {
	Config

	observed kube.Observation[node]
	// present lists our keys on the Node, by the latest observation or removal.
	present []string
	// wasClear is set if the Node had none of our keys when it could last be read.
	wasClear bool

	backoff   kube.Backoff
	notBefore time.Time
	// failure is the error of the latest removal. Removals have been failing since failingSince.
	failure      error
	failingSince time.Time
}

func (c *controller) reconcile(ctx context.Context, current kube.Observation[node]) (next time.Time) {
	c.observe(current)
	if c.wantsRemoval() && !time.Now().Before(c.notBefore) {
		c.storeStates()
		c.removeIfReady(ctx)
	}
	if ctx.Err() != nil {
		return time.Time{} // a canceled request is not a problem
	}
	c.storeStates()
	c.Registrar.Report(problemSource, c.problems()...)
	if c.wantsRemoval() {
		return c.notBefore
	}
	return time.Time{}
}

func (c *controller) observe(current kube.Observation[node]) {
	if current.Object != nil && current.Object == c.observed.Object {
		return // the same observation again, which may be older than our own removal
	}
	c.observed, c.present = current, nil
	if current.Object == nil {
		return
	}
	for _, key := range c.Keys {
		if slices.Contains(current.Object.Spec.Taints, taint{key}) {
			c.present = append(c.present, key)
		}
	}
	if c.wasClear = len(c.present) == 0; c.wasClear {
		c.clearFailure()
	}
}

func (c *controller) wantsRemoval() bool { return len(c.present) > 0 && c.accepted() }

// accepted says whether the kubelet has accepted the plugin that a probe would reach. Registered is not enough:
// it stays true while a restarted kubelet registers the plugin, and while another driver has taken its socket.
func (c *controller) accepted() bool {
	status := c.Registrar.Status()
	return status.Registered && status.State != api.Registering && problem.Find(status.Problems, api.EndpointShared) == nil
}

func (c *controller) removeIfReady(ctx context.Context) {
	began := time.Now()
	if c.Probe(ctx) != nil {
		c.clearFailure() // the plugin's own problem is the cause now
		c.notBefore = began.Add(probeInterval)
		return
	}
	switch removed, err := c.remove(ctx); {
	case err != nil:
		if c.failure == nil {
			c.failingSince = began
		}
		c.failure, c.notBefore = err, time.Now().Add(c.backoff.Next(err))
	case removed:
		c.clearFailure()
		c.present, c.wasClear, c.notBefore = nil, true, time.Now().Add(kube.Jitter(removalInterval))
	default:
		c.notBefore = began.Add(probeInterval)
	}
}

func (c *controller) clearFailure() {
	if c.failure != nil {
		c.failure, c.notBefore = nil, time.Time{}
		c.backoff.Reset()
	}
}

// remove reads the Node again, because a patch that is based on a stale watch would fail forever.
func (c *controller) remove(ctx context.Context) (removed bool, err error) {
	began := time.Now()
	var current node
	if err := c.Client.GetNode(ctx, &current); err != nil {
		return false, err
	}
	patch := removalPatch(current.Spec.Taints, c.Keys)
	if len(patch) == 0 {
		return true, nil
	}
	// After a slow read, the result of the probe is too old.
	if time.Since(began) > probeInterval && c.Probe(ctx) != nil || !c.accepted() {
		return false, nil
	}
	if err := c.Client.Patch(ctx, kube.Nodes, c.Client.Node(), kube.JSONPatch, patch); err != nil {
		return false, err
	}
	klog.FromContext(ctx).Info("Removed the startup taint", "node", c.Client.Node(), "key", strings.Join(c.present, ","))
	return true, nil
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value string `json:"value,omitempty"`
}

// removalPatch removes each taint by its position, after a test that the key is still there.
// It never sends the list, so it cannot drop or restore the taint of another writer.
func removalPatch(taints []taint, keys []string) (patch []operation) {
	for i, t := range slices.Backward(taints) {
		if slices.Contains(keys, t.Key) {
			path := "/spec/taints/" + strconv.Itoa(i)
			patch = append(patch, operation{"test", path + "/key", t.Key}, operation{Op: "remove", Path: path})
		}
	}
	return patch
}

func (c *controller) storeStates() {
	states := make([]api.TaintStatus, len(c.Keys))
	for i, key := range c.Keys {
		states[i] = api.TaintStatus{Key: key, State: api.TaintAbsent}
		if c.observed.Object == nil {
			states[i].State = api.TaintUnknown
		} else if slices.Contains(c.present, key) {
			states[i].State = api.TaintPresent
		}
	}
	c.Report(states)
}

func (c *controller) problems() []api.Problem {
	err, keys := c.observed.Err, c.Keys
	switch {
	case c.observed.Known && c.observed.Object == nil:
		return []api.Problem{problem.New(api.StartupTaintStuck, "cannot check for the taint %s, because there is no Node %s", strings.Join(keys, ", "), c.Client.Node()).
			WithFix("If the Node was deleted, restart the kubelet. If this node has another name, correct --node-name or NODE_NAME.")}
	case err != nil && (c.wasClear || !c.accepted()):
		return []api.Problem{kube.Unavailable(err)} // no pod is known to wait for a removal
	case err != nil:
		err = fmt.Errorf("cannot watch the Node: %w", err)
	case c.failure != nil && c.wantsRemoval() && time.Since(c.failingSince) >= reportAfter:
		err, keys = c.failure, c.present
	default:
		return nil
	}
	stuck := problem.New(api.StartupTaintStuck, "cannot remove the taint %s: %v", strings.Join(keys, ", "), err)
	if len(c.present) == 0 {
		return []api.Problem{stuck.WithFix("%s The removal is retried automatically.", fixFor(err))}
	}
	// The keys were validated at start, and a Node with this name exists, so neither needs quoting.
	return []api.Problem{stuck.WithFix("%s The removal is retried automatically. This command removes the taint now.", fixFor(err)).
		WithCommand("kubectl taint node " + c.Client.Node() + " " + strings.Join(keys, "- ") + "-")}
}

func fixFor(err error) string {
	switch code := kube.StatusCode(err); {
	case kube.IsOutage(err):
		return "Check that the API server is available, and that this pod can reach it while the Node is tainted."
	case code == 0, code == http.StatusUnauthorized:
		return "Check that the container has a service account token, and that it knows the Node's name."
	}
	return "Allow the service account to get, list, watch and patch Nodes, and check that every admission policy allows the removal of this key."
}
