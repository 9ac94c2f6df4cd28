//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	registerapi "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/registrar/registrar/test/process"
)

const (
	limitMillicores = 20
	dialPause       = 100 * time.Microsecond
)

var (
	startUp          = &experiment{title: "start-up", measure: measureStart, samples: 10}
	throttledStartUp = &experiment{title: "start-up under a CPU limit", measure: measureThrottledStart, samples: 4}
	execProbe        = &experiment{title: "the exec probe", measure: measureExecProbe, samples: 40}
)

func measureStart(ctx context.Context, b *bench, s *side) (readings, error) {
	cost, err := timeStart(ctx, b, s, func(int) error { return nil })
	return readings{"start": cost.elapsed.Seconds(), "start-cpu": cost.cpu.Seconds()}, err
}

func measureThrottledStart(ctx context.Context, b *bench, s *side) (readings, error) {
	limit, err := newCgroup(limitMillicores)
	if err != nil {
		return nil, err
	}
	cost, err := timeStart(ctx, b, s, limit.add)
	return readings{"start-20m": cost.elapsed.Seconds()}, errors.Join(err, limit.remove())
}

type startCost struct{ elapsed, cpu time.Duration }

// timeStart times a registrar from its exec to its first answer. confine sees
// the process before the exec, so that a limit covers all of the start.
func timeStart(ctx context.Context, b *bench, s *side, confine func(pid int) error) (startCost, error) {
	registry, errRegistry := b.newRegistry()
	address, errAddress := process.FreeAddress()
	if err := errors.Join(errRegistry, errAddress); err != nil {
		return startCost{}, err
	}
	registrar, gate, err := startGated(b.dir, s.registrar(), append(b.registrarFlags(registry), "--http-endpoint="+address))
	if err != nil {
		return startCost{}, err
	}
	defer gate.Close()
	defer func() { _ = registrar.Stop() }() // Its signal handler may not be in place yet.
	cpuBefore, err := cpuTime(registrar.PID())
	if err = errors.Join(err, confine(registrar.PID())); err != nil {
		return startCost{}, err
	}

	start := time.Now()
	gate.Close()
	answered, err := awaitInfo(ctx, filepath.Join(registry, driverName+"-reg.sock"))
	if err != nil {
		return startCost{}, fmt.Errorf("%w\n%s", err, registrar.Log())
	}
	cpuAfter, err := cpuTime(registrar.PID())
	return startCost{elapsed: answered.Sub(start), cpu: cpuAfter - cpuBefore}, err
}

// startGated returns a shell that is waiting to become binary, which it does when gate is closed.
func startGated(dir, binary string, args []string) (shell *process.Process, gate io.Closer, err error) {
	cmd := exec.Command("sh", append([]string{"-c", `exec 3>&-; read _; exec "$0" "$@"`, binary}, args...)...)
	if gate, err = cmd.StdinPipe(); err != nil {
		return nil, nil, err
	}
	started, theirs, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer started.Close()
	cmd.ExtraFiles = []*os.File{theirs}
	shell, err = process.Start(dir, cmd)
	theirs.Close()
	_, _ = started.Read(make([]byte, 1)) // It ends when the shell has started and closed its end.
	return shell, gate, err
}

// awaitInfo returns when socket first answered GetInfo.
func awaitInfo(ctx context.Context, socket string) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	// gRPC's own pause between dials is far longer than what is being measured.
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		for ; ; pause(dialPause) {
			if conn, err := net.Dial("unix", socket); err == nil || ctx.Err() != nil {
				return conn, err
			}
		}
	}
	conn, err := grpc.NewClient("passthrough:///localhost", grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithContextDialer(dial))
	if err != nil {
		return time.Time{}, err
	}
	defer conn.Close()
	_, err = registerapi.NewRegistrationClient(conn).GetInfo(ctx, &registerapi.InfoRequest{})
	return time.Now(), err
}

func measureExecProbe(ctx context.Context, b *bench, s *side) (readings, error) {
	cmd := exec.CommandContext(ctx, s.registrar(), "--kubelet-registration-path="+b.driverSocket, "--mode=kubelet-registration-probe")
	cmd.Env = []string{}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	took := time.Since(start)
	return readings{"exec": took.Seconds(), "exec-cpu": (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}, nil
}
