//go:build linux

package main

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	probesPerRoute = 3000
	scrapes        = 100

	probePeriod = 10 * time.Second
	idleLength  = time.Minute
)

var (
	load = &experiment{title: "memory and CPU under load", measure: inPod(measureLoad)}
	idle = &experiment{title: "an idle minute", measure: inPod(measureIdle), overlap: true}
)

func measureLoad(ctx context.Context, p *pod) (readings, error) {
	repeat := func(times int, urls ...string) error { return getEach(ctx, slices.Repeat(urls, times)...) }

	health, errHealth := p.cpuSeconds(func() error { return repeat(probesPerRoute, p.health) })
	driver, errDriver := p.cpuSeconds(func() error { return repeat(probesPerRoute, p.driverHealth) })
	errRest := errors.Join(repeat(probesPerRoute, p.otherProbes...), repeat(scrapes, p.metrics))
	resident, errResident := total(p, func(pid int) (float64, error) { return memory(pid, "Rss") })
	anonymous, errAnonymous := total(p, func(pid int) (float64, error) { return memory(pid, "Anonymous") })

	return readings{"healthz": health / probesPerRoute, "driver": driver / probesPerRoute, "rss": resident, "anon": anonymous},
		errors.Join(errHealth, errDriver, errRest, errResident, errAnonymous)
}

func measureIdle(ctx context.Context, p *pod) (readings, error) {
	if err := sleep(ctx, probePeriod); err != nil { // Lets the work of starting end.
		return nil, err
	}
	used, err := p.cpuSeconds(func() error {
		for range idleLength / probePeriod {
			// The kubelet does not align the probes of different containers.
			for _, url := range []string{p.health, p.driverHealth} {
				if err := errors.Join(getEach(ctx, url), sleep(ctx, probePeriod/2)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return readings{"idle": used}, err
}
