package diagnose

import (
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/shared/problem"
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

func TestCollisionFixLeadsWithTheUndo(t *testing.T) {
	for c, canRelabel := range map[Collision]bool{
		{Key: "example.com/zone", Reported: "b"}:            true,
		{Key: "example.com/zone", Reported: "b c"}:          false,
		{Key: "kubernetes.io/hostname", Reported: "b"}:      false,
		{Key: "topology.kubernetes.io/zone", Reported: "b"}: false,
	} {
		if c.CanRelabel() != canRelabel || !strings.HasPrefix(c.Fix(), problem.UndoFirst) || canRelabel && !strings.HasSuffix(c.Fix(), problem.RelabelLast) {
			t.Errorf("%+v: CanRelabel is %t, and the fix is %q", c, c.CanRelabel(), c.Fix())
		}
	}
}
