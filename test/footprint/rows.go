//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// row is one line of the table.
type row struct {
	name       string
	title      string
	experiment *experiment
	unit       unit
	// maxRatio is the target for ours over upstream's. Zero means that there is none.
	maxRatio float64
}

// unit shows a value that was measured in bytes, seconds or items.
type unit struct {
	suffix   string
	size     float64
	decimals int
}

var (
	megabytes    = unit{" MB", 1e6, 1}
	milliseconds = unit{" ms", 1e-3, 1}
	microseconds = unit{" µs", 1e-6, 0}
	items        = unit{"", 1, 0}
)

var rows = []row{
	{"rss", "Resident memory after the load", load, megabytes, 0.35},
	{"anon", "Its anonymous part", load, megabytes, 0.4},
	{"healthz", "CPU per `/healthz`", load, microseconds, 0.25},
	{"driver", "CPU per driver probe", load, microseconds, 0.5},
	{"idle", "CPU in a minute of probes every 10 s", idle, milliseconds, 0.5},
	{"size", "Binaries, as released", inspection, megabytes, 0.25},
	{"stripped", "Binaries, stripped", inspection, megabytes, 0},
	{"modules", "Linked modules", inspection, items, 0},
	{"start", "From start to an answered GetInfo", startUp, milliseconds, 0.5},
	{"start-cpu", "The CPU that it takes", startUp, milliseconds, 0},
	{"start-20m", "The same start under a 20m CPU limit", throttledStartUp, milliseconds, 0.5},
	{"exec", "One exec probe, elapsed", execProbe, milliseconds, 0.5},
	{"exec-cpu", "One exec probe, CPU", execProbe, milliseconds, 0.5},
}

func rowNames() []string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	return names
}

func chooseRows(list string) ([]row, error) {
	var chosen []row
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(rowNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("-rows: %q is none of %s", name, strings.Join(rowNames(), ", "))
		}
		chosen = append(chosen, rows[i])
	}
	return chosen, nil
}
