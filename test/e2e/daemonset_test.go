package e2e

import (
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// migrated gives the pod what the migrate command adds.
func migrated(p *podSpec) {
	p.SidecarArgs = append(p.SidecarArgs, "--driver-in-pod")
	p.Readiness = "{httpGet: {path: /readyz, port: 9809}, periodSeconds: 2, timeoutSeconds: 5}"
	p.PluginLiveness = "{httpGet: {path: /healthz/driver, port: 9809}, initialDelaySeconds: 60, timeoutSeconds: 5}"
}

// deploy creates or updates the plugin's DaemonSet, and returns the pod of that version once it runs.
func (p *plugin) deploy(version string, options ...option) (pod node.Pod) {
	p.t.Helper()
	_, spec, _ := strings.Cut(render(p.t, "pod.yaml", p.spec(options...)), "\nspec:")
	values := map[string]string{"ID": p.ID, "Version": version, "PodSpec": strings.ReplaceAll(spec, "\n", "\n    ")}
	node.Apply(p.t, render(p.t, "daemonset.yaml", values))
	testutil.Await(p.t, node.Timeout, func() error {
		pods := p.pods(",version=" + version)
		if len(pods) > 0 {
			pod = pods[0]
		}
		return expect(pod != "", "there is no pod of the version %s", version)
	})
	pod.AwaitPhase(p.t, "Running")
	return pod
}

// pods lists the DaemonSet's pods. more adds to its selector.
func (p *plugin) pods(more string) (pods []node.Pod) {
	p.t.Helper()
	var list struct {
		Items []struct{ Metadata struct{ Name node.Pod } }
	}
	testutil.Check(p.t, node.Get("/api/v1/namespaces/default/pods?labelSelector=app="+p.ID+more, &list))
	for _, item := range list.Items {
		pods = append(pods, item.Metadata.Name)
	}
	return pods
}

// awaitOnly waits until a rollout has ended with the pod, and wants none of its containers to have restarted.
func (p *plugin) awaitOnly(pod node.Pod) {
	p.t.Helper()
	testutil.Await(p.t, node.Timeout, func() error {
		pods, containers := p.pods(""), pod.Status(p.t).ContainerStatuses
		unready := slices.ContainsFunc(containers, func(c node.ContainerStatus) bool { return !c.Ready })
		return expect(len(pods) == 1 && !unready, "the pods are %v, and %s has %+v", pods, pod, containers)
	})
	p.entry.Await(node.Entry.Present)
	for _, container := range pod.Status(p.t).ContainerStatuses {
		if container.RestartCount > 0 {
			p.t.Errorf("a container restarted: %+v", container)
		}
	}
}

// expectListening limits the time in which nothing listens at the endpoint during the change. With -long the limit is the
// target of 1.5 s. Otherwise the node may be busy, and the limit only tells a repair from a restart of the driver.
func (p *plugin) expectListening(change func()) {
	p.t.Helper()
	const period = 10 * time.Millisecond
	limit := 6 * time.Second
	if *long {
		limit = 1500 * time.Millisecond
	}
	var gap time.Duration
	stop := testutil.Go(p.t, func(ctx context.Context) {
		for ctx.Err() == nil {
			began := time.Now()
			conn, err := net.Dial("unix", p.socket())
			if err == nil {
				conn.Close()
			}
			if time.Sleep(period); err != nil {
				gap += time.Since(began)
			}
		}
	})
	change()
	time.Sleep(time.Second) // a driver's last act may be to remove the path
	stop()
	if p.t.Logf("nothing listened for %v", gap); gap >= limit {
		p.t.Errorf("want less than %v", limit)
	}
}
