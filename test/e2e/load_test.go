package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

const loadTime = 45 * time.Second

var hotRoutes = []string{"/healthz", "/readyz", "/healthz/driver", "/metrics"}

// The usual period of a probe is 10 s, and that of a scrape is no shorter.
func TestTenTimesTheProbeRate(t *testing.T) {
	t.Parallel()
	t.Run("default flags", func(t *testing.T) {
		t.Parallel()
		probeEverySecond(t, newDriver(t), func(*podSpec) {})
	})
	t.Run("with API access", func(t *testing.T) {
		t.Parallel()
		driver := newDriver(t)
		node.Kubectl(t, "create", "serviceaccount", driver.ID)
		node.Kubectl(t, "create", "clusterrolebinding", driver.ID, "--clusterrole=cluster-admin", "--serviceaccount=default:"+driver.ID)
		probeEverySecond(t, driver, func(p *podSpec) {
			p.ServiceAccount = driver.ID
			p.SidecarArgs = append(p.SidecarArgs, "--watch-csinode", "--emit-events", "--startup-taint="+driver.Name+"/agent-not-ready")
		})
	})
}

func probeEverySecond(t *testing.T, driver *plugin, features option) {
	pod := driver.startRegistered(features, func(p *podSpec) {
		p.Liveness, p.Readiness, p.PluginLiveness = eagerProbe("/healthz"), eagerProbe("/readyz"), eagerProbe("/healthz/driver")
	})
	url, everySecond := pod.URL(t, httpPort, "/metrics"), time.Tick(time.Second)
	for range loadTime / time.Second {
		<-everySecond
		testutil.Check(t, checkHTTP(url, http.StatusOK))
	}
	for _, container := range pod.Status(t).ContainerStatuses {
		if container.RestartCount > 0 || !container.Ready {
			t.Errorf("a probe failed: %+v", container)
		}
	}
	expectWithinLimits(t, pod)
}

func TestTwoHundredClients(t *testing.T) {
	t.Parallel()
	const clients = 200
	driver := newDriver(t)
	// At 20m so many clients may delay a probe. The promise is only that memory holds.
	pod := driver.startRegistered(withoutLiveness)
	base, deadline := pod.URL(t, httpPort, ""), time.Now().Add(loadTime)

	var running sync.WaitGroup
	var answered, dropped atomic.Int64
	for client := range clients {
		running.Go(func() {
			for i := 0; i < len(hotRoutes) && time.Now().Before(deadline); i++ {
				code, body, err := node.Fetch(base+hotRoutes[(client+i)%len(hotRoutes)], time.Until(deadline))
				if code == http.StatusOK {
					answered.Add(1)
				} else if dropped.Add(1) <= 5 {
					t.Logf("not served: %d %q %v", code, body, err)
				}
			}
		})
	}
	running.Wait()
	t.Logf("%d of %d requests got 200", answered.Load(), clients*len(hotRoutes))
	if answered.Load() < clients {
		t.Errorf("want %d at least, or this was hardly a load", clients)
	}
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	expectWithinLimits(t, pod)
	driver.expectWorking()
}

// expectWithinLimits asks the kernel, which also shows that the pod's limits are really in force.
func expectWithinLimits(t *testing.T, pod node.Pod) {
	t.Helper()
	pid := pod.PID(t, sidecarContainer)
	read := func(file string) string {
		controller, _, _ := strings.Cut(file, ".")
		dir, err := process.Cgroup(pid, controller)
		testutil.Check(t, err)
		text, err := os.ReadFile(filepath.Join(dir, file))
		testutil.Check(t, err)
		return string(text)
	}
	peak, wants := "memory.peak", map[string]string{"memory.max": "31457280", "cpu.max": "2000 100000", "memory.events": "max 0"}
	if !process.CgroupV2() {
		peak, wants = "memory.max_usage_in_bytes", map[string]string{"memory.limit_in_bytes": "31457280", "cpu.cfs_quota_us": "2000", "memory.failcnt": "0"}
	}
	t.Logf("peak memory in bytes: %s", read(peak))
	for file, want := range wants {
		if got := read(file); !slices.Contains(strings.Split(got, "\n"), want) {
			t.Errorf("%s has %q, want the line %q", file, got, want)
		}
	}
}
