//go:build linux

// Package soak looks for leaks in the release binary. It takes about five minutes:
//
//	go test ./soak -bench . -timeout 30m
package soak

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/registrar/registrar/internal/testing/sampleplugin"
	"github.com/registrar/registrar/internal/testing/testutil"
)

const (
	rounds         = 10
	probesPerRound = 10_000
	cyclesPerRound = 100
)

// Each fault ends in one new registration.
var faults = []func(*bench){
	func(b *bench) { testutil.Check(b, os.Remove(b.node.Socket)) },
	func(b *bench) { testutil.DeadSocket(b, b.node.Socket) },
	func(b *bench) { testutil.Check(b, b.node.Kubelet.Restart()) },
	func(b *bench) { b.node.Restart(func(d *sampleplugin.Behavior) { d.MaxVolumes++ }) },
	rejectOnce,
	surgeAndRollBack,
}

func rejectOnce(b *bench) {
	b.node.Driver.Set(func(d *sampleplugin.Behavior) { d.NodeInfoError = errors.New("the cloud does not answer") })
	testutil.Check(b, b.node.Kubelet.Restart())
	b.sidecar.awaitState("Rejected")
	b.node.Restart(func(d *sampleplugin.Behavior) { d.NodeInfoError = nil })
}

func surgeAndRollBack(b *bench) {
	successor := b.startSidecar()
	b.sidecar.awaitState("Standby")
	successor.awaitState("Registered")
	testutil.Check(b, successor.Stop())
	b.sidecar.awaitState("Registered")
	testutil.Check(b, b.node.Kubelet.Restart())
}

func BenchmarkSoak(tb *testing.B) {
	for tb.Loop() {
		b := newBench(tb)
		var first, last usage
		fmt.Println("\n| Probes | Fault cycles | Live heap | Goroutines | Descriptors | Directory entries |\n| --- | --- | --- | --- | --- | --- |")
		for round := 1; round <= rounds; round++ {
			for cycle := range cyclesPerRound {
				b.recoverFrom(faults[cycle%len(faults)])
			}
			for range probesPerRound {
				b.sidecar.get("/healthz/driver")
			}
			last = b.settledUsage()
			fmt.Printf("| %d | %d | %d kB | %d | %d | %d |\n", round*probesPerRound, round*cyclesPerRound, last.heap/1000, last.goroutines, last.descriptors, last.entries)
			if round == 1 {
				first = last // by now every bounded list is full
			}
		}
		// A leak of one small object in each probe would be ten times this.
		const heapNoise = 150_000
		if last.heap > first.heap+heapNoise || last.goroutines > first.goroutines || last.descriptors > first.descriptors || last.entries > first.entries {
			tb.Errorf("the sidecar grew from %+v to %+v", first, last)
		}
		tb.ReportMetric(float64(last.heap-first.heap), "heap-growth-B")
	}
}
