//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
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
	took, err := timeStart(ctx, b, s, func(int) error { return nil })
	return readings{"start": took.Seconds()}, err
}

func measureThrottledStart(ctx context.Context, b *bench, s *side) (readings, error) {
	limit, err := newCgroup(limitMillicores)
	if err != nil {
		return nil, err
	}
	took, err := timeStart(ctx, b, s, limit.add)
	return readings{"start-20m": took.Seconds()}, errors.Join(err, limit.remove())
}

// timeStart times a registrar from its exec to its first answer. A shell holds
// the exec back until confine has seen the process, so a limit covers all of it.
func timeStart(ctx context.Context, b *bench, s *side, confine func(pid int) error) (time.Duration, error) {
	registry, errRegistry := b.newRegistry()
	address, errAddress := process.FreeAddress()
	cmd := exec.Command("sh", "-c", `echo >&3; read _; exec "$@" 3>&-`, "sh", s.registrar(), "--http-endpoint="+address)
	cmd.Args = append(cmd.Args, b.registrarFlags(registry)...)
	gate, errGate := cmd.StdinPipe()
	atGate, arrival, errPipe := os.Pipe()
	if err := errors.Join(errRegistry, errAddress, errGate, errPipe); err != nil {
		return 0, err
	}
	defer atGate.Close()
	cmd.ExtraFiles = []*os.File{arrival}
	registrar, err := process.Start(b.dir, cmd)
	arrival.Close()
	if err != nil {
		return 0, err
	}
	defer func() { _ = registrar.Stop() }() // Its signal handler may not be in place yet.
	if _, err := atGate.Read(make([]byte, 1)); err != nil {
		return 0, err
	}
	if err := confine(registrar.PID()); err != nil {
		return 0, err
	}

	start := time.Now()
	gate.Close()
	answered, err := awaitInfo(ctx, filepath.Join(registry, driverName+"-reg.sock"))
	if err != nil {
		return 0, fmt.Errorf("%w\n%s", err, registrar.Log())
	}
	return answered.Sub(start), nil
}

// awaitInfo returns when socket first answered GetInfo.
func awaitInfo(ctx context.Context, socket string) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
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
