package sidecar

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"

	"k8s.io/klog/v2"

	"github.com/registrar/registrar/internal/core/driverhttp"
	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/paths"
	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
)

// startLivenessProbe returns the addresses that it binds, and the result of its Run.
func startLivenessProbe(t *testing.T, change func(*config.LivenessProbe), args ...string) (<-chan string, <-chan error) {
	c, err := config.ParseLivenessProbe(append(args, "--probe-timeout=1m"), config.Environment{Paths: paths.For(runtime.GOOS), Getenv: os.Getenv})
	testutil.Check(t, err)
	change(&c)
	program, err := NewLivenessProbe(c)
	testutil.Check(t, err)
	addresses, result := make(chan string, 2), make(chan error, 1)
	program.OnListen = func(address net.Addr) { addresses <- address.String() }
	testutil.Go(t, func(ctx context.Context) { result <- program.Run(klog.NewContext(ctx, klog.Logger{})) })
	return addresses, result
}

func onLoopback(c *config.LivenessProbe) { c.HealthEndpoint = "127.0.0.1:0" }

type answer struct {
	code         int
	driver, body string
}

func get(t *testing.T, address, path string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+path, nil)
	testutil.Check(t, err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	testutil.Check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testutil.Check(t, err)
	return answer{response.StatusCode, response.Header.Get(driverhttp.NameHeader), string(body)}
}

func TestLivenessProbeServesTheDriversHealth(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	addresses, result := startLivenessProbe(t, onLoopback, "--csi-address="+node.Endpoint)
	address := <-addresses
	await := func(code int, body string) {
		t.Helper()
		testutil.Eventually(t, "/healthz says "+body, func() bool { return get(t, address, "/healthz") == answer{code, testnode.DriverName, body} })
	}
	await(http.StatusOK, "ok")
	node.Driver.Set(func(b *sampleplugin.Behavior) { b.NotReady = true })
	await(http.StatusInternalServerError, "driver responded but is not ready")
	node.Driver.Set(func(b *sampleplugin.Behavior) { b.NotReady, b.ProbeError = false, errors.New("no backend") })
	await(http.StatusInternalServerError, "rpc error: code = Unknown desc = no backend")
	node.Server.Stop()
	await(http.StatusInternalServerError, "there is no socket file at "+node.Endpoint)

	for _, path := range []string{"/metrics", "/readyz", "/api/v1/registrations", "/"} {
		if got := get(t, address, path); got.code != http.StatusNotFound {
			t.Errorf("%s answers %+v", path, got)
		}
	}
	if len(result) > 0 {
		t.Errorf("a fault of the driver ended the program: %v", <-result)
	}
	if calls := node.Driver.Calls("NodeGetInfo") + node.Driver.ControllerCalls(); calls > 0 {
		t.Errorf("%d calls were outside the Identity service, which is all that both node and controller pods have", calls)
	}
}

func TestLivenessProbeMetrics(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		args  string
		ports int
		path  string
	}{
		"on the one port":    {"--http-endpoint=127.0.0.1:0", 1, "/metrics"},
		"below a path":       {"--http-endpoint=127.0.0.1:0 --metrics-path=/", 1, "/any"},
		"on a separate port": {"--metrics-address=localhost:0 --metrics-path=/m", 2, "/m"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := testnode.New(t)
			addresses, _ := startLivenessProbe(t, onLoopback, append(strings.Fields(test.args), "--csi-address="+node.Endpoint)...)
			var health, metrics []string
			for range test.ports {
				address := <-addresses
				if get(t, address, "/healthz").body == "ok" {
					health = append(health, address)
				}
				if get(t, address, test.path).code == http.StatusOK {
					metrics = append(metrics, address)
				}
			}
			if len(health) != 1 || len(metrics) != 1 || (health[0] == metrics[0]) != (test.ports == 1) {
				t.Fatalf("health is at %v and metrics are at %v", health, metrics)
			}
			testutil.Eventually(t, "a Probe is counted under the driver's name", func() bool {
				get(t, health[0], "/healthz")
				return strings.Contains(get(t, metrics[0], test.path).body,
					`csi_sidecar_operations_seconds_count{driver_name="`+testnode.DriverName+`",grpc_status_code="OK",method_name="/csi.v1.Identity/Probe"}`)
			})
			if body := get(t, metrics[0], test.path).body; !strings.Contains(body, "\nprocess_start_time_seconds ") || strings.Contains(body, "registrar_registered") {
				t.Errorf("the metrics are\n%s", body)
			}
		})
	}
}
