package kubectl

import (
	"strings"
	"testing"

	"github.com/registrar/registrar/test/node"
)

func TestPodsWithoutAWorkingVolume(t *testing.T) {
	t.Parallel()
	generic := "ephemeral: {volumeClaimTemplate: {spec: {" + claimSpec + ", storageClassName: idle}}}"
	for name, test := range map[string]struct {
		objects      []string
		volume, spec string
		want         want
	}{
		"no-claim": {nil, claimOf("misspelled"), scheduled, failure("ClaimMissing", "misspelled")},
		"no-class": {[]string{claim("no-class", "storageClassName: gold")}, claimOf("no-class"), scheduled,
			failure("ClaimUnbound", "StorageClass gold does not exist")},
		"generic": {[]string{storageClass("idle", "WaitForFirstConsumer")}, generic, scheduled,
			failure("ClaimUnbound", "generic-data", "idle.example.com")},
		"bypassed": {
			[]string{storageClass("late", "WaitForFirstConsumer"), claim("bypassed", "storageClassName: late")},
			claimOf("bypassed"), onNode, failure("ClaimUnbound", "nodeName"),
		},
		"in-tree": {
			[]string{boundClaim("in-tree", "awsElasticBlockStore: {volumeID: vol-0123}")},
			claimOf("in-tree"), onNode, failure("DriverNotInstalled", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"),
		},
		"config": {nil, "configMap: {name: settings}", onNode,
			failure("VolumeSetupFailed", `configmap \"settings\" not found`, "without a CSI driver")},
		// The claim is Pending, but only because the pod is.
		"nowhere": {
			[]string{storageClass("waiting", "WaitForFirstConsumer"), claim("nowhere", "storageClassName: waiting")},
			claimOf("nowhere"), "nodeSelector: {planet: mars}\n  tolerations: " + tolerateAll, success("Storage is not the reason", "selector"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node.Apply(t, strings.Join(append(test.objects, pod(name, test.volume, test.spec)), "---"))
			await(t, test.want, "why", name)
		})
	}
}

func TestMissingImageIsNotStorage(t *testing.T) {
	t.Parallel()
	node.Apply(t, strings.Replace(pod("no-image", "emptyDir: {}", onNode), "pause", "absent", 1))
	await(t, success("Storage is not the reason", "ErrImageNeverPull"), "why", "no-image")
}
