package diagnose

import (
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

func TestIsReservedLabel(t *testing.T) {
	for want, keys := range map[bool]string{
		true: "kubernetes.io/hostname topology.kubernetes.io/zone topology.k8s.aws/zone-id cloud.google.com/gke-nodepool kubernetes.azure.com/agentpool",
		false: "zone kubernetes.io example.com/zone notkubernetes.io/zone topology.ebs.csi.aws.com/zone topology.gke.io/zone " +
			"topology.disk.csi.azure.com/zone topology.diskplugin.csi.alibabacloud.com/zone topology.nfs.csi.k8s.io/node",
	} {
		for key := range strings.FieldsSeq(keys) {
			if IsReservedLabel(key) != want {
				t.Errorf("%s is reserved: %t", key, !want)
			}
		}
	}
}

func TestRelabelCommand(t *testing.T) {
	const relabel = "kubectl label node n1 example.com/zone=b --overwrite"
	for _, test := range []struct {
		node, key, value string
		thenReregister   bool
		want             string
	}{
		{"n1", "example.com/zone", "b", false, relabel},
		{"n1", "example.com/zone", "b", true, relabel + " && registrar reregister"},
		{"n1", "example.com/zone", "b c", false, ""},
		{"n1", "kubernetes.io/hostname", "b", false, ""},
		{"n1", "kubernetes.io/arch", "b", true, ""},
		{"n1", "topology.kubernetes.io/zone", "b", false, ""},
		{"", "example.com/zone", "b", true, ""},
		{"$(NODE_NAME)", "example.com/zone", "b", false, ""},
	} {
		setup := outsideAPod()
		setup.Sidecar.Node = test.node
		if got := setup.ExplainRelabel(problem.New(api.TopologyChanged, "message"), test.key, test.value, test.thenReregister); got.Command != test.want {
			t.Errorf("%+v: got %#v", test, got)
		}
	}
}
