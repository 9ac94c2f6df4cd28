package manifests

import (
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

func TestSurgeUpdatesHaveNoGap(t *testing.T) {
	t.Parallel()
	// On the host, this driver's own socket has a path of over 107 bytes. The kubelet dials only the link, which is shorter.
	const longName = daemonSet("surge-with-a-name-that-makes-the-directory-long")
	for set, start := range map[daemonSet]func(t *testing.T, set daemonSet) (dir string){
		"surge": func(t *testing.T, set daemonSet) string {
			set.run(t, render(t, "variants/surge"))
			return set.driver()
		},
		longName: func(t *testing.T, set daemonSet) string {
			upstream := upstreamChart(t, set, "hostNetwork=true,host=localhost,port=29660,startupProbe=false")
			set.removeAtTheEnd(t)
			apply(t, upstream)
			set.awaitRollout(t)
			apply(t, migrate(t, upstream, "--surge"))
			expectWorking(t, set, 2, node.RegistrarImage)
			return string(set)
		},
	} {
		t.Run(string(set), func(t *testing.T) {
			t.Parallel()
			entry := node.WatchEntry(t, set.driver())
			endpoint := node.KubeletRoot + "/plugins/" + start(t, set) + "/csi.sock"
			entry.Await(node.Entry.Present)

			since, stopDialing := time.Now(), keepDialing(endpoint)
			set.restart(t, func() { node.Mount(t, set.driver()) })
			node.Mount(t, set.driver())
			testutil.Check(t, stopDialing())
			if gap := entry.Absence(since); gap > 0 {
				t.Errorf("the driver was missing from CSINode for %v", gap)
			}

			pod := set.pod(t)
			awaitProbes(t, pod) // with hostNetwork, the new sidecar has taken over the port
			uid := node.Kubectl(t, "get", "pods", "-n", namespace, "-l", set.selector(), "-o", "jsonpath={.items[0].metadata.uid}")
			if target, err := os.Readlink(endpoint); target != uid+"-csi.sock" {
				t.Errorf("the endpoint leads to %q (%v), want the socket of the pod %s", target, err, uid)
			}
		})
	}
}

// keepDialing connects to a socket again and again. Its result stops that, and returns the first failure.
func keepDialing(socket string) (stop func() error) {
	stopped, failure := make(chan struct{}), make(chan error, 1)
	go func() {
		for {
			conn, err := net.Dial("unix", socket)
			if err == nil {
				err = conn.Close()
			}
			select {
			case <-stopped:
			case <-time.After(20 * time.Millisecond):
				if err == nil {
					continue
				}
			}
			failure <- err
			return
		}
	}()
	return func() error {
		close(stopped)
		return <-failure
	}
}

// The update of one route runs on the kubelet above, so the others need only give the same pod.
func TestEveryRouteGivesTheSameSurge(t *testing.T) {
	const values = "hostNetwork=true,startupProbe=false"
	upstream := upstreamChart(t, "routes", values)
	want := mustKustomize(t, migrate(t, upstream, "--surge"), "")
	validatePods(t, want)

	template := []string{"template", "routes", "testdata/upstream-chart", "--set", values,
		"--post-renderer-args", "migrate", "--post-renderer-args", "--image=" + node.RegistrarImage, "--post-renderer-args", "--surge"}
	for route, got := range map[string]string{
		"kustomize": mustKustomize(t, upstream, migrate(t, upstream, "--surge", "-o", "kustomize")),
		"Helm":      mustKustomize(t, newHelm(t, helm3)(append(template, "--post-renderer", "kubectl-registrar")...), ""),
	} {
		if got != want {
			t.Errorf("%s gives:\n%s\nwant:\n%s", route, got, want)
		}
	}
}

// migrate would change or refuse a manifest whose two pods share a socket or a port.
func TestSurgeExamplesNeedNoChange(t *testing.T) {
	for _, manifest := range []string{
		render(t, "variants/surge"),
		renderSnippet(t, "any", "registrar.surge=true,registrar.csiAddress=unix:///csi/csi.sock"),
		renderSnippet(t, "any", "registrar.surge=true,registrar.loopback=true"),
	} {
		if got := migrate(t, manifest, "--surge"); got != manifest || strings.Count(manifest, "/csi/$(POD_UID)-csi.sock") != 2 {
			t.Errorf("migrate gives:\n%s\nwant two uses of the pod's socket, and no change to:\n%s", got, manifest)
		}
	}
}
