// Package process builds the release binary and runs sidecars as plain
// processes, with no container and no cluster.
package process

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// stopLimit is how long a process gets between SIGTERM and SIGKILL.
const stopLimit = 5 * time.Second

// Build writes the release build of cmd/registrar to dir and returns its path.
func Build(dir string) (string, error) {
	repository, err := Repository()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, "registrar")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	build := exec.Command("sh", "scripts/build", binary)
	build.Dir = repository
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the registrar: %w\n%s", err, output)
	}
	return binary, nil
}

// DisableTestCache is for the TestMain of tests that call Build. The go tool does not see the source
// of that build, and would report an earlier result. It caches none if the test writes no log of its inputs.
func DisableTestCache() {
	flag.Parse()
	_ = flag.Set("test.testlogfile", "") // every test binary has this flag
}

// FreeAddress returns a loopback address that nothing listens on just now.
func FreeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// Process is a running program whose output goes to a file.
type Process struct {
	cmd *exec.Cmd
	log string
}

// Start runs cmd with no environment but cmd.Env, so that it shows its defaults, and logs to a new file in dir.
func Start(dir string, cmd *exec.Cmd) (*Process, error) {
	log, err := os.CreateTemp(dir, "*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{}, cmd.Env...), log, log
	prepare(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &Process{cmd: cmd, log: log.Name()}, nil
}

// PID returns the process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log returns the output so far.
func (p *Process) Log() string {
	output, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(output)
}

// Stop ends the process as the kubelet would, and returns an error unless its
// exit status is 0. Later calls do nothing.
func (p *Process) Stop() error {
	if p.cmd.ProcessState != nil {
		return nil
	}
	// These fail only if the process has ended, and Wait tells how.
	_ = terminate(p.cmd.Process)
	defer time.AfterFunc(stopLimit, func() { _ = p.cmd.Process.Kill() }).Stop()
	return p.cmd.Wait()
}
