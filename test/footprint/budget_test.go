//go:build linux

package main

import (
	"testing"

	"github.com/registrar/registrar/test/process"
)

func TestMain(m *testing.M) {
	process.DisableTestCache()
	m.Run()
}

func TestReleaseBuildIsWithinBudget(t *testing.T) {
	binary, err := process.Build(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	got, err := measureBinaries(t.Context(), nil, &side{binaries: []string{binary}})
	if err != nil {
		t.Fatal(err)
	}
	for row, budget := range (readings{"size": 14_000_000, "modules": 22}) {
		if got[row] <= 0 || got[row] > budget {
			t.Errorf("%s is %.0f; the budget is %.0f", row, got[row], budget)
		}
	}
}
