package sidecar

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/sidecar/control"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

// pkg/health tests the timing on a fake clock. This tests which routes count as reading.
func TestOnlyReadersCauseAProbe(t *testing.T) {
	t.Parallel()
	const untilStale = 5*time.Second + 100*time.Millisecond
	for route, want := range map[string]string{
		api.PathReadyz:        "[-]driver failed: DriverNotReady",
		api.PathMetrics:       `registrar_problem{code="DriverNotReady"`,
		api.PathRegistrations: `"code":"DriverNotReady"`,
	} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			node := testnode.New(t)
			r := start(t, node, anyPort, "--http-admin=all")
			testnode.Await(t, r.Registrar, testnode.Settled)
			node.Driver.Set(func(b *sampleplugin.Behavior) { b.NotReady = true })
			time.Sleep(untilStale)

			r.expect(http.MethodGet, api.PathHealthz, http.StatusOK)
			r.expect(http.MethodGet, api.PathLivez, http.StatusOK)
			r.expect(http.MethodGet, api.PathReadyz+"?verbose&"+control.NoProbe, http.StatusOK)
			if status := awaitStatus(t, node, "?"+control.NoProbe); !status.Ready || node.Driver.Calls("Probe") != 1 {
				t.Fatalf("liveness checks led to %d probes and the status %+v", node.Driver.Calls("Probe"), status)
			}
			began := time.Now()
			testutil.Eventually(t, "the reader sees the fault", func() bool {
				answer := httptest.NewRecorder()
				r.noteReaders(r.tcpHandler()).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, route, nil))
				current := strings.Contains(answer.Body.String(), want)
				// On a busy machine a reader may reach the limit of its wait.
				if !current && time.Since(began) < 250*time.Millisecond {
					t.Errorf("the reader did not wait for the probe:\n%s", answer.Body)
				}
				return current
			})
		})
	}
}
