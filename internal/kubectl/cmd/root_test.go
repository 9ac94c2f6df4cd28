package cmd

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode"

	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestUsageErrors(t *testing.T) {
	s := newAPIServer(t)
	for args, text := range map[string]string{
		"why shop/db":              "does not start with a kind",
		"why pvc/":                 "is not the name of a persistentvolumeclaim",
		"why deploy/db":            "no deployment db in the namespace shop",
		"why pv gone":              "no persistentvolume gone",
		"why no/gone":              "no node gone",
		"why csidrivers gone":      "no csidriver gone",
		"why db -A":                "Give its namespace with -n",
		"why db -l a=b":            "names or --selector, not both",
		"why -l a=(":               "--selector: ",
		"why --from=":              "--from needs the name of a file",
		"why --save -":             "--save needs the name of a file",
		"why --from missing.yaml":  "cannot read missing.yaml",
		"nodes --from f --wait 1s": "leave out --wait or --from",
		"why db":                   "no pod db in the namespace shop",
		"why db -n other":          "no pod db in the namespace other",
		"nodes -o yaml":            "use json or text",
		"nodes --wait 5":           `See "kubectl registrar nodes --help"`,
		"nodes --wait -1s":         "--wait is negative",
		"nodes --driver=":          "--driver is empty",
		"nodes --context missing":  `context "missing" does not exist`,
		"nodes --as-user-extra x":  "write key=value",
		"node":                     "Did you mean this? nodes",
	} {
		s.run(strings.Fields(args)...).expect(2, "error: ", text)
	}
	s.run("nodes").expect(0, "No CSI driver was found")
}

func TestCommandsWithoutACluster(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "kubeconfig")
	testutil.Check(t, os.WriteFile(empty, nil, 0o600))
	t.Setenv("KUBECONFIG", empty)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	run(t).expect(0, "kubectl registrar [command]", "migrate", "nodes", "why")
	run(t, "version").expect(0, "kubectl-registrar", runtime.Version())
	run(t, "options").expect(0, "--kubeconfig", "--token", "--as ", "-s, --server", "--request-timeout")
	run(t, "nodes").expect(2, "no cluster is configured")
}

func TestInterruptWhileMigrateWaitsForInput(t *testing.T) {
	in, terminal := io.Pipe()
	defer time.AfterFunc(time.Minute, func() { terminal.Close() }).Stop()
	defer terminal.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = terminal.Write([]byte("kind: Pod\n")) // returns once the command is reading
		interrupt()
	}()
	var output strings.Builder
	status := Run(ctx, []string{"migrate", "--image", "registrar"}, in, &output, &output)
	outcome{t, status, output.String()}.expect(2, "error: interrupted", "!kind: Pod")
}

func TestUnreachableCluster(t *testing.T) {
	t.Parallel()
	for text, handler := range map[string]http.HandlerFunc{
		"no response within 5s":           func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"did not accept your credentials": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"cannot reach the API server":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewServer(handler)
		run(t, "nodes", "--wait", "1h", "--kubeconfig", writeKubeconfig(t, server.URL, "{}")).expect(2, text, server.URL)
		server.Close()
	}
}

func TestServerHangsAfterItsFirstResponse(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--request-timeout=2s", "--wait=50ms"} {
		var askedForPods atomic.Bool
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api/v1/pods" {
				askedForPods.Store(true)
			}
			if r.URL.Path != "/version" {
				<-r.Context().Done()
			}
		}))
		ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second) // less than one request's default timeout
		var output strings.Builder
		status := Run(ctx, []string{"nodes", flag, "--kubeconfig", writeKubeconfig(t, server.URL, "{}")}, nil, &output, &output)
		cancel()
		server.Close()
		outcome{t, status, output.String()}.expect(2, "Could not list pods", "--request-timeout", "!interrupted")
		if askedForPods.Load() {
			t.Errorf("with %s, pods were requested after earlier requests had timed out", flag)
		}
	}
}

// A person who logs in takes longer than the API server may.
func TestSlowCredentialPlugin(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a shell")
	}
	t.Parallel()
	s := newAPIServer(t, healthy("a")...)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer from-login" || r.Header.Get("Impersonate-User") != "jane" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		s.ServeHTTP(w, r)
	}))
	defer server.Close()
	const user = `{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: sh, args: [-c,
  "sleep 5.2; echo '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": \"ExecCredential\", \"status\": {\"token\": \"from-login\"}}'"]}}`
	run(t, "nodes", "--as", "jane", "--kubeconfig", writeKubeconfig(t, server.URL, user)).expect(0, "1/1")
}

func TestTextFromTheClusterStaysText(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\r\nCause: Forged\tb"
	s := newAPIServer(t, append(healthy("a"), csiNode("a"), appPod("a", usesInline, creating))...)
	s.logs["disk-a/sidecar"] = strings.TrimSpace(problemLine("NodeInfoFailed", hostile)) + ` command="x\x1b[1m\ny"`
	for _, args := range []string{"nodes --all", "why db", "nodes -o json", "why db -o json"} {
		got := s.run(strings.Fields(args)...)
		got.expect(1, "NodeInfoFailed")
		if strings.Contains(got.output, "\nCause: Forged") || strings.ContainsFunc(got.output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("%s printed %q", args, got.output)
		}
	}
	var report struct{ Cause struct{ Message string } }
	testutil.Check(t, json.Unmarshal([]byte(s.run("why", "db", "-o", "json").output), &report))
	if report.Cause.Message != hostile {
		t.Errorf("JSON changed the message to %q", report.Cause.Message)
	}
}

func TestStatusLine(t *testing.T) {
	var terminal strings.Builder
	status := &statusLine{out: &terminal}
	status.show("Reading pods: 500")
	status.write("Waiting", 0)
	status.clear()
	if want := "Reading pods: 500\rWaiting          \r       \r"; terminal.String() != want {
		t.Errorf("got %q, want %q", terminal.String(), want)
	}

	var pipe strings.Builder
	if newStatusLine(&pipe).write("Waiting", 0); pipe.Len() > 0 {
		t.Error("progress was written to a stream that is no terminal")
	}
}
