package e2e

import (
	"context"
	"net"
	"os"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// applyDaemonSet creates or updates the plugin's DaemonSet.
func (p *plugin) applyDaemonSet(version string, options ...option) {
	p.t.Helper()
	spec := p.spec(options...)
	node.Apply(p.t, render(p.t, "daemonset.yaml", map[string]any{"ID": p.ID, "Version": version, "Spec": spec, "Pod": spec.build(p.t)}))
}

// deploy is applyDaemonSet for one node, and returns the pod of that version once it runs.
func (p *plugin) deploy(version string, options ...option) (pod node.Pod) {
	p.t.Helper()
	p.applyDaemonSet(version, options...)
	testutil.Await(p.t, node.Timeout, func() error {
		pods := p.pods()
		if i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Labels["version"] == version }); i >= 0 {
			pod = node.Pod(pods[i].Name)
		}
		return expect(pod != "", "there is no pod of the version %s", version)
	})
	pod.ShowOnFailure(p.t)
	pod.AwaitPhase(p.t, "Running")
	return pod
}

// pods lists the DaemonSet's pods.
func (p *plugin) pods() []corev1.Pod {
	p.t.Helper()
	pods, err := p.listPods()
	testutil.Check(p.t, err)
	return pods
}

func (p *plugin) listPods() ([]corev1.Pod, error) {
	var list corev1.PodList
	err := node.Get("/api/v1/namespaces/default/pods?resourceVersion=0&labelSelector=app="+p.ID, &list)
	return list.Items, err
}

func isReady(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func hasRestarted(pod corev1.Pod) bool {
	containers := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	return slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool { return c.RestartCount > 0 })
}

// awaitOnly waits until a rollout has ended with the pod, and wants none of its containers to have restarted.
func (p *plugin) awaitOnly(want node.Pod) {
	p.t.Helper()
	var pods []corev1.Pod
	testutil.Await(p.t, node.Timeout, func() error {
		pods = p.pods()
		return expect(len(pods) == 1 && pods[0].Name == string(want) && isReady(pods[0]), "%s is not ready, or is one of %d pods", want, len(pods))
	})
	p.entry.Await(node.Entry.Present)
	if hasRestarted(pods[0]) {
		p.t.Errorf("a container restarted: %+v", pods[0].Status.ContainerStatuses)
	}
}

// uninstall deletes the DaemonSet, and waits until its pods have gone.
func (p *plugin) uninstall() {
	p.t.Helper()
	node.Kubectl(p.t, "delete", "daemonset", p.ID, "--wait=false")
	testutil.Await(p.t, node.Timeout, func() error { return expect(len(p.pods()) == 0, "the DaemonSet still has pods") })
}

func (p *plugin) expectEmpty(dir string) {
	p.t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		p.t.Errorf("left in %s: %v, %v", dir, left, err)
	}
}

func dial(socket string) error {
	conn, err := net.Dial("unix", socket)
	if err == nil {
		conn.Close()
	}
	return err
}

// noGap is the limit for a change during which no dial may fail.
const noGap = 0

// expectListening limits the time in which nothing listens at the endpoint during the change.
// Without -long the node may be busy, and any limit but noGap only tells a repair from a restart of the driver.
func (p *plugin) expectListening(limit time.Duration, change func()) {
	p.t.Helper()
	const period = 10 * time.Millisecond
	if !*long && limit != noGap {
		limit = 6 * time.Second
	}
	var gap time.Duration
	stop := testutil.Go(p.t, func(ctx context.Context) {
		for ctx.Err() == nil {
			began, err := time.Now(), dial(p.socket())
			if time.Sleep(period); err != nil {
				gap += time.Since(began)
			}
		}
	})
	change()
	time.Sleep(time.Second) // a driver's last act may be to remove the path
	stop()
	if p.t.Logf("nothing listened for %v", gap); gap > limit {
		p.t.Errorf("want %v at most", limit)
	}
}
