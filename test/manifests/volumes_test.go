package manifests

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const boundClaim = `
apiVersion: v1
kind: PersistentVolume
metadata: {name: %[1]s}
spec:
  capacity: {storage: 16Mi}
  accessModes: [ReadWriteOnce]
  claimRef: {name: %[1]s, namespace: default}
  csi: {driver: %[1]s, volumeHandle: disk}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %[1]s}
spec:
  volumeName: %[1]s
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 16Mi}}
`

// createClaim makes a volume and its claim, both named after the driver. It returns the name that
// the volume's VolumeAttachment would have.
func createClaim(t *testing.T, driver string) (attachment string) {
	t.Helper()
	node.Apply(t, fmt.Sprintf(boundClaim, driver))
	node.Kubectl(t, "wait", "pvc", driver, "--for=jsonpath={.status.phase}=Bound", "--timeout", node.Timeout.String())
	return fmt.Sprintf("csi-%x", sha256.Sum256([]byte("disk"+driver+node.Name)))
}

func TestExampleMountsAClaimWithNoAttacher(t *testing.T) {
	t.Parallel()
	node.Kubectl(t, "apply", "-k", manifests+"/csi-driver")
	daemonSet("sample-csi").awaitRollout(t)

	attachment := createClaim(t, "sample.example.com")
	node.MountClaim(t, "sample.example.com")

	if strings.Contains(node.Kubectl(t, "get", "volumeattachments"), attachment) {
		t.Error("the volume has a VolumeAttachment, although its driver needs none")
	}
}

// It uses the variant with RBAC, to show that those rules let the doctor follow an attachment.
func TestClaimIsAttachedThenStagedThenPublished(t *testing.T) {
	t.Parallel()
	const set = daemonSet("attach")
	pod := set.run(t, replace(t, render(t, "variants/watch-csinode"),
		"attachRequired: false", "attachRequired: true",
		// The test cluster has no proxy behind the "kubernetes" Service.
		"- name: KUBELET_ROOT", `- {name: KUBERNETES_SERVICE_HOST, value: `+node.IP+`}
        - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
        - name: KUBELET_ROOT`))
	if out, err := pod.Exec("registrar", "/registrar", "doctor"); err != nil {
		t.Fatalf("doctor reports a problem in a healthy pod: %v\n%s", err, out)
	}
	attachment := createClaim(t, set.driver())

	t.Run("workload", func(t *testing.T) {
		t.Parallel()
		node.MountClaim(t, set.driver())
		_, afterStage, _ := strings.Cut(pod.Logs(t, "driver"), "NodeStageVolume")
		if !strings.Contains(afterStage, "NodePublishVolume") {
			t.Error("the driver was not asked to stage and then to publish")
		}
	})
	t.Run("attacher", func(t *testing.T) {
		t.Parallel()
		answer := func(status string) {
			node.Kubectl(t, "patch", "volumeattachment", attachment, "--subresource=status", "--type=merge", "-p", `{"status": `+status+`}`)
		}
		// kubectl 1.30 has no wait --for=create.
		testutil.Await(t, node.Timeout, func() error { return pipe("", "kubectl", "get", "volumeattachment", attachment) })

		answer(`{"attachError": {"message": "the disk is in use"}}`)
		testutil.Await(t, node.Timeout, func() error {
			if out, _ := pod.Exec("registrar", "/registrar", "doctor"); !strings.Contains(out, "the disk is in use") {
				return fmt.Errorf("the doctor does not show the attacher's error:\n%s", out)
			}
			return nil
		})
		if strings.Contains(pod.Logs(t, "driver"), "NodeStageVolume") {
			t.Error("the volume was staged before it was attached")
		}
		answer(`{"attached": true, "attachError": null}`)
	})
}
