package taint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/internal/testing/fakeapi"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

const (
	nodeKey = "nodes/" + fakeapi.Node
	ours    = "disk.example.com/agent-not-ready"
	retry   = 2 * kube.MaxRetryDelay
)

func nodeJSON(keys ...string) string {
	var n node
	for _, key := range keys {
		n.Spec.Taints = append(n.Spec.Taints, taint{key})
	}
	text, _ := json.Marshal(n)
	return string(text)
}

func keysOf(object string) (keys []string) {
	var n node
	_ = json.Unmarshal([]byte(object), &n)
	for _, t := range n.Spec.Taints {
		keys = append(keys, t.Key)
	}
	return keys
}

// applyPatch knows the test and remove operations of RFC 6902.
func applyPatch(object, patch string) (string, bool) {
	keys := keysOf(object)
	var operations []operation
	_ = json.Unmarshal([]byte(patch), &operations)
	for _, o := range operations {
		var i int
		switch _, err := fmt.Sscanf(o.Path, "/spec/taints/%d", &i); {
		case err != nil || i >= len(keys):
			return "", false
		case o.Op == "remove":
			keys = slices.Delete(keys, i, i+1)
		case o.Op != "test" || keys[i] != o.Value:
			return "", false
		}
	}
	return nodeJSON(keys...), true
}

type sidecar struct {
	*fakeapi.Registrar
	t       *testing.T
	server  *fakeapi.Server
	states  notify.Value[[]api.TaintStatus]
	unready atomic.Bool
	probes  atomic.Int32
}

// withNode runs a test with a Node that has taints, and a healthy sidecar that is not started yet.
func withNode(t *testing.T, taints []string, test func(*sidecar)) {
	fakeapi.Run(t, []string{"get nodes", "list nodes", "watch nodes", "patch nodes"}, func(t *testing.T, server *fakeapi.Server) {
		server.Put(nodeKey, nodeJSON(taints...))
		server.PatchWith(applyPatch)
		test(&sidecar{Registrar: fakeapi.NewRegistrar(), t: t, server: server})
	})
}

func (s *sidecar) start(keys ...string) {
	probe := func(context.Context) error {
		if s.probes.Add(1); s.unready.Load() {
			return errors.New("not ready")
		}
		return nil
	}
	config := Config{Keys: keys, Client: s.server.Client(), Registrar: s, Probe: probe, Report: s.states.Store}
	testutil.Go(s.t, func(ctx context.Context) { Run(ctx, config) })
	synctest.Wait()
}

// after lets time pass, and then checks the Node's taints, the state of the first key, and the problems.
func (s *sidecar) after(d time.Duration, taints string, state api.TaintState, problems ...string) {
	s.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	if got := strings.Join(keysOf(s.server.Object(nodeKey)), " "); got != taints || s.states.Get()[0].State != state {
		s.t.Fatalf("the Node has %q and the states are %v, want %q and %s", got, s.states.Get(), taints, state)
	}
	fakeapi.ExpectProblems(s.t, s.Reported(), problems...)
}

func TestRemovesOnlyWhileRegisteredAndReady(t *testing.T) {
	withNode(t, []string{ours}, func(s *sidecar) {
		s.Set(func(status *api.Status) { status.Registered = false })
		s.start(ours)
		s.after(time.Hour, ours, api.TaintPresent)
		if got := s.probes.Load(); got != 0 {
			t.Errorf("%d probes before registration", got)
		}
		s.unready.Store(true) // the status still says ready
		s.Set(func(status *api.Status) { status.Registered = true })
		s.after(time.Minute, ours, api.TaintPresent)
		s.unready.Store(false)
		s.after(time.Second, "", api.TaintAbsent)
	})
}

// A restarted kubelet has created the Node again. Registered is still the result from before the restart.
func TestWaitsForARegistrationInProgress(t *testing.T) {
	withNode(t, nil, func(s *sidecar) {
		s.start(ours)
		s.Set(func(status *api.Status) { status.State = api.Registering })
		s.server.Update(nodeKey, nodeJSON(ours))
		s.after(time.Minute, ours, api.TaintPresent)
		s.Set(func(status *api.Status) { status.State = api.Registered })
		s.after(0, "", api.TaintAbsent)
	})
}

func TestProbeOfAnotherDriverDoesNotCount(t *testing.T) {
	withNode(t, []string{ours}, func(s *sidecar) {
		s.Set(func(status *api.Status) {
			status.Ready, status.Driver, status.Problems = false, api.DriverStatus{}, []api.Problem{{Code: api.EndpointShared}}
		})
		s.start(ours)
		s.after(time.Minute, ours, api.TaintPresent)
		s.Set(func(status *api.Status) { *status = fakeapi.Healthy() })
		s.after(0, "", api.TaintAbsent)
	})
}

func TestRemovesEveryEffectOfEveryKey(t *testing.T) {
	withNode(t, []string{ours, "a", "second", ours, ours + "2"}, func(s *sidecar) {
		s.start(ours, "second", "third")
		s.after(0, "a "+ours+"2", api.TaintAbsent)
		if got := len(s.server.Requests("patch nodes")); got != 1 {
			t.Errorf("%d patches", got)
		}
	})
}

func TestHealthySidecarOnlyWatches(t *testing.T) {
	withNode(t, []string{"other"}, func(s *sidecar) {
		s.start(ours)
		s.server.Update(nodeKey, nodeJSON("other", "another"))
		s.after(time.Hour, "other another", api.TaintAbsent)
		if requests := s.server.Requests("get nodes", "patch nodes"); len(requests) > 0 || s.probes.Load() > 0 {
			t.Errorf("%d probes, and the requests %v", s.probes.Load(), requests)
		}
	})
}

func TestTaintThatComesBackIsRemovedAgain(t *testing.T) {
	withNode(t, nil, func(s *sidecar) {
		s.start(ours)
		for range 20 {
			s.server.Update(nodeKey, nodeJSON(ours))
			s.after(time.Second, "", api.TaintAbsent)
		}
	})
}

func TestWritesAreLimitedWhileTheTaintKeepsComingBack(t *testing.T) {
	withNode(t, []string{ours}, func(s *sidecar) {
		s.server.PatchWith(func(object, _ string) (string, bool) { return object, true }) // a mutating webhook
		s.start(ours)
		time.Sleep(time.Minute)
		if got := len(s.server.Requests("patch nodes")); got < 2 || got > 121 {
			t.Errorf("%d patches in a minute", got)
		}
	})
}

func TestStaleWatchDoesNotBlockTheRemoval(t *testing.T) {
	withNode(t, []string{"a", "b", ours}, func(s *sidecar) {
		s.unready.Store(true)
		s.start(ours)
		s.server.Put(nodeKey, nodeJSON(ours, "b"))
		s.unready.Store(false)
		s.after(time.Second, "b", api.TaintAbsent)
	})
}

// Another writer changes the list between each read and its patch.
func TestOtherTaintsAreNeverLostOrRestored(t *testing.T) {
	for seed := range uint64(20) {
		withNode(t, []string{"0", ours, "1", ours}, func(s *sidecar) {
			random := rand.New(rand.NewPCG(seed, 0))
			others, changes := []string{"0", "1"}, 1+random.IntN(4)
			s.server.PatchWith(func(object, patch string) (string, bool) {
				keys := keysOf(object)
				if changes--; changes >= 0 {
					keys = slices.DeleteFunc(keys, func(key string) bool { return key != ours && random.IntN(2) == 0 })
					keys = slices.Insert(keys, random.IntN(len(keys)+1), fmt.Sprint("new-", changes))
					others = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == ours })
				}
				if patched, ok := applyPatch(nodeJSON(keys...), patch); ok {
					return patched, true
				}
				return nodeJSON(keys...), false
			})
			s.start(ours)
			time.Sleep(2 * time.Second)
			synctest.Wait()
			s.after(0, strings.Join(others, " "), api.TaintAbsent)
			if s.Changes.Load() > 0 {
				t.Error("a conflict was reported as a problem")
			}
		})
	}
}

func TestFailedRemovalIsReportedAndRetried(t *testing.T) {
	for code, fix := range map[int]string{
		http.StatusForbidden:           "patch Nodes",
		http.StatusUnprocessableEntity: "admission policy",
		http.StatusServiceUnavailable:  "API server is available",
		http.StatusTooManyRequests:     "kubectl taint node node-1 " + ours + "-",
	} {
		withNode(t, []string{ours}, func(s *sidecar) {
			s.server.Fail("patch nodes", code)
			s.start(ours, "absent")
			const period = 10 * time.Minute
			s.after(period, ours, api.TaintPresent, "StartupTaintStuck "+fix)
			limit := 10 + period/kube.MaxRetryDelay
			if code == http.StatusTooManyRequests {
				limit = 1 + period/fakeapi.RetryAfter
			}
			if got := len(s.server.Requests("patch nodes")); got > int(limit) || s.Changes.Load() != 1 {
				t.Errorf("%d: %d patches, and the problem came or went %d times", code, got, s.Changes.Load())
			}
			s.server.Fail("patch nodes", 0)
			s.after(2*fakeapi.RetryAfter, "", api.TaintAbsent)
		})
	}
}

func TestRemovalByHandClearsTheProblem(t *testing.T) {
	withNode(t, []string{ours}, func(s *sidecar) {
		s.server.Fail("patch nodes", http.StatusForbidden)
		s.start(ours)
		s.after(time.Minute, ours, api.TaintPresent, "StartupTaintStuck 403")
		s.server.Fail("patch nodes", 0)
		s.server.Update(nodeKey, nodeJSON())
		s.after(0, "", api.TaintAbsent)
		s.server.Update(nodeKey, nodeJSON(ours))
		s.after(time.Second, "", api.TaintAbsent)
	})
}

func TestUnreadableNode(t *testing.T) {
	withNode(t, []string{ours}, func(s *sidecar) {
		s.server.Fail("list nodes", http.StatusForbidden)
		s.start(ours)
		s.after(time.Minute, ours, api.TaintUnknown, "StartupTaintStuck cannot list nodes")
		s.server.Fail("list nodes", 0)
		s.after(retry, "", api.TaintAbsent)

		// Once the taint is gone, an outage keeps no pod waiting.
		s.server.Fail("list nodes", http.StatusServiceUnavailable)
		s.server.ExpireWatches(nodeKey)
		s.after(time.Minute, "", api.TaintUnknown, "APIUnavailable 503")
	})
}

func TestMissingNode(t *testing.T) {
	withNode(t, nil, func(s *sidecar) {
		s.start(ours)
		s.server.Update(nodeKey, "")
		s.after(0, "", api.TaintUnknown, "StartupTaintStuck there is no Node node-1")
		s.server.Update(nodeKey, nodeJSON(ours))
		s.after(0, "", api.TaintAbsent)
	})
}

func TestAnotherNodeIsLeftAlone(t *testing.T) {
	withNode(t, []string{ours}, func(s *sidecar) {
		s.server.Config.Node = fakeapi.Node
		s.server.RotateToken(fakeapi.Token("node-2"))
		s.start(ours)
		s.after(time.Hour, ours, api.TaintUnknown, "StartupTaintStuck set them to node-2")
	})
}
