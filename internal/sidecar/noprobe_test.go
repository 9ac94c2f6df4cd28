package sidecar

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/pkg/api"
)

func TestWithoutProbeADriverIsReadyWhileItAnswers(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	node.Driver.Set(func(b *sampleplugin.Behavior) { b.ProbeError = errors.New("no controller credentials") })
	r := start(t, node, anyPort, "--probe-driver=false", "--probe-timeout=2s")
	testnode.Await(t, r.Registrar, testnode.Settled)
	r.expect(http.MethodGet, api.PathReadyz, http.StatusOK)
	r.expect(http.MethodGet, api.PathDriverHealthz, http.StatusOK)

	node.Driver.Set(func(b *sampleplugin.Behavior) { b.InfoDelay = time.Hour })
	r.expect(http.MethodGet, api.PathDriverHealthz, http.StatusInternalServerError)
	if calls := node.Driver.Calls("Probe"); calls != 0 {
		t.Errorf("the driver got %d calls of Probe", calls)
	}
}
