//go:build linux && !race

// The race detector makes sync.Pool drop items at random, and other systems allocate differently.

package admin_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/registrar/registrar/pkg/admin"
)

// discard is an answer that costs nothing itself.
type discard struct {
	header http.Header
	code   int
}

func (d *discard) Header() http.Header       { return d.header }
func (d *discard) WriteHeader(code int)      { d.code = code }
func (*discard) Write(p []byte) (int, error) { return len(p), nil }

func (*discard) WriteString(s string) (int, error) { return len(s), nil }

// This is not parallel, since it counts the whole process, the sample driver included.
func TestHotRoutesStayWithinTheirAllocations(t *testing.T) {
	_, config := settled(t)
	handler := admin.Handler(config)
	for route, budget := range map[string]float64{"/healthz": 4, "/livez": 4, "/readyz": 4, "/healthz/driver": 260, "/metrics": 1750} {
		request, answer := httptest.NewRequest(http.MethodGet, route, nil), &discard{http.Header{}, http.StatusOK}
		got := testing.AllocsPerRun(100, func() { handler.ServeHTTP(answer, request) })
		if got > budget || answer.code != http.StatusOK {
			t.Errorf("%s answers %d with %.0f allocations, and may have %.0f", route, answer.code, got, budget)
		}
	}
}
