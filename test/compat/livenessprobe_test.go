//go:build linux

package compat

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/process"
)

func (v version) livenessprobe(args ...string) *exec.Cmd {
	cmd := exec.Command(v.binary, args...)
	cmd.Args[0] = "livenessprobe"
	return cmd
}

func TestLivenessprobeMode(t *testing.T) {
	t.Parallel()
	flags := func(t *testing.T, v version) names {
		found := names{}
		for flag, value := range v.reference(t, `livenessprobe --[\w-]+`) {
			found[strings.TrimPrefix(flag, "livenessprobe ")+"="+value] = true
		}
		return found
	}
	released := flags(t, release)
	expectKept(t, released, flags(t, current))
	for flag := range released {
		if output, err := current.livenessprobe(flag, "--version").CombinedOutput(); err != nil {
			t.Errorf("%s is not accepted: %v\n%s", flag, err, output)
		}
	}
	expectKept(t, release.observeLivenessprobe(t), current.observeLivenessprobe(t))
}

// observeLivenessprobe describes the answers with a healthy driver and with none, and the exit statuses.
func (v version) observeLivenessprobe(t *testing.T) names {
	node, seen := testnode.New(t), names{}
	address, err := process.FreeAddress()
	testutil.Check(t, err)
	s := &sidecar{t: t, address: address}
	s.Process, err = process.Start(node.Dir, v.livenessprobe("--csi-address="+node.Endpoint, "--http-endpoint="+address, "--metrics-path=/other"))
	testutil.Check(t, err)
	defer s.stop()

	awaitHealthz := func(want int) (body []byte) {
		testutil.Eventually(t, fmt.Sprintf("/healthz of %s answers %d", v.name, want), func() bool {
			var status int
			status, body = s.request("tcp", "GET /healthz")
			return status == want
		})
		return body
	}
	seen["/healthz says "+string(awaitHealthz(http.StatusOK))] = true
	for _, route := range []string{"HEAD /healthz", "GET /metrics", "GET /other"} {
		status, body := s.request("tcp", route)
		seen[fmt.Sprintf("%s answers %d", route, status)] = true
		if status == http.StatusOK {
			seen.addMetrics(string(body))
		}
	}
	node.Server.Kill()
	awaitHealthz(http.StatusInternalServerError)

	for _, line := range []string{"--help", "--no-such-flag", "--http-endpoint=127.0.0.1:0 --metrics-address=127.0.0.1:0"} {
		cmd := v.livenessprobe(strings.Fields(line)...)
		_ = cmd.Run() // the exit code reports a failure
		seen[fmt.Sprintf("%q exits with %d", line, cmd.ProcessState.ExitCode())] = true
	}
	return seen
}
