package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/registrar/registrar/internal/sidecar/control"
	"github.com/registrar/registrar/internal/testing/testnode"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/pkg/api"
)

const asProgram = "REGISTRAR_TEST_AS_PROGRAM"

// TestMain lets the test binary stand in for the program, which spares a build.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	testutil.Main(m)
}

// program's time limit only ends a failing test.
func program(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	self, err := os.Executable()
	testutil.Check(t, err)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestExitStatus(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		line   string
		status int
		says   string
	}{
		{"--mode=kubelet-registration-probe", 0, ""},
		{"--no-such-flag --timeout=$(X) --kubelet-registration-path=relative -mode kubelet-registration-probe", 0, ""},
		{"--version", 0, filepath.Base(os.Args[0]) + " "},
		{"--kubelet-registration-path=csi.sock", 1, "registrar: --kubelet-registration-path: "},
		{"--no-such-flag", 2, "-no-such-flag"},
		{"register", 2, `registrar: "register" is not a command`},
	} {
		cmd := program(t, strings.Fields(test.line)...)
		out, err := cmd.CombinedOutput()
		lines := min(1, len(test.says))
		if cmd.ProcessState.ExitCode() != test.status || !strings.Contains(string(out), test.says) || strings.Count(string(out), "\n") != lines {
			t.Errorf("%s ends with %v after %q, want status %d and %d line with %q", test.line, err, out, test.status, lines, test.says)
		}
	}
}

// runUntil runs a sidecar until it is ready, does something with it, sends the signals, and returns its log.
func runUntil(t *testing.T, signals []os.Signal, meanwhile func(*testnode.Node), args ...string) string {
	if runtime.GOOS == "windows" {
		t.Skip("one process cannot send another a signal on Windows")
	}
	node := testnode.New(t)
	var log strings.Builder
	sidecar := program(t, node.Args(args...)...)
	sidecar.Stderr = &log
	testutil.Check(t, sidecar.Start())
	testutil.Eventually(t, "check ready passes", func() bool { return program(t, "check", "ready", "--admin-socket="+node.Control).Run() == nil })
	meanwhile(node)

	for i, signal := range signals {
		if i > 0 {
			time.Sleep(500 * time.Millisecond)
			testutil.Check(t, program(t, "check", "ready", "--admin-socket="+node.Control).Run())
		}
		testutil.Check(t, sidecar.Process.Signal(signal))
	}
	if err := sidecar.Wait(); err != nil {
		t.Errorf("the sidecar ended with %v after\n%s", err, log.String())
	}
	left, err := os.ReadDir(node.Registry)
	testutil.Check(t, err)
	if _, err := os.Lstat(node.Control); len(left) > 0 || !os.IsNotExist(err) {
		t.Errorf("the registry holds %v, and Lstat of the control socket gives %v", left, err)
	}
	return log.String()
}

func TestSIGINTEndsItCleanly(t *testing.T) {
	t.Parallel()
	log := runUntil(t, []os.Signal{os.Interrupt}, func(*testnode.Node) {}, "--connection-timeout=1s", "--shutdown-timeout=1h")
	for _, want := range []string{`] "Starting" version=`, "--connection-timeout is deprecated", `to="Registered"`, `to="Stopping"`} {
		if !strings.Contains(log, want) {
			t.Errorf("no %s in\n%s", want, log)
		}
	}
}

func TestSecondSignalEndsTheWaitForTheDriver(t *testing.T) {
	t.Parallel()
	runUntil(t, []os.Signal{syscall.SIGTERM, syscall.SIGTERM}, func(*testnode.Node) {}, "--shutdown-timeout=1h")
}

func TestSIGTERMEndsItCleanlyDuringDoctor(t *testing.T) {
	t.Parallel()
	log := runUntil(t, []os.Signal{syscall.SIGTERM}, func(node *testnode.Node) {
		node.Kubelet.Stop()
		testutil.Go(t, func(ctx context.Context) {
			_ = control.Client(node.Control).Call(ctx, http.MethodPost, "/api/v1/doctor", new(any))
		})
		testutil.Eventually(t, "doctor waits for the kubelet", func() bool {
			sockets, _ := filepath.Glob(filepath.Join(node.Registry, "dr-*"))
			return len(sockets) > 0
		})
	}, "--logging-format=json", "-v=5", "--shutdown-timeout=0")
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("this is not JSON: %s", line)
		}
	}
	if !strings.Contains(log, `"to":"Stopping"`) {
		t.Errorf("the log lacks the last state:\n%s", log)
	}
}

func TestBlockedOrClosedLogStopsNothing(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no deadlines on pipes, and no signals")
	}
	fill := func(_, writer *os.File) {
		_ = writer.SetWriteDeadline(time.Now().Add(200 * time.Millisecond))
		_, _ = writer.Write(make([]byte, 4<<20))
	}
	for name, test := range map[string]struct {
		format string
		block  func(reader, writer *os.File)
	}{
		"full, text": {"text", fill},
		"full, JSON": {"json", fill},
		"closed":     {"text", func(reader, _ *os.File) { _ = reader.Close() }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reader, writer, err := os.Pipe()
			testutil.Check(t, err)
			defer reader.Close()
			defer writer.Close()
			test.block(reader, writer)
			node := testnode.New(t)
			sidecar := program(t, node.Args("-v=5", "--shutdown-timeout=0", "--logging-format="+test.format)...)
			sidecar.Stderr = writer
			testutil.Check(t, sidecar.Start())
			awaitAcceptances := func(count int) {
				testutil.Eventually(t, "the driver is registered", func() bool {
					var list api.List[api.Status]
					err := control.Client(node.Control).Call(t.Context(), http.MethodGet, api.PathRegistrations, &list)
					return err == nil && list.Items[0].Ready && list.Items[0].Attempts >= count
				})
			}
			awaitAcceptances(1)
			testutil.Check(t, os.Remove(node.Socket))
			awaitAcceptances(2)
			testutil.Check(t, sidecar.Process.Signal(syscall.SIGTERM))
			testutil.Check(t, sidecar.Wait())
		})
	}
}

func TestStartedAsLivenessProbe(t *testing.T) {
	t.Parallel()
	node := testnode.New(t)
	probe := program(t, "--csi-address="+node.Endpoint, "--http-endpoint=127.0.0.1:0", "--probe-timeout=1m", "--logging-format=json")
	probe.Args[0] = "/livenessprobe.exe"
	log, err := probe.StderrPipe()
	testutil.Check(t, err)
	testutil.Check(t, probe.Start())
	defer func() { _, _ = probe.Process.Kill(), probe.Wait() }()

	var line struct{ Address string }
	for lines := json.NewDecoder(log); line.Address == ""; {
		testutil.Check(t, lines.Decode(&line))
	}
	response, err := http.Get("http://" + line.Address + "/healthz")
	testutil.Check(t, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "ok" || node.Driver.Calls("Probe") == 0 {
		t.Errorf("/healthz answers %q after %d probes", body, node.Driver.Calls("Probe"))
	}
}
