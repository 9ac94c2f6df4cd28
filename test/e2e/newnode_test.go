package e2e

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/registrar/registrar/test/node"
)

var newNodeDelay = flag.Duration("new-node-delay", 0, "in TestNewNode, start the driver this long after the first pod, and compare with upstream")

// firstPod goes through the scheduler, and needs a volume of the driver.
const firstPod = `
apiVersion: v1
kind: Pod
metadata: {name: %s}
spec:
  dnsPolicy: Default
  automountServiceAccountToken: false
  containers:
    - {name: app, image: localhost/pause:local, volumeMounts: [{name: data, mountPath: /data}]}
  volumes: [{name: data, csi: {driver: %s}}]
`

// runFirstPod creates a pod, and its driver after a delay. It measures from the driver's start until the pod is Running.
func (p *plugin) runFirstPod(delay time.Duration, sidecar option) (failedMounts int) {
	pod := node.Pod(p.ID + "-first")
	node.Apply(p.t, fmt.Sprintf(firstPod, pod, p.Name))
	time.Sleep(delay)
	p.start(sidecar)
	for deadline := time.Now().Add(3 * time.Minute); pod.Status(p.t).Phase != "Running"; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) { // the kubelet's longest backoff is 122 s
			p.t.Fatalf("the pod is not running:\n%s", node.Kubectl(p.t, "describe", "pod", string(pod)))
		}
	}
	wait := time.Since(p.listeningSince())
	for _, event := range podEvents(p.t, pod, "reason=FailedMount") {
		failedMounts += event.Count
	}
	p.t.Logf("the pod ran %.1f s after its driver started, with %d failed mounts", wait.Seconds(), failedMounts)
	pod.Delete(p.t) // while the driver is there to unmount
	return failedMounts
}

// This runs alone, since its taint keeps every test's pods off the node.
func TestNewNode(t *testing.T) {
	t.Run("startup taint", func(t *testing.T) {
		driver := newDriver(t)
		driver.applyShipped(taintAccount, taintPolicy, taintRBAC)
		addTaints(t, driver.taintKey()+":NoSchedule")
		if failed := driver.runFirstPod(max(*newNodeDelay, settleTime), driver.removingTaint()); failed > 0 {
			t.Errorf("%d mounts failed", failed)
		}
	})
	t.Run("upstream", func(t *testing.T) {
		if *newNodeDelay == 0 {
			t.Skip("set -new-node-delay=70s to compare")
		}
		if newDriver(t).runFirstPod(*newNodeDelay, upstreamSidecar) == 0 {
			t.Error("no mount failed without the taint, so the comparison shows nothing")
		}
	})
}
