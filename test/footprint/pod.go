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

// pod is one side's sidecars, registered with a stand-in kubelet of their own.
type pod struct {
	kubelet  *fakekubelet.Kubelet
	sidecars []*process.Process

	health, driverHealth, metrics string
	// otherProbes are the probe routes that upstream does not have.
	otherProbes []string
}

// inPod makes an experiment's measure function of one that needs a running pod.
func inPod(measure func(context.Context, *pod) (readings, error)) func(context.Context, *bench, *side) (readings, error) {
	return func(ctx context.Context, b *bench, s *side) (values readings, err error) {
		p := &pod{}
		if err = p.start(ctx, b, s); err == nil {
			values, err = measure(ctx, p)
		}
		for _, sidecar := range p.sidecars {
			_ = sidecar.Stop() // livenessprobe dies of the signal.
			if err != nil {
				err = fmt.Errorf("%w\n%s", err, sidecar.Log())
			}
		}
		if p.kubelet != nil {
			p.kubelet.Stop()
		}
		return values, err
	}
}

func (p *pod) start(ctx context.Context, b *bench, s *side) error {
	registry, err := b.newRegistry()
	if err != nil {
		return err
	}
	if p.kubelet, err = fakekubelet.Start(fakekubelet.Config{Dir: registry}); err != nil {
		return err
	}
	url, err := p.startSidecar(b, s.registrar(), b.registrarFlags(registry)...)
	if err != nil {
		return err
	}
	p.health = url + "/healthz"

	if len(s.binaries) == 1 {
		p.driverHealth, p.otherProbes = url+"/healthz/driver", []string{url + "/livez", url + "/readyz"}
	} else {
		if url, err = p.startSidecar(b, s.binaries[1], "--csi-address="+b.driverSocket); err != nil {
			return err
		}
		p.driverHealth = url + "/healthz"
	}
	p.metrics = url + "/metrics"

	return testutil.Poll(waitTimeout, func() error {
		if _, registered := p.kubelet.Plugin(driverName); !registered {
			return errors.New("the driver is not registered")
		}
		return getEach(ctx, append(p.otherProbes, p.health, p.driverHealth)...)
	})
}

func (p *pod) startSidecar(b *bench, binary string, flags ...string) (url string, err error) {
	address, err := process.FreeAddress()
	if err != nil {
		return "", err
	}
	sidecar, err := process.Start(b.dir, exec.Command(binary, append(flags, "--http-endpoint="+address)...))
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

// getEach requests each URL in turn, on a connection of its own, and insists on a 200.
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
