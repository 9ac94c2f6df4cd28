//go:build linux

package compat

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
	"github.com/registrar/registrar/test/process"
)

// sidecar is a running binary of one version.
type sidecar struct {
	*process.Process
	t       *testing.T
	binary  string
	control string // the path of its control socket
	address string // its TCP port
}

func (v version) start(t *testing.T, node *testnode.Node) *sidecar {
	t.Helper()
	dir := testutil.Dir(t)
	address, err := process.FreeAddress()
	testutil.Check(t, err)
	s := &sidecar{t: t, binary: v.binary, control: filepath.Join(dir, "control.sock"), address: address}
	s.Process, err = process.Start(dir, exec.Command(v.binary, node.Args("--admin-socket="+s.control, "--http-endpoint="+address, "--enable-pprof")...))
	testutil.Check(t, err)
	t.Cleanup(func() {
		s.stop()
		if t.Failed() {
			t.Logf("log of %s:\n%s", v.name, s.Log())
		}
	})
	return s
}

func (s *sidecar) stop() {
	if err := s.Stop(); err != nil {
		s.t.Errorf("the sidecar ended with %v", err)
	}
}

// request calls a route such as "GET /readyz" over "tcp" or "unix". The status is 0 if nothing answers.
func (s *sidecar) request(network, route string) (status int, body []byte) {
	address := map[string]string{"tcp": s.address, "unix": s.control}[network]
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}}
	method, path, _ := strings.Cut(route, " ")
	var content io.Reader
	if method == http.MethodPut {
		content = strings.NewReader("2") // the only such route sets the verbosity
	}
	req, err := http.NewRequestWithContext(s.t.Context(), method, "http://localhost"+path, content)
	testutil.Check(s.t, err)
	resp, err := client.Do(req)
	if err != nil {
		return 0, nil
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	testutil.Check(s.t, err)
	return resp.StatusCode, body
}

func (s *sidecar) await(what string, met testnode.Condition) {
	s.t.Helper()
	testutil.Eventually(s.t, "the sidecar is "+what, func() bool {
		var list api.List[api.Status]
		_, body := s.request("unix", "GET /api/v1/registrations")
		listening, _ := s.request("tcp", "GET /healthz")
		return listening != 0 && json.Unmarshal(body, &list) == nil && len(list.Items) == 1 && met(list.Items[0])
	})
}

// command runs a command such as "status -o json" against the sidecar.
func (s *sidecar) command(line string) (exitCode int, stdout []byte) {
	args := strings.Fields(line)
	if args[0] != "version" {
		args = append(args, "--admin-socket="+s.control)
	}
	cmd := exec.CommandContext(s.t.Context(), s.binary, args...)
	stdout, _ = cmd.Output() // the exit code reports a failure
	return cmd.ProcessState.ExitCode(), stdout
}
