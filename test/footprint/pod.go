//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"time"

	"github.com/registrar/registrar/internal/testing/fakekubelet"
	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
	"github.com/registrar/registrar/test/process"
)

// waitTimeout bounds every wait for a sidecar.
const waitTimeout = 30 * time.Second

// pod is one side's sidecars.
type pod struct {
	env      []string
	sidecars []*process.Process

	health, driverHealth, metrics string
	// otherProbes are the probe routes that upstream does not have.
	otherProbes []string
}

// inPod wraps a measure function that needs a running pod, registered with its own stand-in kubelet.
func inPod(measure func(context.Context, *pod) (readings, error)) func(context.Context, *bench, *side) (readings, error) {
	return func(ctx context.Context, b *bench, s *side) (readings, error) {
		registry, err := b.newRegistry()
		if err != nil {
			return nil, err
		}
		kubelet, err := fakekubelet.Start(fakekubelet.Config{Dir: registry})
		if err != nil {
			return nil, err
		}
		defer kubelet.Stop()
		p := &pod{}
		return p.run(func() (readings, error) {
			if err := p.start(ctx, b, s, registry); err != nil {
				return nil, err
			}
			if err := awaitRegistration(kubelet); err != nil {
				return nil, err
			}
			return measure(ctx, p)
		})
	}
}

func awaitRegistration(kubelet *fakekubelet.Kubelet) error {
	return testutil.Poll(waitTimeout, func() error {
		if _, registered := kubelet.Plugin(driverName); !registered {
			return errors.New("the driver is not registered")
		}
		return nil
	})
}

// run stops the sidecars that work has started, and adds their logs to its error.
func (p *pod) run(work func() (readings, error)) (readings, error) {
	values, err := work()
	for _, sidecar := range p.sidecars {
		_ = sidecar.Stop() // livenessprobe does not handle the signal.
		if err != nil {
			err = fmt.Errorf("%w\n%s", err, sidecar.Log())
		}
	}
	return values, err
}

// start returns once every probe passes. The flags are for the registrar.
func (p *pod) start(ctx context.Context, b *bench, s *side, registry string, flags ...string) error {
	url, err := p.startSidecar(b, s.registrar(), append(b.registrarFlags(registry), flags...)...)
	if err != nil {
		return err
	}
	p.health = url + "/healthz"

	if s.isOurs() {
		p.driverHealth, p.otherProbes = url+"/healthz/driver", []string{url + "/livez", url + "/readyz"}
	} else {
		if url, err = p.startSidecar(b, s.binaries[1], "--csi-address="+b.driverSocket); err != nil {
			return err
		}
		p.driverHealth = url + "/healthz"
	}
	p.metrics = url + "/metrics"

	return testutil.Poll(waitTimeout, func() error {
		return getEach(ctx, append(p.otherProbes, p.health, p.driverHealth)...)
	})
}

func (p *pod) startSidecar(b *bench, binary string, flags ...string) (url string, err error) {
	address, err := process.FreeAddress()
	if err != nil {
		return "", err
	}
	cmd := exec.Command(binary, append(flags, "--http-endpoint="+address)...)
	cmd.Env = p.env
	sidecar, err := process.Start(b.dir, cmd)
	if err != nil {
		return "", err
	}
	p.sidecars = append(p.sidecars, sidecar)
	return "http://" + address, nil
}

// total adds up a figure over the pod's processes.
func total[T float64 | time.Duration](p *pod, read func(pid int) (T, error)) (T, error) {
	var sum T
	for _, sidecar := range p.sidecars {
		value, err := read(sidecar.PID())
		if err != nil {
			return 0, err
		}
		sum += value
	}
	return sum, nil
}

// cpuSeconds returns what the pod's processes use while work runs.
func (p *pod) cpuSeconds(work func() error) (float64, error) {
	before, errBefore := total(p, cpuTime)
	err := work()
	after, errAfter := total(p, cpuTime)
	return (after - before).Seconds(), errors.Join(errBefore, err, errAfter)
}

// getEach requests each URL in turn, on a connection of its own, and requires the status 200.
func getEach(ctx context.Context, urls ...string) error {
	for _, url := range urls {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		code, body, err := node.Fetch(url, waitTimeout)
		if err != nil {
			return err
		}
		if code != http.StatusOK {
			return fmt.Errorf("%s answers %d %q", url, code, body)
		}
	}
	return nil
}
