//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// table renders the rows that were measured. With a second side, it compares the two.
func table(chosen []row, sides []*side) string {
	header := []string{"Row", "Measure", "Ours"}
	if len(sides) > 1 {
		header = append(header, "Upstream", "Ratio")
	}
	text := line(header) + line(slices.Repeat([]string{"---"}, len(header)))

	for _, r := range chosen {
		ours := sides[0].results[r.name]
		if len(ours) == 0 {
			continue
		}
		cells := []string{"`" + r.name + "`", r.title, r.unit.summary(ours)}
		if len(sides) > 1 {
			upstream := sides[1].results[r.name]
			ratio := median(ours) / median(upstream)
			cells = append(cells, r.unit.summary(upstream), fmt.Sprintf("%.3f", ratio))
		}
		text += line(cells)
	}
	return text
}

func line(cells []string) string {
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// summary gives the median, and the range if there is one.
func (u unit) summary(values []float64) string {
	format := func(value float64) string { return fmt.Sprintf("%.*f", u.decimals, value/u.size) }
	text := format(median(values)) + u.suffix
	if low, high := format(slices.Min(values)), format(slices.Max(values)); low != high {
		text += fmt.Sprintf(" (%s to %s)", low, high)
	}
	return text
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
