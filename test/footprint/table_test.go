//go:build linux

package main

import "testing"

func TestTable(t *testing.T) {
	ours := &side{results: map[string][]float64{"rss": {30e6, 10e6, 20e6}, "start": {0.001, 0.003}, "modules": {19, 19}}}
	upstream := &side{results: map[string][]float64{"rss": {50e6}, "start": {0.004}, "modules": {38}}}
	chosen, err := chooseRows("rss,idle,start,modules")
	if err != nil {
		t.Fatal(err)
	}

	want := "| Row | Measure | Ours | Upstream | Ratio |\n" +
		"| --- | --- | --- | --- | --- |\n" +
		"| `rss` | Resident memory after the load | 20.0 MB (10.0 to 30.0) | 50.0 MB | 0.400 |\n" +
		"| `start` | From start to an answered GetInfo | 2.0 ms (1.0 to 3.0) | 4.0 ms | 0.500 |\n" +
		"| `modules` | Linked modules | 19 | 38 | 0.500 |\n"
	if got := table(chosen, []*side{ours, upstream}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}

	want = "| Row | Measure | Ours |\n| --- | --- | --- |\n| `modules` | Linked modules | 19 |\n"
	if got := table(chosen[3:], []*side{ours}); got != want {
		t.Errorf("with one side, got\n%swant\n%s", got, want)
	}
}
