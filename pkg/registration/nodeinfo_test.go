package registration

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/core/notify"
	"github.com/registrar/registrar/pkg/api"
)

const zoneKey = "topology.kubernetes.io/zone"

func (b *bubble) restartWith(info api.NodeInfo) {
	b.locked(func() { b.nodeInfo = func(context.Context) (api.NodeInfo, error) { return info, nil } })
	b.startDriver()
}

func inZone(key, zone string) api.NodeInfo {
	return api.NodeInfo{NodeID: "n1", Topology: map[string]string{key: zone}}
}

type clusterAnswer struct {
	node api.Node
	err  error
}

// withCluster gives the test the API server's next answer to set.
func withCluster(t *testing.T, test func(*bubble, *notify.Value[clusterAnswer])) {
	var answer notify.Value[clusterAnswer]
	read := func(context.Context, string) (api.Node, error) { return answer.Get().node, answer.Get().err }
	inBubbleWith(t, Config{ReadNode: read}, func(b *bubble) {
		b.accept()
		test(b, &answer)
	})
}

func TestNewReservedTopologyKeyIsReported(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		b.restartWith(inZone(zoneKey, "b"))
		b.sleep(time.Hour)
		b.expect(api.Registered, api.TopologyChanged)
		b.expectCreated(1)
	})
}

func TestDroppedTopologyKeyStaysOnTheNode(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.accept()
		b.restartWith(inZone("zone", "a"))
		b.accept()
		b.restartWith(api.NodeInfo{NodeID: "n1"})
		b.accept()
		b.expectCreated(3)
		b.restartWith(inZone("zone", "b"))
		b.expect(api.Registered, api.TopologyChanged)
	})
}

func TestLabelsDecideATopologyChange(t *testing.T) {
	withCluster(t, func(b *bubble, cluster *notify.Value[clusterAnswer]) {
		cluster.Store(clusterAnswer{node: api.Node{Labels: map[string]string{"zone": "a"}}})
		b.restartWith(inZone("zone", "b"))
		b.sleep(time.Hour)
		b.expect(api.Registered, api.TopologyChanged)
		b.expectCreated(1)

		cluster.Store(clusterAnswer{node: api.Node{Labels: map[string]string{"zone": "b"}}})
		b.nextCreation()
		b.accept()
		b.restartWith(api.NodeInfo{NodeID: "n1", Topology: map[string]string{"zone": "b", zoneKey: "b"}})
		b.expectCreated(3)
	})
}

func TestLabelsThatMayNotBeRead(t *testing.T) {
	withCluster(t, func(b *bubble, _ *notify.Value[clusterAnswer]) {
		b.restartWith(inZone(zoneKey, "b"))
		b.expect(api.Registered, api.TopologyChanged)
		b.restartWith(inZone("zone", "b"))
		b.expectCreated(2)
	})
}

func TestChangeWaitsForTheAPIServer(t *testing.T) {
	withCluster(t, func(b *bubble, cluster *notify.Value[clusterAnswer]) {
		cluster.Store(clusterAnswer{err: errors.New("connection refused")})
		b.restartWith(api.NodeInfo{NodeID: "n2"})
		b.sleep(10 * time.Second)
		b.expect(api.Registered, api.APIUnavailable)
		b.expectCreated(1)

		cluster.Store(clusterAnswer{})
		b.sleep(firstRetry)
		b.expectCreated(2)
	})
}

func TestLimitThatTheKubeletHasUpdatedItself(t *testing.T) {
	withCluster(t, func(b *bubble, cluster *notify.Value[clusterAnswer]) {
		cluster.Store(clusterAnswer{node: api.Node{VolumeLimit: new(int64(20))}})
		b.restartWith(api.NodeInfo{NodeID: "n1", MaxVolumes: 20})
		b.sleep(time.Hour)
		b.expect(api.Registered)
		b.expectCreated(1)

		b.restartWith(api.NodeInfo{NodeID: "n1", MaxVolumes: 30})
		b.expectCreated(2)
	})
}

func TestAnswerIsNotCreditedToADriverThatWasReplaced(t *testing.T) {
	inBubble(t, func(b *bubble) {
		b.locked(func() {
			b.nodeInfo = func(context.Context) (api.NodeInfo, error) {
				if state := b.driver.Get(); state.Instance == 1 {
					state.Instance++
					b.driver.Store(state)
				}
				return api.NodeInfo{NodeID: "n1", MaxVolumes: 20}, nil
			}
		})
		b.accept()
		b.expectCreated(2)
	})
}
