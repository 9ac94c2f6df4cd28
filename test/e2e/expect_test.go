package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

// probeTimeout is that of recommendedLiveness.
const probeTimeout = 5 * time.Second

// expect turns a condition into the error that testutil.Await wants.
func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// awaitHTTP waits for the sidecar to answer with a status, and with a body that has all the parts.
func awaitHTTP(t *testing.T, pod node.Pod, path string, want int, parts ...string) {
	t.Helper()
	url := pod.URL(t, httpPort, path)
	testutil.Await(t, node.Timeout, func() error { return checkHTTP(url, want, parts...) })
}

func checkHTTP(url string, want int, parts ...string) error {
	code, body, err := node.Fetch(url, probeTimeout)
	if err != nil {
		return err
	}
	ok := code == want
	for _, part := range parts {
		ok = ok && strings.Contains(body, part)
	}
	return expect(ok, "%s answers %d %q, want %d with %q", url, code, body, want, parts)
}

// expectHealthy waits for the sidecar to be ready, and then wants no problem from status or doctor.
func expectHealthy(t *testing.T, pod node.Pod) {
	t.Helper()
	awaitHTTP(t, pod, "/readyz", http.StatusOK)
	if got, err := status(pod); err != nil || len(got.Problems) > 0 {
		t.Errorf("status of a healthy pod: %+v, %v", got, err)
	}
	if report := doctor(t, pod); !report.OK || len(report.problems()) > 0 {
		t.Errorf("doctor of a healthy pod: %+v", report)
	}
}
