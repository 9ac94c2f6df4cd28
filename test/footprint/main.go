//go:build linux

// Footprint measures what the registrar costs, beside the two sidecars that it
// replaces, and prints a Markdown table. docs/benchmarks.md gives the method.
//
//	go run ./footprint -upstream-registrar PATH -upstream-livenessprobe PATH
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/registrar/registrar/test/process"
)

type options struct {
	registrar             string
	upstreamRegistrar     string
	upstreamLivenessprobe string
	runs                  int
	rows                  string
}

func main() {
	var o options
	flag.StringVar(&o.registrar, "registrar", "", "our binary (default: a release build of this tree)")
	flag.StringVar(&o.upstreamRegistrar, "upstream-registrar", "", "the csi-node-driver-registrar binary to compare with")
	flag.StringVar(&o.upstreamLivenessprobe, "upstream-livenessprobe", "", "the livenessprobe binary to compare with")
	flag.IntVar(&o.runs, "runs", 5, "how often each side is measured")
	flag.StringVar(&o.rows, "rows", strings.Join(rowNames(), ","), "the rows to measure")
	flag.Parse()

	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "footprint:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	chosen, err := chooseRows(o.rows)
	switch {
	case err != nil:
		return err
	case o.runs < 1:
		return errors.New("-runs must be at least 1")
	case (o.upstreamRegistrar == "") != (o.upstreamLivenessprobe == ""):
		return errors.New("give both -upstream-registrar and -upstream-livenessprobe, or neither")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	dir, err := os.MkdirTemp("", "footprint")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	sides, err := o.sides(dir)
	if err != nil {
		return err
	}
	b, err := newBench(dir)
	if err != nil {
		return err
	}
	defer b.driver.Stop()

	var done []*experiment
	for _, row := range chosen {
		if slices.Contains(done, row.experiment) {
			continue
		}
		done = append(done, row.experiment)
		fmt.Fprintln(os.Stderr, "measuring", row.experiment.title)
		if err := row.experiment.repeat(ctx, b, sides, o.runs); errors.Is(err, errSkipped) {
			fmt.Fprintln(os.Stderr, err)
		} else if err != nil {
			return err
		}
	}
	fmt.Print(table(chosen, sides))
	return checkMemory(sides)
}

// memoryBudget is the most that the sidecar may need of the resident memory of upstream's pair.
const memoryBudget = 0.40

func checkMemory(sides []*side) error {
	for _, name := range []string{"rss", "rss-api"} {
		if ours := sides[0].results[name]; len(sides) > 1 && len(ours) > 0 {
			if ratio := median(ours) / median(sides[1].results[name]); ratio > memoryBudget {
				return fmt.Errorf("the row %s has the ratio %.3f, and the budget is %.2f", name, ratio, memoryBudget)
			}
		}
	}
	return nil
}

// sides returns ours, and then upstream's if it was given.
func (o options) sides(dir string) ([]*side, error) {
	var err error
	if o.registrar == "" {
		if o.registrar, err = process.Build(dir); err != nil {
			return nil, err
		}
	}
	ours, err := newSide(dir, "ours", o.registrar)
	if err != nil || o.upstreamRegistrar == "" {
		return []*side{ours}, err
	}
	upstream, err := newSide(dir, "upstream", o.upstreamRegistrar, o.upstreamLivenessprobe)
	return []*side{ours, upstream}, err
}
