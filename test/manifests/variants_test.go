package manifests

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// It is not parallel, since it moves the kubelet.
func TestKubeletRootIsSetInOnePlace(t *testing.T) {
	const root, set = node.Scratch + "/kubelet", daemonSet("moved")
	variant := copyManifests(t) + "/variants/kubelet-root"
	edit(t, variant+"/kustomization.yaml", "/var/lib/k0s/kubelet", root)

	node.RestartKubelet(t, "--root-dir", root)
	t.Cleanup(func() {
		node.Kubectl(t, "wait", "pods", "-n", namespace, "-l", set.selector(), "--for=delete", "--timeout", node.Timeout.String())
		node.RestartKubelet(t)
	})
	set.run(t, node.Kubectl(t, "kustomize", variant))
	node.Mount(t, set.driver())
}

func TestExecProbesNeedNoPort(t *testing.T) {
	t.Parallel()
	const set = daemonSet("portless")
	pod := set.run(t, render(t, "variants/host-network"))
	node.Mount(t, set.driver())
	awaitProbes(t, pod)

	if code, _, err := node.Fetch(pod.URL(t, 9808, "/healthz"), node.Timeout); err == nil {
		t.Errorf("the sidecar's usual port is open, and answers %d", code)
	}
}

// The node does not enforce SELinux, so this shows only that the settings do no harm.
func TestSELinuxVariantMountsAVolume(t *testing.T) {
	t.Parallel()
	const set = daemonSet("selinux")
	set.run(t, render(t, "variants/selinux"))
	node.Mount(t, set.driver())
}

func TestDevicePluginOffersItsDevices(t *testing.T) {
	t.Parallel()
	daemonSet("sample-device").run(t, render(t, "device-plugin"))
	awaitDevices(t, "example.com/card")
}

func TestSidecarRunsWithoutRoot(t *testing.T) {
	t.Parallel()
	manifest := render(t, "variants/non-root")
	if !node.AtLeast(t, "1.37") {
		// Kubelets 1.35 and 1.36 resize a pod's cgroup after its init container, and crash on our node, whose pods have none.
		manifest = regexp.MustCompile(`(?m)^ +(cpu|memory): .*\n`).ReplaceAllString(manifest, "")
	}
	daemonSet("non-root").run(t, replace(t, manifest,
		"busybox:1.37", node.BusyboxImage,
		"sample-device", "non-root",
		"example.com/card", "example.com/non-root"))
	awaitDevices(t, "example.com/non-root")
}

// The readiness probe makes each rollout a proof that the kubelet has accepted the new pod.
func TestDRADriverRollsOut(t *testing.T) {
	t.Parallel()
	node.RequireVersion(t, "1.34", "resource.k8s.io/v1")
	const set = daemonSet("sample-dra")
	set.run(t, render(t, "dra-driver"))
	set.restart(t, func() {})
}

func awaitDevices(t *testing.T, resource string) {
	t.Helper()
	testutil.Await(t, node.Timeout, func() error {
		var object struct {
			Status struct{ Allocatable map[string]string }
		}
		if err := node.Get("/api/v1/nodes/"+node.Name, &object); err != nil {
			return err
		}
		if count := object.Status.Allocatable[resource]; count != "4" {
			return fmt.Errorf("the node offers %q of %s, want 4", count, resource)
		}
		return nil
	})
}
