package manifests

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const namespace = "kube-system"

// daemonSet names a DaemonSet whose pods carry the same name as a label.
type daemonSet string

// deploy applies a manifest under this name in place of the examples', so that tests can run side by side.
func (d daemonSet) deploy(t *testing.T, manifest string) {
	t.Helper()
	node.Apply(t, strings.NewReplacer("sample-csi", string(d), "sample.example.com", d.driver()).Replace(manifest))
	d.describeOnFailure(t)
}

// removeAtTheEnd is for a DaemonSet that a test installs without deploy.
func (d daemonSet) removeAtTheEnd(t *testing.T) {
	t.Cleanup(func() {
		node.Kubectl(t, "delete", "-n", namespace, "--ignore-not-found", "--wait=false", "daemonset/"+string(d), "csidriver/"+d.driver())
	})
	d.describeOnFailure(t)
}

func (d daemonSet) describeOnFailure(t *testing.T) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(node.Kubectl(t, "describe", "pods", "-n", namespace, "-l", d.selector()))
			t.Log(node.Kubectl(t, "logs", "-n", namespace, "-l", d.selector(), "--all-containers", "--prefix", "--ignore-errors"))
		}
	})
}

// run deploys, and returns the pod once it is ready.
func (d daemonSet) run(t *testing.T, manifest string) node.Pod {
	t.Helper()
	d.deploy(t, manifest)
	d.awaitRollout(t)
	return d.pod(t)
}

// restart rolls out a new pod, and keeps calling meanwhile until the old one is gone.
func (d daemonSet) restart(t *testing.T, meanwhile func()) {
	t.Helper()
	old := d.pod(t)
	node.Kubectl(t, "rollout", "restart", "daemonset", string(d), "-n", namespace)
	testutil.Await(t, node.Timeout, func() error {
		meanwhile()
		if slices.Contains(d.pods(t), old) {
			return fmt.Errorf("the old pod %s is still there", old)
		}
		return nil
	})
	d.awaitRollout(t)
}

func (d daemonSet) awaitRollout(t *testing.T) {
	t.Helper()
	node.Kubectl(t, "rollout", "status", "daemonset", string(d), "-n", namespace, "--timeout", node.Timeout.String())
	testutil.Await(t, node.Timeout, func() error { // the old pod of a surge update is still stopping then
		if stopping := node.Kubectl(t, "get", "pods", "-n", namespace, "-l", d.selector(), "-o", "jsonpath={..deletionTimestamp}"); stopping != "" {
			return fmt.Errorf("an old pod of %s has been stopping since %s", d, stopping)
		}
		return nil
	})
}

func (d daemonSet) pod(t *testing.T) node.Pod {
	t.Helper()
	pods := d.pods(t)
	if len(pods) == 0 {
		t.Fatalf("the DaemonSet %s has no pod", d)
	}
	return pods[0]
}

func (d daemonSet) pods(t *testing.T) (pods []node.Pod) {
	t.Helper()
	var list struct {
		Items []struct{ Metadata struct{ Name string } }
	}
	if err := node.Get("/api/v1/namespaces/"+namespace+"/pods?labelSelector="+d.selector(), &list); err != nil {
		t.Fatal(err)
	}
	for _, pod := range list.Items {
		pods = append(pods, node.Pod(namespace+"/"+pod.Metadata.Name))
	}
	return pods
}

func (d daemonSet) driver() string   { return string(d) + ".example.com" }
func (d daemonSet) selector() string { return "app.kubernetes.io/name=" + string(d) }
