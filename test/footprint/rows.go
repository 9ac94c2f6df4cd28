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
	{"rss", "Resident memory after the load", load, megabytes},
	{"anon", "Its anonymous part", load, megabytes},
	{"rss-api", "Resident memory with API access", clusterLoad, megabytes},
	{"healthz", "CPU per `/healthz`", load, microseconds},
	{"driver", "CPU per driver probe", load, microseconds},
	{"idle", "CPU in a minute of probes every 10 s", idle, milliseconds},
	{"size", "Binaries, as released", inspection, megabytes},
	{"stripped", "Binaries, stripped", inspection, megabytes},
	{"modules", "Linked modules", inspection, items},
	{"start", "From start to an answered GetInfo", startUp, milliseconds},
	{"start-cpu", "The CPU that it takes", startUp, milliseconds},
	{"start-20m", "The same start under a 20m CPU limit", throttledStartUp, milliseconds},
	{"exec", "One exec probe, elapsed", execProbe, milliseconds},
	{"exec-cpu", "One exec probe, CPU", execProbe, milliseconds},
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
