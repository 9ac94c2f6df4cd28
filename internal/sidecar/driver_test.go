package sidecar

import (
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestStandbyDoesNotCallAMoveHarmful(t *testing.T) {
	t.Parallel()
	needsHandover(t)
	node := testnode.New(t)
	old := startSettled(t, node)
	startSettled(t, node, "--admin-socket=")
	testnode.Await(t, old.Registrar, testnode.In(api.Standby))
	testutil.Check(t, old.ConfirmMove(t.Context()))
}

func TestRejectionForAnotherCauseDoesNotMakeAMoveHarmful(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	r := startSettled(t, node)
	node.Collide()
	verdict := make(chan error, 1)
	go func() { verdict <- r.ConfirmMove(t.Context()) }()
	testnode.Await(t, r.Registrar, testnode.Has(api.TopologyCollision))
	select {
	case err := <-verdict:
		t.Errorf("the move was judged with %v before the kubelet had accepted the endpoint", err)
	case <-time.After(100 * time.Millisecond):
	}
}
