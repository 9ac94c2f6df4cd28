package e2e

import (
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// A rollout hangs if the successor is not ready, and cuts the overlap short if the predecessor is not.
func TestBothPodsOfASurgeAreReady(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	first := driver.startRegistered(ownSocket)
	second := driver.startBeside(ownSocket)
	expectHealthy(t, first)
	expectHealthy(t, second)
	driver.stop(first)
	expectHealthy(t, second)
	if n := node.Registrations(t, driver.Name); n != 1 {
		t.Errorf("the kubelet registered the driver %d times, want once", n)
	}
	driver.expectWorking()
}

func TestSurgeWithANewLimit(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	first := driver.startRegistered(ownSocket, pluginFlags("--max-volumes=8"))
	second := driver.startBeside(ownSocket, pluginFlags("--max-volumes=16"))
	driver.stop(first)
	driver.entry.Await(hasLimit(16))
	awaitHTTP(t, second, "/readyz", http.StatusOK)
	driver.expectWorking()
}

// Like TestRecovery it measures time, so it does not share the node with other tests.
func TestMixedPairs(t *testing.T) {
	const longestGap = 3 * time.Second
	for name, tc := range map[string]struct {
		first, second option
		rollBack      bool
	}{
		"we replace upstream":               {first: upstreamSidecar, second: ownSocket},
		"upstream replaces us":              {first: ownSocket, second: upstreamSidecar},
		"upstream replaces us, rolled back": {first: ownSocket, second: upstreamSidecar, rollBack: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := newDriver(t)
			step := func(name string, do func()) {
				gap, err := driver.absence(do)
				testutil.Check(t, err)
				t.Logf("%s: absent for %v", name, gap)
				if gap > longestGap {
					t.Errorf("want %v at most", longestGap)
				}
			}
			leaving := driver.startRegistered(tc.first)
			step("the second pod starts", func() {
				if second := driver.startBeside(tc.second); tc.rollBack {
					leaving = second
				}
			})
			if n := node.Registrations(t, driver.Name); n > 2 {
				t.Errorf("the sidecars fight over the socket: %d registrations", n)
			}
			step("one pod stops", func() { driver.stop(leaving) })
			driver.expectWorking()
		})
	}
}

func TestUpstreamStartsAfterWeAreKilled(t *testing.T) {
	t.Parallel()
	driver := newDriver(t)
	registry := registryAt(driver.privateRegistry())
	pod := driver.startRegistered(registry, withoutLiveness)
	// A stopped process cannot act on SIGTERM, so the deletion ends in SIGKILL.
	pod.Signal(t, sidecarContainer, "SIGSTOP")
	node.Kubectl(t, "delete", "pod", string(pod), "--grace-period=1")
	delete(driver.running, pod)
	if left, _ := os.ReadDir(driver.privateRegistry()); len(left) == 0 {
		t.Fatal("the killed sidecar left nothing, so this test shows nothing")
	}

	driver.startBeside(registry, upstreamSidecar)
	driver.expectWorking()
}
