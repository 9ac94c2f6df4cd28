package sidecar

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

func TestPortInUseSaysWhoAnswers(t *testing.T) {
	t.Parallel()
	sidecarAt := func(node *testnode.Node, until testnode.Condition) string {
		r := start(t, node, anyPort)
		testnode.Await(t, r.Registrar, until)
		r.expect(http.MethodGet, api.PathLivez, http.StatusOK)
		return r.address.Load().(string)
	}
	withoutDriver := testnode.New(t)
	withoutDriver.Server.Stop()
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == api.PathHealthz {
			t.Error("livenessprobe would have probed its driver")
		}
	}))
	defer other.Close()

	for address, want := range map[string]string{
		sidecarAt(testnode.New(t), testnode.Settled):                    `another sidecar, for the driver "` + testnode.DriverName + `"`,
		sidecarAt(withoutDriver, testnode.Has(api.DriverSocketMissing)): "still waiting for its driver",
		other.Listener.Addr().String():                                  "another HTTP server",
	} {
		r := start(t, testnode.New(t), "--http-endpoint="+address)
		testnode.Await(t, r.Registrar, func(s api.Status) bool {
			found := problem.Find(s.Problems, api.PortInUse)
			return found != nil && strings.Contains(found.Message, want)
		})
		r.stop()
	}
}

func TestLoopbackWarning(t *testing.T) {
	t.Parallel()
	const pod, hostNetwork = "# Kubernetes-managed hosts file.\n127.0.0.1\tlocalhost\n", "# Kubernetes-managed hosts file (host network).\n127.0.0.1 localhost\n"
	for _, test := range []struct {
		hosts, ip string
		warns     bool
	}{
		{pod, "127.0.0.1", true},
		{pod, "::1", true},
		{pod, "::", false},
		{pod, "10.244.0.7", false},
		{hostNetwork, "127.0.0.1", false},
		{hostNetwork + pod, "127.0.0.1", false}, // the node is a pod itself
		{"127.0.0.1 localhost\n", "127.0.0.1", false},
	} {
		p := port{hostsFile: filepath.Join(t.TempDir(), "hosts")}
		testutil.Check(t, os.WriteFile(p.hostsFile, []byte(test.hosts), 0o600))
		address := &net.TCPAddr{IP: net.ParseIP(test.ip), Port: 9808}
		found := problem.Find(p.checkReachable(address), api.PortOnLoopback)
		if (found != nil) != test.warns || found != nil && !strings.Contains(found.Message, address.String()) {
			t.Errorf("%s with the hosts file %q gives %+v", address, test.hosts, found)
		}
	}
}
