package kube_test

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/registrar/registrar/internal/sidecar/kube"
	"github.com/registrar/registrar/internal/testing/fakeapi"
	"github.com/registrar/registrar/internal/testing/testutil"
)

func named(name string) string { return `{"metadata":{"name":"` + name + `"}}` }

// watch starts a watch. expect lets time pass, and checks the names and errors observed so far, without repeats.
func watch(t *testing.T, server *fakeapi.Server) (expect func(after time.Duration, want ...string)) {
	var mu sync.Mutex
	var observed []string
	client := server.Client()
	testutil.Go(t, func(ctx context.Context) {
		kube.Watch(ctx, client, kube.Nodes, func(o kube.Observation[node]) {
			text := "missing"
			if o.Err != nil {
				text = http.StatusText(kube.StatusCode(o.Err))
			} else if o.Object != nil {
				text = o.Object.Metadata.Name
			}
			mu.Lock()
			defer mu.Unlock()
			observed = slices.Compact(append(observed, text))
		})
	})
	synctest.Wait()
	return func(after time.Duration, want ...string) {
		t.Helper()
		time.Sleep(after)
		synctest.Wait()
		mu.Lock()
		defer mu.Unlock()
		if !slices.Equal(observed, want) {
			t.Fatalf("observed %q, want %q", observed, want)
		}
	}
}

func TestWatchObservesEveryChange(t *testing.T) {
	fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
		server.Put(key, "")
		expect := watch(t, server)
		for _, object := range []string{named("a"), named("b"), ""} {
			server.Update(key, object)
		}
		expect(0, "missing", "a", "b", "missing")
	})
}

func TestRetriesHaveBackoffAndJitter(t *testing.T) {
	for code, least := range map[int]time.Duration{http.StatusServiceUnavailable: kube.MaxRetryDelay, http.StatusTooManyRequests: fakeapi.RetryAfter} {
		fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
			server.Fail("list nodes", code)
			watch(t, server)(time.Hour, http.StatusText(code))

			lists := server.Requests("list nodes")
			if code != http.StatusTooManyRequests {
				lists = lists[4:] // by then the delay has stopped growing
			}
			delays := map[time.Duration]bool{}
			for i, list := range lists[1:] {
				delay := list.At.Sub(lists[i].At)
				if delays[delay] = true; delay < least || delay > 2*least {
					t.Errorf("a delay of %s after %d", delay, code)
				}
			}
			if len(delays) < 10 {
				t.Errorf("the delays have no jitter: %v", delays)
			}
		})
	}
}

func TestForbiddenWatchIsOneLastingError(t *testing.T) {
	fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
		server.Fail("watch nodes", http.StatusForbidden)
		watch(t, server)(time.Hour, "Forbidden")
	})
}

func TestTokenComesLateAndRotates(t *testing.T) {
	fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
		server.Put(key, named("a"))
		server.Config.Node = fakeapi.Node
		server.Mount("token", "expired")
		expect := watch(t, server)
		expect(time.Minute, "Unauthorized")
		server.RotateToken("second")
		expect(2*kube.MaxRetryDelay, "Unauthorized", "a")
		server.RotateToken("third")
		expect(time.Hour, "Unauthorized", "a")
		if got := len(server.Requests("watch nodes")); got < 6 || got > 13 {
			t.Errorf("%d watches in an hour, want one every 5 to 10 minutes", got)
		}
	})
}

func TestBrokenWatchIsRenewedWithNoError(t *testing.T) {
	for name, line := range map[string]string{"expired": `{"type":"ERROR","object":{"code":410}}`, "garbage": "<html>"} {
		t.Run(name, func(t *testing.T) {
			fakeapi.Run(t, rules, func(t *testing.T, server *fakeapi.Server) {
				server.Put(key, named("a"))
				expect := watch(t, server)
				server.Put(key, named("b"))
				server.Send(key, line)
				expect(2*time.Second, "a", "b")
			})
		})
	}
}
